#pragma once

#include "nearsim/algorithms/knn/vote.h"
#include "nearsim/io/read.h"
#include "nearsim/testbench/classify/class_labels.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// The prediction step of task=classify and task=regress, on either engine. It is a no-op for task=search.
class Predictor {
public:
    /// Fills in a query's votes from the neighbours that the engine found.
    using VoteSource = std::function<void(size_t query, std::span<NeighborVote>)>;

    bool has_predictions() const { return task != KnnTask::search; }
    Labels get_label_kind() const {
        return std::array{Labels::none, Labels::text, Labels::numbers}[static_cast<int>(task)];
    }

    /// Sets `values` from the labels or targets of `references`.
    void set_references(const Dataset& references);
    /// Writes predictions.csv.
    void write(ResultFiles& files, const Dataset& queries) const;
    /// Checks every prediction against an independent vote count. Throws a CheckError on a mismatch.
    void check_predictions(const Dataset& queries, size_t k, const VoteSource& fill_votes) const;
    /// Adds the metrics, if the queries have labels.
    void add_to_report(const Dataset& queries, Json& report) const;

    KnnTask task = KnnTask::search;
    VoteWeights weights = VoteWeights::uniform;
    std::vector<double> values;       ///< class index or target of each reference
    std::vector<double> predictions;  ///< class index or target that the engine predicted for each query

private:
    std::vector<uint32_t> get_predicted_classes() const;

    ClassLabels classes_;
};

/// Returns whether `votes` yield `prediction`. This reference model shares no code with compute_prediction().
bool is_correct_prediction(KnnTask task, VoteWeights weights, std::span<const NeighborVote> votes,
                           double prediction);

}  // namespace nearsim
