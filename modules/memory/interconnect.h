#pragma once

#include <deque>

#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

class Parameters;

/// A shared bus. Any number of initiators bind to `in`; an address map selects the output. A request occupies
/// the bus for ceil(length / width) cycles, during which other requests stall.
class Interconnect : public Block {
public:
    struct Region {
        Address base = 0;
        uint64_t size = uint64_t{1} << 44;

        void declare(Parameters& parameters);
    };

    struct Config {
        std::vector<Region> map{Region{}};
        unsigned width = 64;
        unsigned latency = 1;
        unsigned depth = 32;
        Arbitration arbitration = Arbitration::round_robin;

        void declare(Parameters& parameters);
    };

    Interconnect(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

    Target in;
    std::deque<Initiator> out;  ///< named `out`, or `out0`, `out1`... for several regions
    Counter requests{*this, "requests", "Requests forwarded"};
    Action words{*this, "word", "Transfer 64 bits", {{"register_bit", 64}, {"mux_bit", 64}}};

private:
    Target::Behaviour make_behaviour(const Config& config);
    /// Returns the index of the region that contains `length` bytes at `address`, or -1.
    int find_region(Address address, uint64_t length) const;
    /// Makes the payload's address relative to its region, and returns that region's output.
    Initiator& route_request(Payload& payload);
    /// Occupies the bus and returns the time at which the request reaches the output.
    Tick occupy_bus(uint64_t bytes, Tick start);
    void warn_of_queueing();
    Tick compute_occupancy(uint64_t bytes) const;
    void record_traffic(uint64_t bytes, uint64_t access_count);
    bool grant_dmi(Payload& payload, tlm::tlm_dmi& dmi);
    unsigned handle_debug_transport(Payload& payload);

    Config config_;
    bool should_warn_of_queueing_ = config_.depth < 16 || (config_.width != 0 && config_.width < 16);
    Tick busy_until_ = 0;
};

/// Returns the default configuration of an accelerator's memory controller: no latency, no width limit.
inline Interconnect::Config make_zero_latency_config() { return {.width = 0, .latency = 0}; }

}  // namespace nearsim
