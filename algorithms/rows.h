#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Returns the indices 0, 1, ..., count - 1.
inline std::vector<uint32_t> make_indices(size_t count) {
    std::vector<uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

template <class T, class Rows>
Matrix<T> gather_rows(const Matrix<T>& source, const Rows& rows) {
    Matrix<T> gathered(rows.size(), source.columns);
    for (size_t i = 0; i < rows.size(); ++i) std::ranges::copy(source.row(rows[i]), gathered.row(i).begin());
    return gathered;
}

}  // namespace nearsim
