#pragma once

#include "nearsim/modules/accelerator.h"
#include "nearsim/modules/memory/trace_entry.h"

namespace nearsim {

class Parameters;

/// Issues the requests of a trace in order, at most one per cycle. Each request transfers the aligned
/// `request_size` bytes that contain its address; writes store zeros. As a stimulus generator, the block has
/// no area and uses no energy.
class TracePlayer : public Accelerator {
public:
    struct Config {
        unsigned request_size = 64;
        unsigned outstanding = 1024;

        void declare(Parameters& parameters);
    };

    TracePlayer(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override { return {}; }

    /// The trace that the next job replays.
    std::span<const TraceEntry> trace;

    Register base_address = job_register("base_address", 0, "Offset added to each trace address");
    Counter reads{*this, "reads", "Completed reads"};
    Counter writes{*this, "writes", "Completed writes"};
    Counter read_latency_cycles{*this, "read_latency_cycles",
                                "Cycles from issue to response, summed over all reads"};

private:
    Tick run_job(Tick start) override;

    Config config_;
    std::vector<std::byte> zeros_, read_data_;
};

}  // namespace nearsim
