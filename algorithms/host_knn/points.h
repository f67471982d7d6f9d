#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <variant>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Points in the element type of their source file.
using Points = std::variant<Matrix<double>, Matrix<float>, Matrix<uint8_t>>;

inline size_t get_row_count(const Points& points) {
    return std::visit([](const auto& matrix) { return matrix.rows(); }, points);
}
inline size_t get_column_count(const Points& points) {
    return std::visit([](const auto& matrix) { return matrix.columns; }, points);
}

/// A reference index and its squared distance from a query. The default value is an empty slot and sorts
/// last.
struct Match {
    double distance = std::numeric_limits<double>::infinity();
    uint64_t index = UINT64_MAX;

    auto operator<=>(const Match&) const = default;
};

/// The distance that defines the host engine's results: accumulated in doubles, in dimension order.
template <class A, class B>
double compute_squared_distance(std::span<const A> a, std::span<const B> b) {
    double sum = 0;
    for (size_t d = 0; d < a.size(); ++d) {
        const double gap = static_cast<double>(a[d]) - static_cast<double>(b[d]);
        sum += gap * gap;
    }
    return sum;
}

}  // namespace nearsim
