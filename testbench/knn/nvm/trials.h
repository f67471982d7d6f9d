#pragma once

#include <map>

#include "nearsim/testbench/knn/nvm/plan.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// Metrics of one stage of one repeat: a learning step followed by all queries of the classes learnt so far.
struct StageTrial {
    double accuracy;
    double examples;
    double query_energy_pj, query_time_ns;                                     ///< per query
    double learn_energy_pj, learn_time_ns, learn_macs, written_bytes, erases;  ///< per stage
    double wear;  ///< maximum wear of any block, cumulative since the first stage
};

/// The trials of an experiment, with their means and standard deviations.
class TrialTable {
public:
    struct Key {
        size_t design, sequence, classes;

        auto operator<=>(const Key&) const = default;
    };

    /// Repeats must be added in order.
    void add_trial(const Key& key, const StageTrial& trial) { trials_[key].push_back(trial); }
    /// Writes trials.csv, and pairs.csv or incremental.csv.
    void write(ResultFiles& files) const;
    /// Adds `metrics` and `designs` to `report`: the means over the final stages of each design.
    void add_to_report(Json& report) const;

    bool is_pairs_experiment = true;
    std::vector<NvmPlan::Design> designs;
    std::vector<NvmPlan::Sequence> sequences;

private:
    std::map<Key, std::vector<StageTrial>> trials_;
};

}  // namespace nearsim
