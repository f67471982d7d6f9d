#pragma once

#include "nearsim/core/parameters.h"
#include "nearsim/modules/accelerator.h"

namespace custom {

using namespace nearsim;

/// Counts the references within a radius of each query. After a batch is read, each lane compares one
/// reference, at one dimension per cycle.
class RadiusCounter : public Accelerator {
public:
    struct Config {
        unsigned lanes = 16;
        unsigned dimensions = 3;

        void declare(Parameters& parameters);
    };

    RadiusCounter(const sc_core::sc_module_name& name, const Config& config, const Context& context)
        : Accelerator(name, context), config_(config) {}

    Bill inventory() const override { return {{"radius_lane", static_cast<double>(config_.lanes)}}; }
    Bill critical_path() const override { return {{"register_bit"}, {"radius_lane"}}; }

    Register references_address = job_register("references_address", 0, "Floats, row by row");
    Register reference_count = job_register("reference_count", 1, "How many");
    Register queries_address = job_register("queries_address", 2, "Floats, row by row");
    Register query_count = job_register("query_count", 3, "How many");
    Register results_address = job_register("results_address", 4, "Room for a uint32_t for each query");
    Register radius_squared = job_register("radius_squared", 5, "The bits of a double");

    Counter compare_cycles{*this, "compare_cycles", "Cycles in which the lanes work"};
    Counter memory_stall_cycles{*this, "memory_stall_cycles", "Cycles spent waiting for memory"};
    Action steps{*this, "step", "Square one difference, and add it up", {{"radius_lane"}}};

private:
    Tick run_job(Tick start) override;
    uint32_t count_near(std::span<const float> query);
    void stall_until(Tick ready);

    Config config_;
    Tick now_ = 0;
};

}  // namespace custom
