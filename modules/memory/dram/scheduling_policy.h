#pragma once

#include <span>

#include "nearsim/core/policy.h"
#include "nearsim/modules/memory/dram/command.h"

namespace nearsim::dram {

/// Replaces FR-FCFS for the order in which a bank serves its requests. The controller still enforces the
/// timing constraints, drains writes and refreshes.
class SchedulingPolicy : public BlockPolicy {
public:
    static constexpr const char* kind = "DRAM scheduler";

    /// Returns the index of the next request to serve. `queue` is ordered oldest first and is never empty.
    /// Called once per request; the chosen request's row is then opened if necessary.
    virtual size_t choose(uint32_t channel, Bank bank, Row open_row, std::span<const QueuedBurst> queue) = 0;
};

}  // namespace nearsim::dram
