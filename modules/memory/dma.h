#pragma once

#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

class Parameters;

/// Protocol of a link to a Dma: a write of one DmaCopy, which completes when the copy is done.
inline constexpr const char* dma_protocol = "dma";

/// Copy descriptor: gathers `rows` rows, `source_stride` bytes apart, and stores them contiguously.
struct DmaCopy {
    Address source;
    Address destination;
    uint64_t row_bytes;
    uint64_t rows;
    uint64_t source_stride;
};

/// Fills a scratchpad from main memory, with several bursts in flight.
class Dma : public Block {
public:
    struct Config {
        unsigned burst = 64;
        unsigned outstanding = 16;

        void declare(Parameters& parameters);
    };

    Dma(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override { return {{"register_bit"}, {"adder", 1, 48}, {"mux_bit"}}; }

    Target control;
    Initiator source{*this, {"source", memory_protocol, "Reads main memory"}};
    Initiator destination{*this, {"destination", memory_protocol, "Writes the scratchpad"}};
    Counter copied_bytes{*this, "copied_bytes", "Bytes copied"};
    Action words{*this, "word", "Buffer 64 bits", {{"register_bit", 64}, {"mux_bit", 64}}};

private:
    Tick execute_copy(const DmaCopy& descriptor, Tick start);

    Config config_;
    std::vector<std::byte> buffer_;
    Tick busy_until_ = 0;
};

}  // namespace nearsim
