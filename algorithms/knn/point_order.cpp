#include "nearsim/algorithms/knn/point_order.h"

#include <algorithm>
#include <numeric>

#include "nearsim/algorithms/integers.h"

namespace nearsim {
namespace {

/// The sort key in bits 63:32 and the row index in bits 31:0, so that ties are ordered by row.
using KeyedRow = uint64_t;

std::vector<uint32_t> extract_rows(const std::vector<KeyedRow>& keyed) {
    return {keyed.begin(), keyed.end()};
}

size_t find_widest_dimension(const Matrix<uint32_t>& points, std::span<const KeyedRow> rows) {
    size_t widest = 0;
    uint32_t max_extent = 0;
    for (size_t d = 0; d < points.columns; ++d) {
        uint32_t low = UINT32_MAX;
        uint32_t high = 0;
        for (const KeyedRow row : rows) {
            low = std::min(low, points.row(static_cast<uint32_t>(row))[d]);
            high = std::max(high, points.row(static_cast<uint32_t>(row))[d]);
        }
        if (high - low <= max_extent) continue;
        max_extent = high - low;
        widest = d;
    }
    return widest;
}

void split_kd_node(const Matrix<uint32_t>& points, std::span<KeyedRow> rows, size_t leaf_size) {
    if (rows.size() <= leaf_size) {
        for (KeyedRow& row : rows) row = static_cast<uint32_t>(row);
        return std::sort(rows.begin(), rows.end());
    }
    const size_t dimension = find_widest_dimension(points, rows);
    for (KeyedRow& keyed : rows) {
        const auto row = static_cast<uint32_t>(keyed);
        keyed = KeyedRow{points.row(row)[dimension]} << 32 | row;
    }
    const size_t lower_count = compute_kd_split(rows.size(), leaf_size);
    std::nth_element(rows.begin(), rows.subspan(lower_count).begin(), rows.end());
    split_kd_node(points, rows.first(lower_count), leaf_size);
    split_kd_node(points, rows.subspan(lower_count), leaf_size);
}

}  // namespace

std::vector<uint32_t> compute_morton_order(const Matrix<uint32_t>& points) {
    std::vector<uint32_t> seen_bits(points.columns);
    for (size_t row = 0; row < points.rows(); ++row) {
        for (size_t d = 0; const uint32_t value : points.row(row)) seen_bits[d++] |= value;
    }
    std::vector<std::pair<size_t, unsigned>> planes;
    for (unsigned bit = 32; bit-- > 0;) {
        for (size_t d = 0; d < points.columns && planes.size() < morton_key_bits; ++d) {
            if ((seen_bits[d] >> bit & 1) != 0) planes.emplace_back(d, bit);
        }
    }
    std::vector<KeyedRow> keyed(points.rows());
    for (size_t row = 0; row < keyed.size(); ++row) {
        KeyedRow key = 0;
        for (const auto& [d, bit] : planes) key = key << 1 | (points.row(row)[d] >> bit & 1);
        keyed[row] = key << 32 | row;
    }
    std::sort(keyed.begin(), keyed.end());
    return extract_rows(keyed);
}

size_t compute_kd_split(size_t count, size_t leaf_size) {
    return std::bit_floor(ceil_div(count, leaf_size) - 1) * leaf_size;
}

std::vector<uint32_t> compute_kd_order(const Matrix<uint32_t>& points, size_t leaf_size) {
    std::vector<KeyedRow> rows(points.rows());
    std::iota(rows.begin(), rows.end(), 0);
    split_kd_node(points, rows, leaf_size);
    return extract_rows(rows);
}

}  // namespace nearsim
