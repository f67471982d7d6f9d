#include "nearsim/algorithms/knn/scan_levels.h"

#include <algorithm>

namespace nearsim {

ScanLevels::ScanLevels(const DecodedBatches& references, Bound bound)
    : references_(references),
      bound_(bound),
      window_count_(std::max(references.dimensions, low_dimension_count)),
      windows_(2 * window_count_ * references.bits),
      levels_(references.bits),
      max_values_(references.bits) {
    for (unsigned level_index = 0; level_index < references.bits; ++level_index) {
        const unsigned unknown_bits = references.bits - 1 - level_index;
        Level& level = levels_[level_index];
        level.shift = bound == Bound::truncated ? unknown_bits : 0;
        level.known_bits_mask = bound == Bound::truncated ? UINT32_MAX : UINT32_MAX << unknown_bits;
        level.scale = 2 * level.shift;
        level.low = &windows_[2 * window_count_ * level_index];
        level.high = level.low + window_count_;
    }
}

void ScanLevels::set_query(std::span<const uint32_t> query) {
    for (size_t level_index = 0; level_index < levels_.size(); ++level_index) {
        const Level& level = levels_[level_index];
        // The truncated bound allows a margin of one cell on each side. An interval extends upwards from the
        // cell's minimum value, so its margin is below the query.
        const uint32_t margin_above = level.shift > 0 ? 1 : 0;
        const uint32_t margin_below = bound_ == Bound::truncated ? margin_above : ~level.known_bits_mask;
        uint32_t* window = &windows_[2 * window_count_ * level_index];
        uint128 max_sum = 0;
        for (size_t d = 0; d < query.size(); ++d) {
            const uint32_t cell = query[d] >> level.shift;
            window[d] = cell - std::min(cell, margin_below);
            window[window_count_ + d] = cell + margin_above;
            const uint64_t gap = std::max(level.compute_gap(d, references_.min_corner[d]),
                                          level.compute_gap(d, references_.max_corner[d]));
            max_sum += static_cast<uint64_t>(gap * gap);
        }
        max_values_[level_index] = max_sum << level.scale;
    }
}

void ScanLevels::set_limits(uint128 threshold, uint128 kth_distance) {
    threshold_ = threshold;
    kth_distance_ = kth_distance;
    first_selective_level_ = 0;
    while (first_selective_level_ + 1 < levels_.size() && max_values_[first_selective_level_] <= threshold)
        ++first_selective_level_;
}

}  // namespace nearsim
