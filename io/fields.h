#pragma once

#include <span>

#include "nearsim/io/source.h"

// Column extraction shared by the readers of formats with typed columns.
namespace nearsim {

/// The type and byte order of a number in a file.
struct ScalarType {
    char kind = 'f';  ///< 'i' signed, 'u' unsigned, 'f' IEEE floating point.
    size_t size = 4;
    bool big_endian = false;

    bool is_supported() const;
    double load_value(const char* bytes) const;
    bool operator==(const ScalarType&) const = default;
};

/// A column whose value for a row lies at `offset + row * stride`.
struct RecordField {
    ScalarType type;
    size_t offset = 0;
    size_t stride = 0;
};

/// Extracts the selected columns of `rows` rows. The caller ensures that all rows lie within `bytes`.
Dataset extract_columns(const ReaderInput& source, std::string_view bytes, size_t rows,
                        std::span<const RecordField> fields, std::vector<std::string> names = {});

}  // namespace nearsim
