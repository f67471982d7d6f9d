#pragma once

#include <filesystem>
#include <optional>

#include "nearsim/testbench/scenario/scenario.h"

namespace nearsim {

struct RunOptions {
    std::optional<std::filesystem::path> output_directory;
    std::string title = "run";  ///< names the output directory if none is given
    bool force = false;
    bool waveform = false;
    bool write_result_files = true;  ///< write workload result files, such as neighbors.csv
};

struct RunResult {
    std::filesystem::path output_directory;
    std::shared_ptr<Json> summary;  ///< null on non-root MPI ranks
};

/// Loads, prepares, elaborates, simulates, scores and writes the results. Call at most once per process.
RunResult run_scenario(Scenario& scenario, const RunOptions& options);

/// Loads, prepares and elaborates the scenario without simulating it or writing any files.
void check_scenario(Scenario& scenario);

}  // namespace nearsim
