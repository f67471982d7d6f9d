#pragma once

#include "nearsim/core/registry.h"
#include "nearsim/core/technology.h"

namespace nearsim {

/// Base class of the pluggable policies of a block. Each policy kind is an interface that derives from this
/// class and defines `static constexpr const char* kind`. A policy's counters and actions belong to its
/// block.
class BlockPolicy {
public:
    virtual ~BlockPolicy() = default;
    /// Returns the components that the policy adds to its block.
    virtual Bill inventory() const { return {}; }
};

/// The type-erased config of a registered policy.
class PolicyConfig {
public:
    virtual ~PolicyConfig() = default;
    virtual void declare(Parameters& parameters) = 0;
    virtual std::unique_ptr<BlockPolicy> create(Block& block) const = 0;
};

struct PolicyType {
    std::string name;
    std::string kind;
    std::string help;
    std::function<std::unique_ptr<PolicyConfig>()> make_config;
};

/// Registers `Policy`, which must be constructible from (Block&, Policy::Config).
template <class Policy>
Registry<PolicyType> register_policy(const char* name, const char* help,
                                     const char* source = __builtin_FILE()) {
    struct ConfigHolder : PolicyConfig {
        void declare(Parameters& parameters) override { config.declare(parameters); }
        std::unique_ptr<BlockPolicy> create(Block& block) const override {
            return std::make_unique<Policy>(block, config);
        }
        typename Policy::Config config;
    };
    return Registry<PolicyType>({name, Policy::kind, help, [] { return std::make_unique<ConfigHolder>(); }},
                                source);
}

/// A block parameter that selects a policy: either a name, or a map of `type` and the policy's keys.
class PolicyChoice {
public:
    /// `default_name` names the block's built-in behaviour, which is the default.
    PolicyChoice(const char* kind, const char* default_name)
        : kind_(kind), default_name_(default_name), name_(default_name) {}

    Parameter key(const std::string& name, const std::string& help);
    const std::string& get_name() const { return name_; }

    /// Returns null if the block's built-in behaviour is selected.
    template <class Interface>
    std::unique_ptr<Interface> create(Block& block) const {
        if (!config_) return nullptr;
        return std::unique_ptr<Interface>(static_cast<Interface*>(config_->create(block).release()));
    }

private:
    std::vector<std::string> get_valid_names() const;
    void read(Node node, const std::string& key);
    Node write() const;

    std::string kind_, default_name_, name_;
    std::shared_ptr<PolicyConfig> config_;
};

}  // namespace nearsim
