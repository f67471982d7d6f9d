#pragma once

#include "nearsim/io/fields.h"

// Record layouts, and checks of a file's size against its header.
namespace nearsim {

/// Returns the layout of a record with consecutive, unpadded fields of `types`.
std::vector<RecordField> make_packed_fields(const std::vector<ScalarType>& types);

/// Parses `token` and appends its binary value to `bytes` as `get_text_storage_type(declared)`.
void pack_token(const ReaderInput& source, size_t line, std::string_view token, ScalarType declared,
                std::string& bytes);
/// Returns the type that stores a value parsed from text. A float32 field stays float32, so the ASCII and
/// binary forms of a point cloud give the same points.
inline ScalarType get_text_storage_type(ScalarType declared) {
    return declared.kind == 'f' && declared.size == 4 ? ScalarType{} : ScalarType{'f', 8};
}

/// Returns the bytes after the first `rows` rows. Throws InputError if `bytes` is too short.
std::string_view skip_rows(const ReaderInput& source, std::string_view bytes, size_t rows, size_t row_bytes);
/// Throws InputError unless `remaining_bytes`, the bytes after the last declared row, is only padding.
void check_no_trailing_data(const ReaderInput& source, std::string_view remaining_bytes);

/// Extracts an array that occupies all of `bytes`. The first axis indexes the samples.
Dataset extract_array(const ReaderInput& source, std::string_view bytes, ScalarType type,
                      std::span<const size_t> shape, bool fortran_order = false);

}  // namespace nearsim
