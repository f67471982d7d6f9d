#pragma once

#include <compare>
#include <span>

namespace nearsim {

enum class KnnTask { search, classify, regress };
enum class VoteWeights { uniform, inverse_distance };

/// One neighbour's contribution to a prediction.
struct NeighborVote {
    double value;     ///< class index or regression target
    double distance;  ///< squared

    auto operator<=>(const NeighborVote&) const = default;
};

/// Returns the class with the largest total weight (the lowest index on a tie), or the weighted mean. With
/// inverse-distance weights, if any neighbour is at distance 0, only those neighbours count. `votes` must be
/// sorted nearest first, and may be reordered.
double compute_prediction(KnnTask task, VoteWeights weights, std::span<NeighborVote> votes);

}  // namespace nearsim
