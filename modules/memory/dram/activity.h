#pragma once

#include <algorithm>
#include <cstdint>

#include "nearsim/modules/memory/dram/config.h"

namespace nearsim::dram {

/// Command and cycle counts, summed over channels and ranks.
struct Activity {
    uint64_t activates = 0, reads = 0, writes = 0, refreshes = 0;
    /// Reads and writes of a row opened by an earlier access.
    uint64_t row_hits = 0;
    /// Reads served from the write buffer without a device access.
    uint64_t forwarded_reads = 0;
    /// Cycles in which a rank had a row open.
    uint64_t active_cycles = 0;
};

/// Energy per action above standby, from the datasheet currents. Excludes I/O and termination.
struct Energies {
    explicit Energies(const Config& config);

    /// An activation includes its precharge.
    double activate_pj, read_pj, write_pj, refresh_pj, active_cycle_pj;
    /// Standby power of all ranks with every bank precharged.
    double standby_mw;
};

/// Accumulates the cycles in which a rank has any row open. close_row() may be called with a future cycle.
class ActiveTime {
public:
    void open_row(Cycle cycle) {
        if (open_row_count_++ == 0 && cycle > interval_end_) {
            completed_cycles_ += interval_end_ - interval_start_;
            interval_start_ = interval_end_ = cycle;
        }
    }

    void close_row(Cycle cycle) {
        --open_row_count_;
        interval_end_ = std::max(interval_end_, cycle);
    }

    bool has_open_row() const { return open_row_count_ > 0; }
    Cycle get_total_cycles(Cycle now) const {
        return completed_cycles_ + (has_open_row() ? std::max(now, interval_end_) : interval_end_) -
               interval_start_;
    }

private:
    int open_row_count_ = 0;
    Cycle interval_start_ = 0, interval_end_ = 0, completed_cycles_ = 0;
};

}  // namespace nearsim::dram
