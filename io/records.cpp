#include "nearsim/io/records.h"

#include "nearsim/io/text.h"

namespace nearsim {

std::vector<RecordField> make_packed_fields(const std::vector<ScalarType>& types) {
    std::vector<RecordField> fields;
    size_t offset = 0;
    for (const ScalarType& type : types) {
        fields.push_back({type, offset});
        offset += type.size;
    }
    for (RecordField& field : fields) field.stride = offset;
    return fields;
}

void pack_token(const ReaderInput& source, size_t line, std::string_view token, ScalarType declared,
                std::string& bytes) {
    const auto value = parse_number(token);
    if (!value) source.fail_at(line, "{} is not a number", format_excerpt(token));
    const auto append = [&](auto number) {
        bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    };
    get_text_storage_type(declared).size == sizeof(float) ? append(static_cast<float>(*value))
                                                          : append(*value);
}

std::string_view skip_rows(const ReaderInput& source, std::string_view bytes, size_t rows, size_t row_bytes) {
    if (row_bytes != 0 && rows > bytes.size() / row_bytes) {
        source.fail("truncated file: the header declares {} rows of {} bytes, but only {} bytes follow", rows,
                    row_bytes, bytes.size());
    }
    return bytes.substr(rows * row_bytes);
}

void check_no_trailing_data(const ReaderInput& source, std::string_view remaining_bytes) {
    if (remaining_bytes.find_first_not_of(std::string_view("\0\r\n ", 4)) == std::string_view::npos) return;
    source.fail("{} unexpected bytes follow the data that the header declares", remaining_bytes.size());
}

Dataset extract_array(const ReaderInput& source, std::string_view bytes, ScalarType type,
                      std::span<const size_t> shape, bool fortran_order) {
    if (shape.empty()) source.fail("contains a scalar, not an array");
    const size_t rows = shape[0];
    const auto sample_shape = shape.subspan(1);
    size_t width = 1;
    for (const size_t extent : sample_shape) {
        if (extent > max_fields || (width *= extent) > max_fields) {
            source.fail("dimension count exceeds the limit of {}", max_dimensions);
        }
    }
    const ReadOptions& options = source.options;
    if (sample_shape.size() > 1 && options.labels != Labels::none && options.label_column.empty() &&
        !source.labels_only)
        source.fail("contains images but no labels; set `labels` to the label file");
    check_no_trailing_data(source, skip_rows(source, bytes, rows, width * type.size));

    std::vector<RecordField> fields = make_packed_fields(std::vector(width, type));
    for (size_t column = 0; fortran_order && column < width; ++column) {
        size_t transposed = 0;  // Index of the column in Fortran order.
        for (size_t axis = sample_shape.size(), remaining = column; axis-- > 0;
             remaining /= sample_shape[axis]) {
            transposed = transposed * sample_shape[axis] + remaining % sample_shape[axis];
        }
        fields[column] = {type, transposed * rows * type.size, type.size};
    }
    Dataset dataset = extract_columns(source, bytes, rows, fields);
    if (options.columns.empty() && dataset.get_column_count() == width)
        dataset.shape.assign(sample_shape.begin(), sample_shape.end());
    return dataset;
}

}  // namespace nearsim
