#pragma once

// Dense matrix and vector products. The summation order is fixed, so results do not depend on the SIMD width.

#include <cstdint>

#include "nearsim/algorithms/matrix.h"

namespace nearsim::dense {

/// The `width` of multiply_add() must be a multiple of this value.
constexpr size_t column_alignment = 16;
/// Number of partial sums in a floating-point dot product. Term d is added to sum d % 64, and the sums are
/// reduced by repeated halving.
constexpr size_t partial_sum_count = 64;

/// A non-owning strided view of a matrix or its transpose.
struct MatrixView {
    const float* values;
    size_t rows, columns;
    size_t row_stride, column_stride;

    MatrixView get_transpose() const { return {values, columns, rows, column_stride, row_stride}; }
};

/// result += left * right, where `right` and `result` have `width` columns. Terms are added in the order of
/// the rows of `right`.
void multiply_add(const MatrixView& left, const float* right, size_t width, float* result);

/// Computes the dot product of `query` with each row.
void dot_rows(const Matrix<float>& rows, std::span<const float> query, std::span<float> result);
void dot_rows(const Matrix<int8_t>& rows, std::span<const int8_t> query, std::span<int32_t> result);
float dot(std::span<const float> first, std::span<const float> second);

/// Converts `source` to float and writes it to the start of `destination`.
void convert_to_float(std::span<const int16_t> source, std::span<float> destination);

/// destination += factor * source.
void add_scaled(std::span<float> destination, float factor, std::span<const float> source);
void add_scaled(std::span<double> destination, double factor, std::span<const double> source);

}  // namespace nearsim::dense
