#pragma once

#include "nearsim/explore/sweep/journal.h"
#include "nearsim/explore/sweep/plan.h"
#include "nearsim/explore/sweep/table.h"

namespace nearsim {

/// The state of one run of a sweep.
struct SweepRun {
    std::string fingerprint;
    std::string structure_digest;  ///< equal for runs that differ only in non-zero numeric values
    int status = 0;                ///< same encoding as the command's exit status
    bool invalid = false;          ///< whether validation rejected the run
    std::string message;
};

/// Flattens the metrics of `summary` into (column name, value) pairs.
std::vector<std::pair<std::string, Json>> flatten_metrics(const SweepPlan& plan, Json summary);

/// The result tables and the Pareto front of a sweep. They depend only on the plan and the run summaries.
class SweepResults {
public:
    SweepResults(const SweepPlan& plan, const std::vector<SweepRun>& runs, Journal& journal);

    /// Fills the `feasible` and `pareto` columns. Throws an InputError if no point reports the metric of an
    /// objective or constraint.
    void compute_pareto_front();
    /// Returns a map from result file names to contents.
    std::map<std::string, std::string> format_files(const std::string& title) const;
    /// Formats the Pareto front for the terminal, or the first points if the front is empty.
    std::string format_overview() const;

private:
    void start_row(Table& table, size_t point, const Node& settings) const;
    void add_run_row(const SweepRun& run, size_t index, Journal& journal);
    void add_mean_row(size_t point);
    const Table& get_point_table() const { return plan_.options.seeds.empty() ? runs_ : means_; }

    const SweepPlan& plan_;
    ObjectivesAndConstraints criteria_;
    Table runs_, means_, host_;
    std::vector<std::string> metric_names_;  ///< the columns that come from summaries
    Json cost_sources_ = Json::object();
    std::vector<size_t> front_;
};

}  // namespace nearsim
