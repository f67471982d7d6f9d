#include "nearsim/system/block_spec.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/block.h"
#include "nearsim/core/presets.h"
#include "nearsim/core/yaml.h"
#include "nearsim/system/cosim_adapter_type.h"

namespace nearsim {
namespace {

void drop_equal_keys(Node& values, const Node& defaults) {
    for (size_t i = 0; i < defaults.keys.size(); ++i) {
        const Node* value = values.find(defaults.keys[i]);
        if (value == nullptr) continue;
        if (to_yaml(*value) == to_yaml(defaults.items[i])) {
            values.extract(defaults.keys[i]);
        } else if (value->kind == Node::Kind::map) {
            drop_equal_keys(values.items[value - values.items.data()], defaults.items[i]);
        }
    }
}

}  // namespace

BlockSpec::BlockSpec(std::string block_name, const std::string& type_name) : name(std::move(block_name)) {
    select_type(Node::make_scalar(type_name));
}

BlockSpec BlockSpec::from_preset(std::string block_name, const std::string& preset) {
    BlockSpec spec;
    spec.name = std::move(block_name);
    Node node;
    node.put("preset", Node::make_scalar(preset));
    spec.read_with_type(node);
    return spec;
}

void BlockSpec::select_type(const Node& type_name) {
    type = &Registry<BlockType>::find(type_name, "block type");
    config = type->make_config();
    preset_ = {};
}

void BlockSpec::declare(Parameters& parameters) {
    config->declare(parameters);
    parameters.choice("timing", timing, {"system", "lt", "at"},
                      "Timing level of the transactions that this block initiates");
    parameters.choice("model", model, {"tlm", "rtl"},
                      "rtl runs Verilated RTL, checked against the TLM block");
    if (!Registry<CosimAdapterType>::get_entries().contains(type->name)) {
        return parameters.rule(
            "model", [this] { return model == Model::tlm; }, "must be tlm: '" + type->name + "' has no RTL");
    }
    const auto read = [this](const Node& node) { Parameters::from_config(rtl).read(node); };
    const auto write = [this] { return model == Model::rtl ? Parameters::from_config(rtl).write() : Node{}; };
    parameters.add({"rtl", "RTL co-simulation options, used with `model: rtl`", "section", read, write,
                    [this] { return Parameters::from_config(rtl).describe(); }});
}

std::unique_ptr<Block> BlockSpec::create(const Context& context, double stall_probability) const {
    if (model == Model::tlm) return config->create(name, context);
    RtlOptions options = rtl;
    options.location = location.source.empty() ? SourceLocation{name + ".model", 0, {}} : location;
    options.stall_probability = stall_probability;
    return Registry<CosimAdapterType>::get_entries().at(type->name).create(name, *config, context, options);
}

void BlockSpec::read_with_type(Node node) {
    location = node.location;
    if (node.kind != Node::Kind::map && (node.kind != Node::Kind::null || type == nullptr)) {
        node.fail(
            type == nullptr
                ? "'" + name + "' must be a map with 'preset' or 'type'"
                : fmt::format(
                      "'{}' must be a map, with a 'preset' or the keys that `nearsim describe {}` lists",
                      name, type->name));
    }
    node.resolve_exclusive_keys("type", "preset");
    if (node.find("preset") != nullptr) {
        const Node preset = node.extract("preset");
        Node values = load_preset("presets", preset);
        if (values.find("type") == nullptr) values.fail("a preset requires a 'type'");
        select_type(values.extract("type"));
        Parameters::from_config(*this).read(values);
        preset_ = resolve_preset_name(preset);
    } else if (node.find("type") != nullptr) {
        select_type(node.extract("type"));
    } else if (type == nullptr) {
        node.fail("block '" + name + "' requires a 'type' or a 'preset'");
    }
    Parameters::from_config(*this).read(node);
}

Node BlockSpec::write_with_type(bool expanded) {
    Node values = Parameters::from_config(*this).write();
    Node node;
    if (expanded || preset_.kind == Node::Kind::null) {
        node.put("type", Node::make_scalar(type->name));
    } else {
        // Omit the preset's own values; otherwise they would override a different preset set on the resolved
        // scenario.
        BlockSpec preset_spec = from_preset(name, preset_.text);
        drop_equal_keys(values, Parameters::from_config(preset_spec).write());
        node.put("preset", preset_);
    }
    node.overlay(values);
    return node;
}

Parameter BlockSpec::make_typed_section(const std::string& key, Capability capability,
                                        const std::string& help) {
    std::vector<std::string> types;
    for (const auto& [type_name, candidate] : Registry<BlockType>::get_entries()) {
        if (std::ranges::contains(candidate.capabilities, capability)) types.push_back(type_name);
    }
    const auto read = [this, types](const Node& node) {
        const Node* type_node = node.find("type");
        if (type_node != nullptr && !std::ranges::contains(types, type_node->text))
            type_node->fail(format_unknown_name("type", type_node->text, types));
        read_with_type(node);
    };
    const auto children = [this, types] {
        std::string names;
        for (const std::string& type_name : types) names += (names.empty() ? "" : ", ") + type_name;
        std::vector<ParameterDoc> keys = Parameters::from_config(*this).describe();
        keys.insert(keys.begin(), {"type", type->name, names,
                                   "Block type; the following keys are those of the default type"});
        return keys;
    };
    return {key, help, "section", read, [this] { return write_with_type(); }, children};
}

bool BlockSpec::has_capability(Capability capability) const {
    return std::ranges::contains(type->capabilities, capability);
}

Sizes BlockSpec::get_exported_values() const {
    return to_sizes(Parameters::from_config(*config).get_exports());
}

void BlockSpec::fail(std::string_view message) const {
    location.fail(fmt::format("block '{}' {}", name, message));
}

const BlockSpec* find_block(std::span<const BlockSpec> blocks, Capability capability) {
    const auto found = std::ranges::find_if(
        blocks, [&](const BlockSpec& block) { return block.has_capability(capability); });
    return found != blocks.end() ? &*found : nullptr;
}

Parameter BlockSpec::memory_section(const std::string& key, const std::string& help) {
    const auto read = [this](const Node& node) {
        read_with_type(node);
        if (!is_memory()) node.fail("'" + type->name + "' is not a memory");
    };
    const auto children = [this] {
        std::string presets;
        for (const std::string& preset : get_preset_names("presets")) presets += preset + ", ";
        return std::vector<ParameterDoc>{
            {"preset", preset_.text, presets + "or a file",
             "Memory preset; any key of the preset's block type can be overridden in this section"}};
    };
    return {key, help, "section", read, [this] { return write_with_type(); }, children};
}

}  // namespace nearsim
