#include "nearsim/algorithms/knn/boxes.h"

#include "nearsim/algorithms/knn/plane_layout.h"

namespace nearsim {

void BoundingBoxes::expand_box(size_t box, bool is_first, std::span<const uint32_t> min_corner,
                               std::span<const uint32_t> max_corner, uint32_t index) {
    const auto corners = row(box);
    for (size_t d = 0; d < get_dimension_count(); ++d) {
        corners[d] = is_first ? min_corner[d] : std::min(corners[d], min_corner[d]);
        corners[get_dimension_count() + d] = std::max(corners[get_dimension_count() + d], max_corner[d]);
    }
    corners.back() = is_first ? index : std::min(corners.back(), index);
}

BoundingBoxes BoundingBoxes::from_points(const Matrix<uint32_t>& points, std::span<const uint32_t> indices,
                                         size_t group_size) {
    BoundingBoxes boxes(ceil_div(points.rows(), group_size), points.columns);
    for (size_t i = 0; i < indices.size(); ++i)
        boxes.expand_box(i / group_size, i % group_size == 0, points.row(i), points.row(i), indices[i]);
    return boxes;
}

BoundingBoxes BoundingBoxes::merge_groups(size_t group_size) const {
    BoundingBoxes parents(ceil_div(rows(), group_size), get_dimension_count());
    for (size_t box = 0; box < rows(); ++box)
        parents.expand_box(box / group_size, box % group_size == 0, get_min_corner(box), get_max_corner(box),
                           row(box).back());
    return parents;
}

unsigned BoundingBoxes::count_shared_bits(size_t box, unsigned bits) const {
    uint32_t differing_bits = 0;
    for (size_t d = 0; d < get_dimension_count(); ++d)
        differing_bits |= get_min_corner(box)[d] ^ get_max_corner(box)[d];
    return bits - std::bit_width(differing_bits);
}

std::vector<std::byte> BoundingBoxes::pack(unsigned bits) const {
    std::vector<std::byte> packed;
    for (size_t box = 0; box < rows(); ++box) {
        for (const auto& part :
             {pack_coordinates(row(box).first(columns - 1), bits), pack_coordinates(row(box).last(1), 32)}) {
            packed.append_range(part);
        }
    }
    return packed;
}

void BoundingBoxes::unpack(std::span<const std::byte> packed, unsigned bits) {
    const size_t corner_bytes = (columns - 1) * get_coordinate_bytes(bits);
    for (size_t box = 0; box < rows(); ++box, packed = packed.subspan(corner_bytes + 4)) {
        unpack_coordinates(packed, bits, row(box).first(columns - 1));
        unpack_coordinates(packed.subspan(corner_bytes), 32, row(box).last(1));
    }
}

}  // namespace nearsim
