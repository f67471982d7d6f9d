#include "nearsim/algorithms/knn/low_dimensional_scan.h"

#include <algorithm>

namespace nearsim {

LowDimensionalScan::LowDimensionalScan(const DecodedBatches& references,
                                       std::shared_ptr<const SlicedLanes> sliced, Bound bound)
    : Scan(references, bound), sliced_(std::move(sliced)), coarse_(references.bits) {}

void LowDimensionalScan::set_query(std::span<const uint32_t> query) {
    levels_.set_query(query);
    for (unsigned level_index = 0; level_index + 1 < levels_.size(); ++level_index) {
        const unsigned unknown_bits = levels_.size() - 1 - level_index;
        CoarseLevel& level = coarse_[level_index];
        CoarseLevel::Dimensions min_squared_gaps{};
        for (size_t d = 0; d < query.size(); ++d) {
            const uint64_t cell = query[d] >> unknown_bits;
            level.bit[d] = -(cell & 1);

            level.parity[d] = -((cell ^ cell >> 1) & 1);
            if (levels_.get_bound() == Bound::truncated) continue;
            const uint64_t gap_below = (query[d] & make_low_mask(unknown_bits)) + 1;
            const uint64_t gap_above = (uint64_t{1} << unknown_bits) + 1 - gap_below;
            level.values[d] = (cell & 1) != 0 ? gap_below * gap_below : gap_above * gap_above;
            min_squared_gaps[d] = std::min(gap_below, gap_above) * std::min(gap_below, gap_above);
        }
        const auto [a, b, c] = min_squared_gaps;
        std::ranges::copy(std::array{a + b, a + c, b + c, a + b + c}, &level.values[low_dimension_count]);
    }
}

unsigned LowDimensionalScan::count_levels_coarser_than(uint128 limit) const {
    if (limit >> 62 != 0) return 0;
    // With the interval bound, the limit must be below half a cell, so that only the nearer adjacent cell can
    // be within it.
    const unsigned margin = levels_.get_bound() == Bound::interval ? 1 : 0;
    const unsigned cell_bits = ceil_div(std::bit_width(static_cast<uint64_t>(limit)), 2) + margin;
    return levels_.size() - std::clamp(cell_bits, 1U, levels_.size());
}

void LowDimensionalScan::set_limits(uint128 threshold, uint128 kth_distance) {
    levels_.set_limits(threshold, kth_distance);
    levels_without_candidates_ = coarse_level_count_ = count_levels_coarser_than(threshold);
    found_batch_ = cached_batch_ = SIZE_MAX;
    traced_end_ = 0;
    if (levels_.get_bound() == Bound::interval) {
        for (CoarseLevel& level : std::span(coarse_).first(coarse_level_count_)) {
            for (size_t i = 0; i < level.values.size(); ++i)
                level.exceeds_threshold[i] = -uint64_t{level.values[i] > static_cast<uint64_t>(threshold)};
        }
    }
    if (threshold == kth_distance) return;
    levels_without_candidates_ = count_levels_coarser_than(kth_distance);
    const auto is_speculated = [&](uint64_t value) { return threshold < value && value <= kth_distance; };
    for (unsigned level_index = levels_.get_first_selective_level(); level_index < levels_without_candidates_;
         ++level_index) {
        if (std::ranges::any_of(coarse_[level_index].values, is_speculated))
            levels_without_candidates_ = level_index;
    }
}

}  // namespace nearsim
