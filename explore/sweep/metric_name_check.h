#pragma once

#include <set>

#include "nearsim/explore/sweep/results.h"
#include "nearsim/explore/sweep/task.h"

namespace nearsim {

/// Detects a misspelt metric name in an objective or constraint early. Metric names are known only from run
/// summaries, so the first and last run with each `structure_digest` are executed first, as probe runs. A
/// metric that no probe run reports is an InputError.
class MetricNameCheck {
public:
    explicit MetricNameCheck(const SweepPlan& plan) : plan_(plan) {}

    /// Moves the probe runs to the front of `requests`, and reads the metrics of those already in `journal`.
    void schedule_probe_runs(const std::vector<SweepRun>& runs, std::vector<TaskRequest>& requests,
                             Journal& journal);
    /// Records the metric names of a probe run. `summary` is the JSON summary of a successful run.
    void record_result(size_t run, const std::string& summary);

private:
    void collect_metric_names(Json summary);
    void validate_metric_names() const;

    const SweepPlan& plan_;
    std::set<size_t> pending_probe_runs_;
    std::set<std::string> metric_names_;
};

}  // namespace nearsim
