#pragma once

#include "nearsim/testbench/system/system.h"

namespace nearsim {

/// Simulates each accelerator that shares a memory again, on a copy of the system without the other
/// accelerators. SystemC elaborates only once, so the copies are constructed together with the design and
/// remain idle until run().
class Slowdowns {
public:
    Slowdowns(const Scenario& design, const System& shared);
    ~Slowdowns();

    /// Call after simulating the design. Adds each accelerator's `slowdown` to `summary`. Returns false if
    /// there are no isolated systems.
    bool run(Json& summary) const;

private:
    struct IsolatedSystem;

    const Scenario& design_;
    const System& shared_;
    std::map<size_t, std::unique_ptr<IsolatedSystem>> isolated_systems_;  ///< keyed by job index
};

}  // namespace nearsim
