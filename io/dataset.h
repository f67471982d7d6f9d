#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

inline constexpr size_t max_dimensions = 16'384;
inline constexpr size_t max_points = (size_t{1} << 31) - 1;

/// Points or samples, read or generated. Every feature is finite.
struct Dataset {
    /// uint8 and float features keep the element type of the file.
    std::variant<Matrix<double>, Matrix<float>, Matrix<uint8_t>> features;
    std::vector<uint32_t> source_indices;  ///< Source index of each row; empty if no point was dropped.
    /// First source row of the partition; `source_indices` are relative to it.
    size_t first_row = 0;
    size_t file_row_count = 0;        ///< Rows in the whole file, regardless of limit and partition.
    size_t dropped_count = 0;         ///< Point-cloud points dropped for NaN or Inf.
    std::vector<std::string> labels;  ///< Label text as in the file. Filled for Labels::text.
    std::vector<double> targets;      ///< Filled for Labels::numbers.
    /// Shape of one sample: {28, 28} for an image, otherwise {get_column_count()}.
    std::vector<size_t> shape;

    std::vector<std::string> feature_names;  ///< Feature names, if the table has a header.

    size_t get_row_count() const {
        return std::visit([](const auto& matrix) { return matrix.rows(); }, features);
    }
    size_t get_column_count() const {
        return std::visit([](const auto& matrix) { return matrix.columns; }, features);
    }
    size_t get_source_index(size_t row) const {
        return first_row + (source_indices.empty() ? row : source_indices[row]);
    }

    /// Returns a copy of the features converted to T.
    template <class T>
    Matrix<T> copy_as() const {
        Matrix<T> copy;
        copy.columns = get_column_count();
        std::visit(
            [&](const auto& matrix) { copy.values.assign(matrix.values.begin(), matrix.values.end()); },
            features);
        return copy;
    }
    Matrix<double> to_doubles() const { return copy_as<double>(); }

    /// Moves the features out, converting them only if their element type is not T. The data set then has
    /// zero rows; its other members are unchanged.
    template <class T>
    Matrix<T> take() {
        auto* stored = std::get_if<Matrix<T>>(&features);
        Matrix<T> result = stored != nullptr ? std::move(*stored) : copy_as<T>();
        features = Matrix<T>(0, result.columns);
        return result;
    }

    /// Keeps the labels and targets of `count` rows from `first` on.
    void slice_labels(size_t first, size_t count) {
        const auto slice = [&](auto& values) {
            if (!values.empty()) values = {values.begin() + first, values.begin() + first + count};
        };
        slice(labels);
        slice(targets);
    }

    /// Returns the features if their element type is uint8_t, otherwise null.
    const Matrix<uint8_t>* get_byte_matrix() const { return std::get_if<Matrix<uint8_t>>(&features); }
};

}  // namespace nearsim
