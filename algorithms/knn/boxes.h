#pragma once

#include "nearsim/algorithms/knn/neighbors.h"
#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Bounding boxes of groups of points. Each row is one box: minimum corner, maximum corner, minimum point
/// index.
struct BoundingBoxes : Matrix<uint32_t> {
    BoundingBoxes() = default;
    BoundingBoxes(size_t box_count, size_t dimensions) : Matrix(box_count, 2 * dimensions + 1) {}

    /// Returns one box per `group_size` consecutive points. `indices` holds the index of each point.
    static BoundingBoxes from_points(const Matrix<uint32_t>& points, std::span<const uint32_t> indices,
                                     size_t group_size);
    /// Returns one parent box per `group_size` consecutive boxes.
    BoundingBoxes merge_groups(size_t group_size) const;

    size_t get_dimension_count() const { return columns / 2; }
    std::span<const uint32_t> get_min_corner(size_t box) const {
        return row(box).first(get_dimension_count());
    }
    std::span<const uint32_t> get_max_corner(size_t box) const {
        return row(box).subspan(get_dimension_count(), get_dimension_count());
    }
    /// Returns how many most significant bits (of `bits`) all points of `box` share in every dimension.
    unsigned count_shared_bits(size_t box, unsigned bits) const;

    /// Returns a lower bound, in (distance, index) order, on the entry of any point in `box` for `query`.
    Neighbor compute_lower_bound(size_t box, std::span<const uint32_t> query) const {
        const uint32_t* corners = &values[box * columns];
        uint128 sum = 0;
        for (size_t d = 0; d < query.size(); ++d) {
            const uint64_t gap =
                std::max(query[d], corners[d]) - std::min(query[d], corners[query.size() + d]);
            sum += static_cast<uint64_t>(gap * gap);
        }
        return {sum, corners[columns - 1], true};
    }

    /// Memory format of a box: the corners as in pack_coordinates(), followed by a 4-byte index.
    std::vector<std::byte> pack(unsigned bits) const;
    void unpack(std::span<const std::byte> packed, unsigned bits);

private:
    void expand_box(size_t box, bool is_first, std::span<const uint32_t> min_corner,
                    std::span<const uint32_t> max_corner, uint32_t index);
};

}  // namespace nearsim
