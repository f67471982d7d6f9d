#pragma once

#include "nearsim/algorithms/knn/plane_layout.h"

namespace nearsim {

/// Batches are processed in groups of 64, called words, with one mask bit per batch.
inline constexpr size_t batches_per_word = 64;
/// The maximum dimension count at which bounding boxes and cell adjacency prune effectively.
inline constexpr size_t low_dimension_count = 3;

/// Returns the mask of batches [first, end), which must lie in one word.
constexpr uint64_t make_batch_mask(size_t first, size_t end) {
    return make_low_mask(end - first) << first % batches_per_word;
}

/// Reference coordinates decoded from bit planes.
struct DecodedBatches {
    DecodedBatches() = default;
    DecodedBatches(const PlaneLayout& layout, std::span<const std::byte> planes, size_t point_count);

    bool is_16_bit() const { return bits <= 16; }
    /// Calls `visit` with `coordinates16` or `coordinates32`, whichever is populated.
    template <class Visit>
    auto visit_coordinates(Visit visit) const {
        return is_16_bit() ? visit(coordinates16) : visit(coordinates32);
    }
    uint32_t get_coordinate(size_t batch, size_t dimension, size_t lane) const {
        const size_t index = (batch * lanes + lane) * dimensions + dimension;
        return is_16_bit() ? coordinates16[index] : coordinates32[index];
    }
    size_t get_lane_word_count() const { return ceil_div(lanes, 64); }
    size_t count_occupied_lanes(size_t batch) const {
        return batch + 1 < batch_count ? lanes : total_points - batch * lanes;
    }
    /// Returns the number of occupied lanes in the batches of `word` that `mask` selects.
    uint64_t count_occupied_lanes(size_t word, uint64_t mask) const {
        const bool has_last_batch = word == (batch_count - 1) / batches_per_word &&
                                    (mask >> (batch_count - 1) % batches_per_word & 1) != 0;
        return std::popcount(mask) * lanes - (has_last_batch ? batch_count * lanes - total_points : 0);
    }
    /// Returns the mask of occupied lanes, starting at lane 64 * lane_word.
    uint64_t get_occupied_mask(size_t batch, size_t lane_word) const {
        return make_low_mask(count_occupied_lanes(batch) -
                             std::min(count_occupied_lanes(batch), 64 * lane_word));
    }

    size_t total_points = 0;
    size_t batch_count = 0;
    size_t lanes = 0;
    size_t dimensions = 0;
    unsigned bits = 0;
    std::vector<uint16_t> coordinates16;  ///< [point][dimension]
    std::vector<uint32_t> coordinates32;
    std::vector<uint32_t> min_corner, max_corner;  ///< bounding box of all points
};

}  // namespace nearsim
