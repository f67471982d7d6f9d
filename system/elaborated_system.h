#pragma once

#include "nearsim/core/accounting.h"
#include "nearsim/core/members.h"
#include "nearsim/system/link_options.h"
#include "nearsim/system/system_spec.h"

namespace nearsim {

class Initiator;
class LinkMonitor;
class Recorder;
class Target;

/// The instantiated blocks of a SystemSpec. Scenarios and IP blocks are both built with it.
class ElaboratedSystem {
public:
    /// Instantiates the blocks, whose imports must already be set, and validates the links: socket names,
    /// roles, protocols, payload formats, loops and unconnected sockets. Throws InputError.
    ElaboratedSystem(const SystemSpec& spec, const Context& context, const LinkOptions& link_options = {});
    ~ElaboratedSystem();

    /// Adds a link to or from a module outside the spec, for the next bind_links().
    void add_link(Initiator& from, Target& to) { unbound_links_.emplace_back(&from, &to); }
    /// Binds all unbound links, through monitors if the link options or a non-null `recorder` need them.
    void bind_links(Recorder* recorder = nullptr);
    /// Runs the monitors' end-of-simulation checks.
    void finish_monitors() const;

    std::vector<std::unique_ptr<Block>> blocks;  ///< in the order of SystemSpec::blocks
    std::vector<Account> accounts;               ///< parallel to `blocks`

private:
    void resolve_links(const SystemSpec& spec);

    LinkOptions link_options_;
    uint64_t seed_;
    std::vector<std::pair<Initiator*, Target*>> unbound_links_;
    std::vector<std::unique_ptr<LinkMonitor>> monitors_;
};

}  // namespace nearsim
