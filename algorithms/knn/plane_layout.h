#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "nearsim/algorithms/integers.h"
#include "nearsim/algorithms/knn/bit_planes.h"
#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Memory layout of the references: [batch][level][dimension], most significant level first. A level has one
/// plane for each dimension that is wide enough. Lane i is bit i % 8 of byte i / 8 of a plane.
class PlaneLayout {
public:
    PlaneLayout() = default;
    /// Dimension d stores only its lowest `widths[d]` planes.
    PlaneLayout(unsigned lanes, unsigned bits, std::vector<uint8_t> widths);

    unsigned get_lane_count() const { return lanes_; }
    unsigned get_bits() const { return bits_; }
    size_t get_dimension_count() const { return widths_.size(); }
    unsigned get_width(size_t dimension) const { return widths_[dimension]; }
    uint64_t get_plane_bytes() const { return ceil_div(lanes_, 8); }
    /// Returns the number of planes in a batch's first `levels` levels. Each plane takes one cycle.
    uint64_t count_planes(unsigned levels) const { return cumulative_planes_[levels]; }
    uint64_t count_bytes(unsigned levels) const { return cumulative_planes_[levels] * get_plane_bytes(); }
    uint64_t get_batch_bytes() const { return count_bytes(bits_); }
    uint64_t count_batches(uint64_t points) const { return ceil_div(points, lanes_); }

    std::vector<std::byte> encode(const Matrix<uint32_t>& points) const;
    /// Writes one batch's coordinates as `coordinates[d * lanes + lane]`.
    void decode(const std::byte* batch, std::span<uint32_t> coordinates) const;

private:
    template <class Visit>
    void for_each_word(Visit visit) const;

    unsigned lanes_ = 1;
    unsigned bits_ = 0;
    std::vector<uint8_t> widths_;
    std::array<uint64_t, max_bits + 1> cumulative_planes_{};
};

/// Packed points are stored row-major, with 1, 2 or 4 little-endian bytes per coordinate.
constexpr size_t get_coordinate_bytes(unsigned bits) { return std::bit_ceil(ceil_div(bits, 8)); }
std::vector<std::byte> pack_coordinates(std::span<const uint32_t> coordinates, unsigned bits);
/// Truncates each coordinate to `bits` bits, as a datapath of that width does.
void unpack_coordinates(std::span<const std::byte> packed, unsigned bits, std::span<uint32_t> coordinates);

}  // namespace nearsim
