#pragma once

#include "nearsim/core/block.h"

namespace nearsim {

/// A statistics counter. Its name ends in its unit, as in `stall_cycles` or `read_bytes`.
class Counter : public Member {
public:
    Counter(Block& block, std::string counter_name, std::string counter_help)
        : Member(std::move(counter_name), std::move(counter_help)) {
        block.counters.push_back(this);
    }
    void operator+=(uint64_t amount) { count += amount; }

    uint64_t count = 0;
};

/// An operation with a fixed energy per occurrence. Blocks only count the occurrences.
class Action : public Member {
public:
    /// Computes the energy per action from the technology table.
    Action(Block& block, std::string action_name, std::string action_help, const Bill& bill)
        : Action(block, std::move(action_name), std::move(action_help),
                 block.get_context().technology->compute_cost(bill).energy_pj, format_bill(bill)) {}
    /// Takes the energy per action from device data, such as DRAM currents.
    Action(Block& block, std::string action_name, std::string action_help, double action_energy_pj,
           std::string source)
        : Member(std::move(action_name), std::move(action_help)),
          energy_pj(action_energy_pj),
          energy_source(std::move(source)) {
        block.actions.push_back(this);
    }
    void operator+=(uint64_t amount) { count += amount; }

    uint64_t count = 0;
    const double energy_pj;
    const std::string energy_source;

private:
    static std::string format_bill(const Bill& bill);
};

/// A waveform signal. Dots in its name separate scopes.
class Probe : public Member {
public:
    Probe(Block& block, std::string probe_name, unsigned bits, std::string probe_help)
        : Member(std::move(probe_name), std::move(probe_help)), width(bits), observer_(block.get_observer()) {
        block.probes.push_back(this);
    }
    /// Sets the signal to `value` at local time `time`. `value` is truncated to `width` bits.
    void set(Tick time, uint128 value) {
        if (observer_.is_recording()) observer_.on_probe_change(*this, time, value);
    }

    const unsigned width;
    size_t observer_index = 0;  ///< assigned and used by the observer

private:
    Observer& observer_;
};

/// A 64-bit, little-endian, software-visible register.
class Register : public Member {
public:
    enum class Access { read, read_write };

    Register(Block& block, std::string register_name, uint64_t register_offset, Access register_access,
             std::string register_help)
        : Member(std::move(register_name), std::move(register_help)),
          offset(register_offset),
          access(register_access) {
        block.register_map.push_back(this);
    }

    const uint64_t offset;
    const Access access;
    uint64_t value = 0;
};

/// The data that one transaction carries for one sample.
struct PayloadFormat {
    std::string content;
    uint64_t bytes;

    bool operator==(const PayloadFormat&) const = default;
};

/// One end of a link. Both ends must use the same protocol.
class Socket : public Member {
public:
    enum class Role { initiator, target };
    enum class Requirement { required, optional };

    struct Spec {
        std::string name;
        std::string protocol;
        std::string help;
        Requirement requirement = Requirement::required;
    };

    Socket(Block& block, Role socket_role, const Spec& spec)
        : Member(spec.name, spec.help),
          owner(block),
          role(socket_role),
          protocol(spec.protocol),
          requirement(spec.requirement) {
        block.sockets.push_back(this);
    }
    virtual ~Socket() = default;

    Block& owner;
    const Role role;
    const std::string protocol;
    const Requirement requirement;
    /// The payloads that the socket sends or accepts. If both ends of a link list any, they must have one in
    /// common.
    std::vector<PayloadFormat> formats;
};

}  // namespace nearsim
