#pragma once

#include <optional>

#include "nearsim/core/node.h"
#include "nearsim/explore/sweep/journal.h"

namespace nearsim {

/// The output directory of a sweep, locked for the lifetime of this object. The destructor removes a
/// directory that the constructor created if no run has started.
class SweepDirectory {
public:
    static constexpr std::array result_names{"sweep.csv",  "runs.csv",  "host.csv",
                                             "pareto.csv", "best.yaml", "sweep.json"};

    explicit SweepDirectory(std::filesystem::path directory);
    SweepDirectory(const SweepDirectory&) = delete;
    ~SweepDirectory();

    /// Throws an InputError if any part of `scenario` was read from a result file in this directory.
    void check_inputs_not_overwritten(const Node& scenario) const;
    /// Replaces the result files of an earlier sweep. `files` maps file names to contents.
    void publish_results(const std::map<std::string, std::string>& files) const;

    const std::filesystem::path path;
    std::optional<Journal> journal;
    std::string work_directory;    ///< relative path of this sweep's temporary subdirectory
    bool has_started_run = false;  ///< whether a run has started

private:
    bool is_new_journal_;
    bool created_directory_ = false;
};

}  // namespace nearsim
