#pragma once

#include <optional>

#include "nearsim/core/node.h"

namespace nearsim {

struct SweepRequest {
    Node document;      ///< a scenario with a `sweep:` section
    std::string title;  ///< prefix of the default output directory name
    std::optional<std::filesystem::path>
        output_directory;  ///< the default is derived from a hash of `document`
    unsigned jobs = 0;     ///< 0 selects the scenario's `sweep.jobs`
    bool check_only = false;
    bool force = false;  ///< also runs the points that are already in the journal
};

/// Validates all points, runs those that are not in the journal, and writes the result tables. Then throws if
/// any run failed. The calling process must not have started threads or a simulation.
void run_sweep(const SweepRequest& request);

}  // namespace nearsim
