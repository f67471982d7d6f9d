#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace nearsim {

/// A row-major matrix with one point or sample per row.
template <class T>
struct Matrix {
    size_t columns = 0;
    std::vector<T> values;

    Matrix() = default;
    Matrix(size_t row_count, size_t column_count) : columns(column_count), values(row_count * column_count) {}

    size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
    std::span<T> row(size_t index) { return {values.data() + index * columns, columns}; }
    std::span<const T> row(size_t index) const { return {values.data() + index * columns, columns}; }
    bool operator==(const Matrix&) const = default;
};

}  // namespace nearsim
