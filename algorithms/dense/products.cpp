#include "nearsim/algorithms/dense/products.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/dense/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearsim::dense::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, column_alignment> tag;

/// Accumulates `height` rows of the result in registers. Fused multiply-add is not used, because some targets
/// lack it and results must be equal on all.
template <size_t height>
HWY_INLINE void multiply_rows(const MatrixView& left, size_t row, const float* right, size_t width,
                              float* result) {
    for (size_t column = 0; column < width; column += hn::Lanes(tag)) {
        hn::Vec<decltype(tag)> sums[height];
        for (size_t i = 0; i < height; ++i) sums[i] = hn::LoadU(tag, result + (row + i) * width + column);
        const float* factors = left.values + row * left.row_stride;
        for (size_t term = 0; term < left.columns; ++term, factors += left.column_stride) {
            const auto terms = hn::LoadU(tag, right + term * width + column);
            for (size_t i = 0; i < height; ++i)
                sums[i] = hn::Add(sums[i], hn::Mul(terms, hn::Set(tag, factors[i * left.row_stride])));
        }
        for (size_t i = 0; i < height; ++i) hn::StoreU(sums[i], tag, result + (row + i) * width + column);
    }
}

void multiply_add_kernel(const MatrixView& left, const float* right, size_t width, float* result) {
    size_t row = 0;
    for (; row + 8 <= left.rows; row += 8) multiply_rows<8>(left, row, right, width, result);
    for (; row < left.rows; ++row) multiply_rows<1>(left, row, right, width, result);
}

template <class Tag>
HWY_INLINE float reduce_sum(Tag /*lanes*/, hn::Vec<Tag> sums) {
    if constexpr (hn::MaxLanes(Tag{}) == 1) {
        return hn::GetLane(sums);
    } else {
        // The scalar target has no UpperHalf, so the call relies on argument-dependent lookup.
        const hn::Half<Tag> half;
        return reduce_sum(half, hn::Add(hn::LowerHalf(half, sums), UpperHalf(half, sums)));
    }
}

void dot_floats(const float* rows, size_t row_count, const float* query, size_t size, float* result) {
    constexpr size_t lanes = hn::MaxLanes(tag), vector_count = partial_sum_count / lanes;
    const size_t aligned_size = size / partial_sum_count * partial_sum_count;
    for (size_t row = 0; row < row_count; ++row, rows += size) {
        hn::Vec<decltype(tag)> sums[vector_count];
        for (auto& sum : sums) sum = hn::Zero(tag);
        const auto accumulate_products = [&](const float* first, const float* second) HWY_ATTR {
            for (size_t i = 0; i < vector_count; ++i)
                sums[i] = hn::Add(
                    sums[i], hn::Mul(hn::LoadU(tag, first + i * lanes), hn::LoadU(tag, second + i * lanes)));
        };
        for (size_t first = 0; first < aligned_size; first += partial_sum_count)
            accumulate_products(rows + first, query + first);
        if (aligned_size < size) {
            float tail[2][partial_sum_count] = {};
            std::copy(rows + aligned_size, rows + size, tail[0]);
            std::copy(query + aligned_size, query + size, tail[1]);
            accumulate_products(tail[0], tail[1]);
        }
        for (size_t half = vector_count / 2; half > 0; half /= 2) {
            for (size_t i = 0; i < half; ++i) sums[i] = hn::Add(sums[i], sums[i + half]);
        }
        result[row] = reduce_sum(tag, sums[0]);
    }
}

// The compiler vectorises the loops below for each target.

void dot_bytes(const int8_t* HWY_RESTRICT rows, size_t row_count, const int8_t* HWY_RESTRICT query,
               size_t size, int32_t* HWY_RESTRICT result) {
    for (size_t row = 0; row < row_count; ++row, rows += size) {
        int32_t sum = 0;
        for (size_t i = 0; i < size; ++i) sum += rows[i] * query[i];
        result[row] = sum;
    }
}

void convert_to_float_kernel(const int16_t* HWY_RESTRICT source, size_t size,
                             float* HWY_RESTRICT destination) {
    for (size_t i = 0; i < size; ++i) destination[i] = source[i];
}

void add_floats(float* HWY_RESTRICT destination, float factor, const float* HWY_RESTRICT source,
                size_t size) {
    for (size_t i = 0; i < size; ++i) destination[i] += factor * source[i];
}

void add_doubles(double* HWY_RESTRICT destination, double factor, const double* HWY_RESTRICT source,
                 size_t size) {
    for (size_t i = 0; i < size; ++i) destination[i] += factor * source[i];
}

}  // namespace nearsim::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim::dense {

HWY_EXPORT(multiply_add_kernel);
HWY_EXPORT(dot_floats);
HWY_EXPORT(dot_bytes);
HWY_EXPORT(convert_to_float_kernel);
HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);

void multiply_add(const MatrixView& left, const float* right, size_t width, float* result) {
    HWY_DYNAMIC_DISPATCH(multiply_add_kernel)(left, right, width, result);
}

void dot_rows(const Matrix<float>& rows, std::span<const float> query, std::span<float> result) {
    HWY_DYNAMIC_DISPATCH(dot_floats)
    (rows.values.data(), rows.rows(), query.data(), rows.columns, result.data());
}

void dot_rows(const Matrix<int8_t>& rows, std::span<const int8_t> query, std::span<int32_t> result) {
    HWY_DYNAMIC_DISPATCH(dot_bytes)
    (rows.values.data(), rows.rows(), query.data(), rows.columns, result.data());
}

float dot(std::span<const float> first, std::span<const float> second) {
    float result = 0;
    HWY_DYNAMIC_DISPATCH(dot_floats)(first.data(), 1, second.data(), first.size(), &result);
    return result;
}

void convert_to_float(std::span<const int16_t> source, std::span<float> destination) {
    HWY_DYNAMIC_DISPATCH(convert_to_float_kernel)(source.data(), source.size(), destination.data());
}

void add_scaled(std::span<float> destination, float factor, std::span<const float> source) {
    HWY_DYNAMIC_DISPATCH(add_floats)(destination.data(), factor, source.data(), destination.size());
}

void add_scaled(std::span<double> destination, double factor, std::span<const double> source) {
    HWY_DYNAMIC_DISPATCH(add_doubles)(destination.data(), factor, source.data(), destination.size());
}

}  // namespace nearsim::dense
#endif
