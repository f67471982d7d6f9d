#pragma once

#include "nearsim/algorithms/knn/packed_lanes.h"
#include "nearsim/algorithms/knn/scan.h"

namespace nearsim {

/// Evaluates the lower bound per bit level on quantised coordinates (codes), a few batches at a time. Lanes
/// within the quantisation error of a limit are recomputed exactly. Finding the next candidate costs as much
/// as counting activity, so the counts are cached.
class HighDimensionalScan : public Scan {
public:
    HighDimensionalScan(const DecodedBatches& references, std::shared_ptr<const PackedLanes> packed,
                        Bound bound);

    void set_query(std::span<const uint32_t> query) override;
    void set_limits(uint128 threshold, uint128 kth_distance) override;
    size_t find_next_candidate_batch(size_t from, size_t end) override;
    const CandidateLanes& get_candidates(size_t batch) override;
    void count_activity(size_t first, size_t end, LevelActivity& activity) override;
    unsigned trace_batch(size_t batch, std::span<uint64_t> active_lane_masks) override;

    // Types and accessors for the SIMD kernels.
    struct WordCounts {
        /// Per level, the mask of batches with a lane that stops at that level or later.
        std::array<uint64_t, max_bits> reached;
        /// The number of lanes that stop, indexed by [level][batch].
        std::array<std::array<uint32_t, batches_per_word>, max_bits> stops;
    };
    /// Lanes whose outcome at `level` cannot be decided from the codes.
    struct UnresolvedLanes {
        size_t batch;
        size_t lane_word;
        unsigned level;
        uint64_t lanes;
    };
    /// The kernel's output: records the level at which each lane stops.
    struct StopRecorder {
        WordCounts& counts;
        uint64_t* stopped;  ///< [level][lane word] for one batch, or null
        size_t lane_words;

        void record_stops(size_t batch, size_t lane_word, unsigned m, uint64_t lanes) const {
            counts.stops[m][batch % batches_per_word] += std::popcount(lanes);

            if (stopped != nullptr) stopped[m * lane_words + lane_word] |= lanes;
        }
    };
    const PackedLanes& get_packed_lanes() const { return *packed_; }
    const PackedQuery& get_packed_query() const { return query_; }

private:
    /// Counts batches [first, end) of one word, up to the first batch with a candidate. Returns that batch or
    /// `end`.
    size_t scan_batches(size_t first, size_t end, WordCounts& counts, uint64_t* stopped = nullptr);
    /// Records the lanes of batches [first, end) that stop according to the codes, and appends the other
    /// lanes to `unresolved_`.
    void evaluate_bounds(size_t first, size_t end, const StopRecorder& recorder);
    uint128 compute_value(size_t point, unsigned m) const;
    /// Evaluates a lane exactly from level m on, marks it if it is a candidate, and returns its stop level.
    unsigned resolve_lane(size_t batch, size_t lane, unsigned m);

    std::shared_ptr<const PackedLanes> packed_;
    PackedQuery query_;
    std::vector<WordCounts> cached_counts_;  ///< starts at the word of `cached_first_`
    size_t cached_first_ = 0;
    size_t cached_end_ = 0;
    WordCounts scratch_counts_{};
    std::vector<UnresolvedLanes> unresolved_;
    size_t stride_ = 1;                  ///< batches per kernel call; work past a candidate is discarded
    size_t candidate_batch_ = SIZE_MAX;  ///< batch whose lanes are in `candidates_`
};

}  // namespace nearsim
