#pragma once

#include "nearsim/algorithms/knn/decoded_batches.h"

namespace nearsim {

enum class Bound { truncated, interval };

/// The lower-bound test of each bit level, for one query, threshold and k-th distance.
///
/// A lane's value (its lower bound on the distance) never decreases from level to level, so the lane runs
/// level m + 1 if and only if its value at level m is within the threshold. Each level is therefore an
/// independent test.
class ScanLevels {
public:
    /// For both bounds, value = (sum over d of gap(d)^2) << scale. gap(d) is the distance from the
    /// reference's cell, `(r >> shift) & known_bits_mask`, to a window [low, high] that depends only on the
    /// query. There are at least `low_dimension_count` windows; those of unused dimensions are [0, 0].
    struct Level {
        unsigned shift = 0;
        uint32_t known_bits_mask = 0;
        unsigned scale = 0;
        const uint32_t* low = nullptr;
        const uint32_t* high = nullptr;

        uint32_t compute_gap(size_t dimension, uint32_t coordinate) const {
            const uint32_t cell = coordinate >> shift & known_bits_mask;
            // Branch-free: at most one of the two terms differs from `cell`.
            return std::max(cell, low[dimension]) - std::min(cell, high[dimension]);
        }
        template <class T>
        uint128 compute_value(std::span<const T> point) const {
            std::conditional_t<sizeof(T) == 2, uint64_t, uint128> sum = 0;
            for (size_t d = 0; d < point.size(); ++d) {
                const uint32_t difference = compute_gap(d, point[d]);
                sum += uint64_t{difference} * difference;
            }
            return uint128{sum} << scale;
        }
    };

    ScanLevels(const DecodedBatches& references, Bound bound);
    ScanLevels(ScanLevels&&) = default;

    void set_query(std::span<const uint32_t> query);
    void set_limits(uint128 threshold, uint128 kth_distance);

    const Level& operator[](size_t m) const { return levels_[m]; }
    unsigned size() const { return references_.bits; }
    const DecodedBatches& get_references() const { return references_; }
    Bound get_bound() const { return bound_; }
    const uint128& get_threshold() const { return threshold_; }
    const uint128& get_kth_distance() const { return kth_distance_; }
    bool is_speculating() const { return threshold_ < kth_distance_; }
    /// Returns the first level (0-based) that can stop a lane.
    unsigned get_first_selective_level() const { return first_selective_level_; }

private:
    const DecodedBatches& references_;
    Bound bound_;
    size_t window_count_;
    std::vector<uint32_t> windows_;
    std::vector<Level> levels_;
    std::vector<uint128> max_values_;  ///< per level: the value at the farthest corner of the references' box
    uint128 threshold_ = 0;
    uint128 kth_distance_ = 0;
    unsigned first_selective_level_ = 0;
};

}  // namespace nearsim
