#pragma once

#include <span>

#include "nearsim/core/registry.h"
#include "nearsim/system/rtl_options.h"

namespace nearsim {

/// The scenario description of a block, before construction. Copies share the same config object.
class BlockSpec {
public:
    enum class TimingLevel { system, lt, at };
    enum class Model { tlm, rtl };

    BlockSpec() = default;
    BlockSpec(std::string block_name, const std::string& type_name);
    /// `Config` must be the config type of the block registered as `type_name`.
    template <class Config>
    BlockSpec(std::string block_name, const std::string& type_name, const Config& values)
        : BlockSpec(std::move(block_name), type_name) {
        set_config(values);
    }
    /// Creates a spec from a preset, such as "ideal". The scenario may change its type.
    static BlockSpec from_preset(std::string block_name, const std::string& preset);

    /// Declares the block type's keys and the keys common to all blocks. This is sufficient for a `hardware:`
    /// subsection with a fixed type.
    void declare(Parameters& parameters);
    /// Reads a map that selects the block type with `type` or `preset`. If both are absent, the type is
    /// unchanged.
    void read_with_type(Node node);
    /// Writes `type` and all keys. If a preset was used and `expanded` is false, writes `preset` and only the
    /// keys that differ from it.
    Node write_with_type(bool expanded = false);
    /// Returns a `hardware:` subsection that accepts any memory preset or memory type.
    Parameter memory_section(const std::string& key, const std::string& help);

    /// Returns a `hardware:` subsection that accepts any type with `capability`. The current type is the
    /// default.
    Parameter make_typed_section(const std::string& key, Capability capability, const std::string& help);
    /// Creates the TLM block or its RTL co-simulation adapter. `stall_probability` applies to the RTL
    /// handshake signals.
    std::unique_ptr<Block> create(const Context& context, double stall_probability) const;

    bool is_memory() const { return type->family == "memory"; }
    bool has_capability(Capability capability) const;
    Sizes get_exported_values() const;
    template <class Config>
    void set_config(const Config& values) {
        auto* typed = dynamic_cast<TypedConfig<Config>*>(config.get());
        if (typed == nullptr) fail("was given the config of a type other than '" + type->name + "'");
        typed->config = values;
    }
    /// Throws an InputError that starts with the block's location and name.
    [[noreturn]] void fail(std::string_view message) const;

    std::string name;
    const BlockType* type = nullptr;
    std::shared_ptr<BlockConfig> config;
    TimingLevel timing = TimingLevel::system;
    Model model = Model::tlm;
    RtlOptions rtl;
    Node workload;  ///< workload key overrides of an accelerator in a `system:` section
    SourceLocation location;

private:
    void select_type(const Node& type_name);

    Node preset_;
};

/// Returns the first of `blocks` that has `capability`, or null.
const BlockSpec* find_block(std::span<const BlockSpec> blocks, Capability capability);

}  // namespace nearsim
