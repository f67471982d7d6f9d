#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace nearsim {

/// Returns the class with the highest score. Ties go to the lowest index.
inline size_t find_best_class(std::span<const int32_t> scores) {
    return std::ranges::max_element(scores) - scores.begin();
}

/// Returns the highest-scoring class other than `label`, or `label` if there is no other class.
inline size_t find_runner_up(std::span<const int32_t> scores, size_t label) {
    size_t runner_up = label;
    int32_t best_score = INT32_MIN;
    for (size_t other = 0; other < scores.size(); ++other) {
        const bool is_better = other != label && scores[other] > best_score;
        runner_up = is_better ? other : runner_up;
        best_score = is_better ? scores[other] : best_score;
    }
    return runner_up;
}

}  // namespace nearsim
