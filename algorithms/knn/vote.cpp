#include "nearsim/algorithms/knn/vote.h"

#include <algorithm>
#include <cmath>

namespace nearsim {

double compute_prediction(KnnTask task, VoteWeights weights, std::span<NeighborVote> votes) {
    const bool has_exact_match = votes.front().distance == 0;
    const auto get_weight = [&](const NeighborVote& vote) -> double {
        if (weights == VoteWeights::uniform) return 1;
        return has_exact_match ? static_cast<double>(vote.distance == 0) : 1 / std::sqrt(vote.distance);
    };
    double total_weight = 0;
    if (task == KnnTask::regress) {
        double sum = 0;
        for (const NeighborVote& vote : votes) {
            sum += get_weight(vote) * vote.value;
            total_weight += get_weight(vote);
        }
        return sum / total_weight;
    }
    std::ranges::sort(votes);
    double best_class = 0, max_weight = 0;
    for (size_t i = 0; i < votes.size(); ++i) {
        total_weight =
            (i > 0 && votes[i - 1].value == votes[i].value ? total_weight : 0) + get_weight(votes[i]);
        if (total_weight <= max_weight) continue;
        max_weight = total_weight;
        best_class = votes[i].value;
    }
    return best_class;
}

}  // namespace nearsim
