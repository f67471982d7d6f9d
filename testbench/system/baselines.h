#pragma once

#include "nearsim/testbench/scenario/scenario.h"

namespace nearsim {

/// The baseline systems of a scenario's workloads. SystemC elaborates only once, so they are constructed
/// together with the design and remain idle until run().
class Baselines {
public:
    /// The workloads must already be prepared.
    explicit Baselines(const Scenario& design);
    ~Baselines();

    /// Simulates and scores each baseline, then calls Workload::compare() on the design's `summary`. Returns
    /// false if there are no baselines.
    bool run(Json& summary) const;

private:
    struct BaselineSystem;

    const Scenario& design_;
    std::vector<std::vector<std::unique_ptr<BaselineSystem>>> systems_;  ///< for each job
};

}  // namespace nearsim
