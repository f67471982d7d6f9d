#pragma once

#include "nearsim/algorithms/knn/scan.h"
#include "nearsim/algorithms/knn/sliced_lanes.h"

namespace nearsim {

/// Evaluates up to 64 batches level by level, for points with at most `low_dimension_count` dimensions.
///
/// At a *coarse* level the threshold is smaller than a cell, so a lane stays active only in the query's cell
/// or an adjacent one, and a few logic operations on bit planes evaluate hundreds of lanes. Later levels test
/// the bounding boxes of the remaining batches, and then the lanes of the batches that the box test leaves
/// unresolved.
class LowDimensionalScan : public Scan {
public:
    /// The query's constants for one coarse level. Each mask is all ones or all zeros.
    struct CoarseLevel {
        using Dimensions = std::array<uint64_t, low_dimension_count>;
        Dimensions bit;
        Dimensions parity;  ///< XOR of the query's last two known bits
        /// Entries 0-2: the lower bound of a lane that leaves the query's cell at this level in that
        /// dimension. Entries 3-6: the lower bound of a lane just outside the cell in dimensions {0,1},
        /// {0,2}, {1,2} and {0,1,2}. All entries are 0 for the truncated bound.
        std::array<uint64_t, 7> values;
        std::array<uint64_t, 7> exceeds_threshold;  ///< mask per entry of `values`
    };

    LowDimensionalScan(const DecodedBatches& references, std::shared_ptr<const SlicedLanes> sliced,
                       Bound bound);

    void set_query(std::span<const uint32_t> query) override;
    void set_limits(uint128 threshold, uint128 kth_distance) override;
    size_t find_next_candidate_batch(size_t from, size_t end) override;
    const CandidateLanes& get_candidates(size_t batch) override;
    void count_activity(size_t first, size_t end, LevelActivity& activity) override;
    unsigned trace_batch(size_t batch, std::span<uint64_t> active_lane_masks) override;

    // Accessors for the SIMD kernels.
    const SlicedLanes& get_sliced_lanes() const { return *sliced_; }
    const CoarseLevel& get_coarse_level(unsigned m) const { return coarse_[m]; }
    unsigned get_coarse_level_count() const { return coarse_level_count_; }
    /// Returns the number of leading coarse levels that produce no candidate.
    unsigned get_levels_without_candidates() const { return levels_without_candidates_; }
    /// Returns the first level at which a lane can stop and still be a candidate.
    unsigned get_first_candidate_level() const {
        return levels_.is_speculating()
                   ? std::max(levels_.get_first_selective_level(), levels_without_candidates_)
                   : levels_.size() - 1;
    }

private:
    unsigned count_levels_coarser_than(uint128 limit) const;

    std::shared_ptr<const SlicedLanes> sliced_;
    std::vector<CoarseLevel> coarse_;
    size_t found_batch_ = SIZE_MAX;       ///< last result of find_next_candidate_batch()
    size_t cached_batch_ = SIZE_MAX;      ///< batch whose lanes are in `candidates_`
    std::vector<uint64_t> coarse_lanes_;  ///< survivors in batches [traced_first_, traced_end_)
    size_t traced_first_ = 0;
    size_t traced_end_ = 0;
    unsigned coarse_level_count_ = 0;
    unsigned levels_without_candidates_ = 0;
};

}  // namespace nearsim
