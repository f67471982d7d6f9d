#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "nearsim/core/parameters.h"

namespace nearsim {

class Block;
struct Context;

/// A global registry of entries that scenarios select by name. `Entry` must have a `name` member.
template <class Entry>
class Registry {
public:
    static std::map<std::string, Entry>& get_entries() {
        static std::map<std::string, Entry> entries;
        return entries;
    }

    /// Returns the entry called `name`, or throws an InputError that reports an unknown `category`.
    static const Entry& find(const Node& name, std::string_view category) {
        if (const auto found = get_entries().find(name.text); found != get_entries().end())
            return found->second;
        std::vector<std::string> valid_names;
        for (const auto& entry : get_entries()) valid_names.push_back(entry.first);
        name.fail(format_unknown_name(category, name.text, valid_names));
    }

    /// Registers `entry`; intended for static objects. The same source file may register a name twice (from a
    /// program and from its shared library). Different source files must not register the same name.
    explicit Registry(const Entry& entry, const char* source = __builtin_FILE()) {
        static std::map<std::string, std::string> sources;
        const std::string& first_source = sources.try_emplace(entry.name, source).first->second;
        if (first_source != source)
            throw std::logic_error("'" + entry.name + "' is registered by both " + first_source + " and " +
                                   source);
        get_entries().emplace(entry.name, entry);
    }
};

/// The type-erased config of a registered block.
class BlockConfig {
public:
    virtual ~BlockConfig() = default;
    virtual void declare(Parameters& parameters) = 0;
    virtual std::unique_ptr<Block> create(const std::string& name, const Context& context) const = 0;
};

template <class Config>
struct TypedConfig : BlockConfig {
    explicit TypedConfig(Config values) : config(std::move(values)) {}
    void declare(Parameters& parameters) override { config.declare(parameters); }

    Config config;
};

/// The name of something that a block can do. Topologies and workloads test for it instead of a type name.
using Capability = std::string_view;

struct BlockType {
    std::string name;
    std::string family;  ///< linked blocks of a family other than "memory" form one accelerator
    std::string help;
    std::function<std::unique_ptr<BlockConfig>()> make_config;
    std::vector<Capability> capabilities{};
};

/// Registers `Module`, which must be constructible from (name, Module::Config, Context). Its capabilities
/// are those of the static array `Module::capabilities`, if it has or inherits one.
template <class Module>
Registry<BlockType> register_block(const char* name, const char* family, const char* help,
                                   const typename Module::Config& defaults = {},
                                   const char* source = __builtin_FILE()) {
    struct ConfigHolder : TypedConfig<typename Module::Config> {
        using TypedConfig<typename Module::Config>::TypedConfig;
        std::unique_ptr<Block> create(const std::string& instance, const Context& context) const override {
            return std::make_unique<Module>(instance.c_str(), this->config, context);
        }
    };
    BlockType type{name, family, help, [defaults] { return std::make_unique<ConfigHolder>(defaults); }};
    if constexpr (requires { Module::capabilities; }) type.capabilities.assign_range(Module::capabilities);
    return Registry<BlockType>(type, source);
}

}  // namespace nearsim
