#include "nearsim/explore/sweep/metric_name_check.h"

#include <algorithm>

namespace nearsim {

void MetricNameCheck::schedule_probe_runs(const std::vector<SweepRun>& runs,
                                          std::vector<TaskRequest>& requests, Journal& journal) {
    if (plan_.options.criteria.empty() || requests.empty()) return;
    std::map<std::string, std::pair<size_t, size_t>> first_and_last_runs;
    for (size_t run = 0; run < runs.size(); ++run) {
        if (runs[run].status == 0)
            first_and_last_runs.try_emplace(runs[run].structure_digest, run, run).first->second.second = run;
    }
    std::set<std::string> probe_fingerprints;
    for (const auto& [structure_digest, first_and_last] : first_and_last_runs)
        probe_fingerprints.insert(
            {runs[first_and_last.first].fingerprint, runs[first_and_last.second].fingerprint});
    const auto is_probe_run = [&](const TaskRequest& request) {
        return probe_fingerprints.contains(request.fingerprint);
    };
    const auto probe_runs_end = std::stable_partition(requests.begin(), requests.end(), is_probe_run);
    // If all runs are probe runs, failing early saves no time; let the sweep finish and write its tables.
    if (probe_runs_end == requests.end()) return;
    for (auto request = requests.begin(); request != probe_runs_end; ++request) {
        pending_probe_runs_.insert(request->run);
        probe_fingerprints.erase(request->fingerprint);
    }
    for (const std::string& fingerprint : probe_fingerprints)
        collect_metric_names(journal.read_summary(fingerprint));
    validate_metric_names();
}

void MetricNameCheck::record_result(size_t run, const std::string& summary) {
    if (pending_probe_runs_.erase(run) == 0) return;
    collect_metric_names(Json::parse(summary));
    validate_metric_names();
}

void MetricNameCheck::collect_metric_names(Json summary) {
    for (const auto& [name, value] : flatten_metrics(plan_, std::move(summary))) {
        metric_names_.insert(name);
        if (!plan_.options.seeds.empty()) metric_names_.insert(name + ".std");
    }
}

void MetricNameCheck::validate_metric_names() const {
    if (pending_probe_runs_.empty())
        ObjectivesAndConstraints(plan_.options.criteria)
            .resolve_metric_names({metric_names_.begin(), metric_names_.end()});
}

}  // namespace nearsim
