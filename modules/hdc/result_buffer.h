#pragma once

#include <deque>

#include "nearsim/modules/hdc/components.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

class Parameters;

/// The end of a classifier's pipeline: buffers classes or hypervectors until the controller writes them to
/// memory.
class ResultBuffer : public Block {
public:
    struct Config {
        uint64_t encoded_bytes = 0;

        void declare(Parameters& parameters);
    };

    ResultBuffer(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override { return {buffer_.get_item()}; }

    Target in;
    Target drain;

private:
    struct Arrival {
        Tick time;
        size_t bytes;
    };

    Tick handle_stage_write(Payload& payload, Tick start);
    Tick handle_controller_read(Payload& payload, Tick start);

    BankedSram buffer_;
    std::vector<std::byte> buffered_bytes_;
    /// A loosely timed stage delivers ahead of simulated time, so a result is ready only after its timestamp.
    std::deque<Arrival> pending_arrivals_;
    uint64_t ready_byte_count_ = 0;
};

}  // namespace nearsim
