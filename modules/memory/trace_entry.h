#pragma once

#include <cstdint>

namespace nearsim {

/// One request of a memory trace.
struct TraceEntry {
    uint64_t address;
    /// Earliest issue cycle, relative to the start of the job.
    uint64_t cycle : 63;
    bool write : 1;
};

}  // namespace nearsim
