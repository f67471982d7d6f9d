#pragma once

#include <memory>

#include "nearsim/algorithms/knn/scan_levels.h"

namespace nearsim {

/// Activity per bit level. Entry m describes level m + 1, which a lane runs if it survived the earlier
/// levels.
struct LevelActivity {
    /// Mask of the batches in one word in which any lane ran the level. The entry after the last level stays
    /// 0.
    std::array<uint64_t, max_bits + 1> batches{};
    std::array<uint64_t, max_bits> lanes{};
};

/// The lanes of a batch whose final value is at most the TopK's k-th distance.
struct CandidateLanes {
    std::vector<uint64_t> masks;  ///< one bit per lane
    std::vector<uint128> values;  ///< indexed by lane; valid only where the mask bit is set

    void clear(size_t lanes) {
        masks.assign(ceil_div(lanes, 64), 0);
        values.resize(lanes);
    }
    /// Calls `visit(lane, value)` in lane order.
    template <class Visit>
    void for_each(Visit visit) const {
        for (size_t word = 0; word < masks.size(); ++word) {
            for_each_bit(masks[word], [&](unsigned bit) { visit(64 * word + bit, values[64 * word + bit]); });
        }
    }
};

/// Computes the result and activity of a bit-serial array for one query, without cycle-by-cycle simulation.
/// LowDimensionalScan and HighDimensionalScan are the two implementations.
class Scan {
public:
    /// Returns `scan_count` scans, one per array column, which share the data derived from `references`.
    static std::vector<std::unique_ptr<Scan>> make_scans(const DecodedBatches& references, Bound bound,
                                                         size_t scan_count);
    virtual ~Scan() = default;

    virtual void set_query(std::span<const uint32_t> query) = 0;
    /// Must be called after each set_query(). A lane stops when its value exceeds `threshold`, and is a
    /// candidate if its final value is at most `kth_distance`. Requires threshold <= kth_distance.
    virtual void set_limits(uint128 threshold, uint128 kth_distance) = 0;

    /// Returns the first batch in [from, end) that has a candidate lane, or `end`.
    virtual size_t find_next_candidate_batch(size_t from, size_t end) = 0;
    /// The result is valid until the next call of any method.
    virtual const CandidateLanes& get_candidates(size_t batch) = 0;
    /// Adds the activity of batches [first, end), which must lie in one word, to `activity`.
    virtual void count_activity(size_t first, size_t end, LevelActivity& activity) = 0;
    /// Sets `active_lane_masks[m * words + w]` to the lanes of `batch` that run level m + 1, 64 lanes per
    /// word. Returns the number of levels that any lane runs, and zeroes the masks of the next level. The
    /// span must hold max_bits + 1 levels.
    virtual unsigned trace_batch(size_t batch, std::span<uint64_t> active_lane_masks) = 0;

    /// Returns the first level (1-based, up to `known_levels`) at which the value of `point` exceeds the k-th
    /// distance, or known_levels + 1 if there is none.
    unsigned find_rejection_level(std::span<const uint32_t> point, unsigned known_levels) const;
    const ScanLevels& get_levels() const { return levels_; }

protected:
    Scan(const DecodedBatches& references, Bound bound) : levels_(references, bound) {}

    ScanLevels levels_;
    CandidateLanes candidates_;
};

}  // namespace nearsim
