#include "nearsim/system/shared_parameters.h"

#include <fmt/format.h>

#include <set>

namespace nearsim {
namespace {

const char* describe_type(std::type_index type) {
    if (type == typeid(uint64_t)) return "an integer";
    return type == typeid(bool) ? "a flag" : "an enum";
}

}  // namespace

SharedParameters::SharedParameters(const SystemSpec& system, std::span<const size_t> blocks) {
    std::set<std::string> owned_blocks, imported_names;
    for (const size_t index : blocks) {
        const BlockSpec& block = system.blocks[index];
        if (block.is_memory()) continue;
        owned_blocks.insert(block.name);
        const Parameters parameters = Parameters::from_config(*block.config);
        for (const SharedVariable& variable : parameters.get_exports())
            add_export(variable.name, variable, block);
        for (const SharedVariable& variable : parameters.get_imports()) imported_names.insert(variable.name);
    }
    // An accelerator can have several memories, so their exports are qualified by the socket that leads to
    // them.
    for (const LinkSpec& link : system.links) {
        const BlockSpec& target = system.blocks[system.get_block_index(link.to.block)];
        if (!owned_blocks.contains(link.from.block) || !target.is_memory()) continue;
        const Parameters parameters = Parameters::from_config(*target.config);
        for (const SharedVariable& variable : parameters.get_exports()) {
            const std::string name = link.from.socket + "." + variable.name;
            if (imported_names.contains(name)) add_export(name, variable, target);
        }
    }
}

void SharedParameters::check_type(const Entry& entry, const std::string& name, const SharedVariable& variable,
                                  const BlockSpec& block, std::string_view verb) {
    if (!entry.type || *entry.type == variable.type) return;
    const std::string_view block_type = describe_type(variable.type), entry_type = describe_type(*entry.type);
    block.fail(fmt::format("{} '{}' as {}, but {} exports it as {}{}", verb, name, block_type, entry.source,
                           entry_type, block_type == entry_type ? " of another type" : ""));
}

void SharedParameters::add_export(const std::string& name, const SharedVariable& variable,
                                  const BlockSpec& block) {
    const Entry added{variable.get(), variable.type, "block '" + block.name + "'", block.location};
    const Entry& first = entries_.try_emplace(name, added).first->second;
    check_type(first, name, variable, block, "exports");
    if (first.value != added.value)
        block.fail(fmt::format("exports {0}={1}, but {2} exports {0}={3}", name, added.value, first.source,
                               first.value));
}

Sizes SharedParameters::get_values() const {
    Sizes values;
    for (const auto& [name, entry] : entries_) values[name] = entry.value;
    return values;
}

void SharedParameters::add_values(const Sizes& values, const std::string& source) {
    for (const auto& [name, value] : values) {
        const Entry& first = entries_.try_emplace(name, Entry{value, std::nullopt, source, {}}).first->second;
        if (first.value == value) continue;
        first.location.fail(fmt::format("{0} exports {1}={2}, but {3} sets {1}={4}", first.source, name,
                                        first.value, source, value));
    }
}

void SharedParameters::import_into(const BlockSpec& block) const {
    const Parameters parameters = Parameters::from_config(*block.config);
    for (const SharedVariable& variable : parameters.get_imports()) {
        const auto found = entries_.find(variable.name);
        if (found == entries_.end()) {
            if (!variable.is_required) continue;
            block.fail(fmt::format(
                "imports '{}', but neither the workload nor a block of its accelerator exports it",
                variable.name));
        }
        const Entry& entry = found->second;
        check_type(entry, variable.name, variable, block, "imports");
        if (entry.value > variable.max_value) {
            block.fail(fmt::format("imports {}={} from {}, but its maximum is {}", variable.name, entry.value,
                                   entry.source, variable.max_value));
        }
        variable.set(entry.value);
    }
}

}  // namespace nearsim
