#pragma once

#include "nearsim/core/accounting.h"
#include "nearsim/testbench/results/result_folder.h"
#include "nearsim/testbench/scenario/options.h"

namespace nearsim {

/// Streams timing.csv and energy.csv: one row per block and interval of simulated time.
class TraceWriter {
public:
    TraceWriter(ResultDirectory& directory, const TraceOptions& options,
                const std::vector<Account>& accounts);

    /// Ends the current interval at `now` if it has reached its minimum duration.
    void sample_if_due(Tick now) {
        if (now >= next_sample_time_) write_interval(now);
    }
    void close(Tick now);

private:
    struct Totals {
        Tick busy = 0;
        Energy energy;
    };

    void write_interval(Tick now);

    TraceOptions options_;
    const std::vector<Account>& accounts_;
    OutputFile timing_;
    OutputFile energy_;
    std::vector<Totals> written_;
    Tick interval_start_ = 0;
    Tick next_sample_time_ = 1;
};

}  // namespace nearsim
