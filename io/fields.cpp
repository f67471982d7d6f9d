#include "nearsim/io/fields.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "nearsim/io/columns.h"

namespace nearsim {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Float16 {
    uint16_t bits;

    explicit operator double() const {
        const int exponent = (bits >> 10) & 31;
        const int fraction = bits & 1023;
        double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
        if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
        return (bits >> 15) != 0 ? -size : size;
    }
};

template <class Stored>
double load_stored_value(const char* bytes, bool big_endian) {
    std::array<char, sizeof(Stored)> raw;
    std::memcpy(raw.data(), bytes, raw.size());
    if (big_endian) std::reverse(raw.begin(), raw.end());
    return static_cast<double>(std::bit_cast<Stored>(raw));
}

/// Calls `visitor` with a value of the C++ type that matches `type`.
template <class Visitor>
auto visit_stored_type(ScalarType type, Visitor visitor) {
    if (type.kind == 'f')
        return type.size == 2 ? visitor(Float16{}) : type.size == 4 ? visitor(float{}) : visitor(double{});
    const bool is_signed = type.kind == 'i';
    if (type.size == 1) return is_signed ? visitor(int8_t{}) : visitor(uint8_t{});
    if (type.size == 2) return is_signed ? visitor(int16_t{}) : visitor(uint16_t{});
    if (type.size == 4) return is_signed ? visitor(int32_t{}) : visitor(uint32_t{});
    return is_signed ? visitor(int64_t{}) : visitor(uint64_t{});
}

template <class T>
Matrix<T> extract_matrix(const char* bytes, size_t rows, const std::vector<RecordField>& fields) {
    Matrix<T> matrix(rows, fields.size());
    const RecordField& first = fields[0];
    const ScalarType native{std::is_floating_point_v<T> ? 'f' : 'u', sizeof(T),
                            sizeof(T) == 1 && first.type.big_endian};
    bool copyable = true;
    for (size_t i = 0; i < fields.size(); ++i) {
        copyable &= fields[i].type == native && fields[i].stride == first.stride &&
                    fields[i].offset == first.offset + i * sizeof(T);
    }
    if (copyable) {
        for (size_t row = 0; row < rows; ++row) {
            std::memcpy(matrix.row(row).data(), bytes + first.offset + row * first.stride,
                        fields.size() * sizeof(T));
        }
        return matrix;
    }
    constexpr size_t block_rows = 64;  // Rows per cache block of the column-wise copy.
    for (size_t start = 0; start < rows; start += block_rows) {
        for (size_t column = 0; column < fields.size(); ++column) {
            const RecordField field = fields[column];
            visit_stored_type(field.type, [&]<class Stored>(Stored) {
                for (size_t row = start; row < std::min(start + block_rows, rows); ++row) {
                    const char* value_bytes = bytes + field.offset + row * field.stride;
                    matrix.row(row)[column] =
                        static_cast<T>(load_stored_value<Stored>(value_bytes, field.type.big_endian));
                }
            });
        }
    }
    return matrix;
}

void extract_features(const char* bytes, size_t rows, const std::vector<RecordField>& fields,
                      Dataset& dataset) {
    const auto all_fields_fit = [&](char kind, size_t size) {
        return std::all_of(fields.begin(), fields.end(), [&](const RecordField& field) {
            return field.type.kind == kind && field.type.size <= size;
        });
    };
    if (all_fields_fit('u', 1)) {
        dataset.features = extract_matrix<uint8_t>(bytes, rows, fields);
    } else if (all_fields_fit('f', 4)) {
        dataset.features = extract_matrix<float>(bytes, rows, fields);
    } else {
        dataset.features = extract_matrix<double>(bytes, rows, fields);
    }
}

void extract_labels(const ReaderInput& source, const char* bytes, size_t rows, const RecordField& field,
                    const ColumnSelection& columns, Dataset& dataset) {
    for (size_t row = dataset.first_row; row < dataset.first_row + rows; ++row) {
        const double value = field.type.load_value(bytes + field.offset + row * field.stride);
        if (!std::isfinite(value) && !source.is_point_cloud()) {
            source.fail("{}: the label is {}", columns.format_location(row + 1, *columns.label), value);
        }
        if (source.options.labels == Labels::numbers) {
            dataset.targets.push_back(value);
        } else if (field.type.kind == 'f' && field.type.size <= 4) {
            dataset.labels.push_back(fmt::format("{}", static_cast<float>(value)));
        } else {
            dataset.labels.push_back(fmt::format("{}", value));
        }
    }
}

template <class T>
void check_finite(const ReaderInput& source, const Matrix<T>& matrix, const ColumnSelection& columns,
                  size_t first_row) {
    const auto& values = matrix.values;
    const auto non_finite =
        std::find_if(values.begin(), values.end(), [](T value) { return !std::isfinite(value); });
    if (non_finite == values.end()) return;
    const auto index = static_cast<size_t>(non_finite - values.begin());
    source.fail("{}: {} is not a finite number",
                columns.format_location(first_row + index / matrix.columns + 1,
                                        columns.features[index % matrix.columns]),
                *non_finite);
}

}  // namespace

bool ScalarType::is_supported() const {
    return std::has_single_bit(size) && size <= 8 &&
           (kind == 'i' || kind == 'u' || (kind == 'f' && size > 1));
}

double ScalarType::load_value(const char* bytes) const {
    return visit_stored_type(
        *this, [&]<class Stored>(Stored) { return load_stored_value<Stored>(bytes, big_endian); });
}

Dataset extract_columns(const ReaderInput& source, std::string_view bytes, size_t rows,
                        std::span<const RecordField> fields, std::vector<std::string> names) {
    const ColumnSelection columns(source, fields.size(), std::move(names));
    Dataset dataset;
    dataset.file_row_count = rows;
    dataset.first_row = source.options.partition.get_first_row(source.apply_row_limit(rows));
    rows = source.options.partition.get_row_count(source.apply_row_limit(rows));
    if (columns.label) extract_labels(source, bytes.data(), rows, fields[*columns.label], columns, dataset);
    if (source.labels_only) return dataset;

    std::vector<RecordField> selected_fields(columns.features.size());
    for (size_t i = 0; i < selected_fields.size(); ++i) selected_fields[i] = fields[columns.features[i]];
    for (RecordField& field : selected_fields) field.offset += dataset.first_row * field.stride;
    extract_features(bytes.data(), rows, selected_fields, dataset);
    if (!source.is_point_cloud() && dataset.get_byte_matrix() == nullptr) {
        std::visit([&](const auto& matrix) { check_finite(source, matrix, columns, dataset.first_row); },
                   dataset.features);
    }
    return dataset;
}

}  // namespace nearsim
