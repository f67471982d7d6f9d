#include <lzf.h>

#include <map>
#include <set>

#include "nearsim/io/records.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

class PcdReader {
public:
    explicit PcdReader(const ReaderInput& source) : source_(source), lines_(source.bytes) {}

    Dataset read() {
        read_header();
        const std::string storage = to_lower_case(get_header_token("DATA", 0, 1, ""));
        read_fields(storage == "binary_compressed");
        const size_t points = read_point_count();
        if (storage == "ascii") return read_text(points);
        if (storage == "binary_compressed") return read_compressed(points);
        if (storage != "binary") {
            source_.fail_at(lines_.get_line_number(), "DATA is {}, not ascii, binary or binary_compressed",
                            format_excerpt(storage));
        }
        const auto fields = make_packed_fields(types_);
        check_no_trailing_data(source_,
                               skip_rows(source_, lines_.get_remaining_text(), points, fields[0].stride));
        return extract_columns(source_, lines_.get_remaining_text(), points, fields, names_);
    }

private:
    struct HeaderEntry {
        size_t line = 0;
        std::vector<std::string_view> tokens;
    };

    bool read_tokens(std::vector<std::string_view>& tokens) {
        if (!lines_.read_tokens(tokens, max_fields + 2)) return false;
        if (tokens.size() > max_fields + 1)
            source_.fail_at(lines_.get_line_number(), "value count exceeds the limit of {}", max_fields);
        return true;
    }

    void read_header() {
        static const std::set<std::string_view> keys = {"VERSION", "FIELDS", "SIZE",   "TYPE",      "COUNT",
                                                        "WIDTH",   "HEIGHT", "POINTS", "VIEWPOINT", "DATA"};
        for (std::vector<std::string_view> tokens; !header_.contains("DATA");) {
            if (!read_tokens(tokens)) source_.fail("truncated file: the header has no DATA line");
            // COLUMNS is the legacy name of FIELDS.
            const std::string_view key = tokens[0] == "COLUMNS" ? "FIELDS" : tokens[0];
            if (!keys.contains(key))
                source_.fail_at(lines_.get_line_number(), "unknown PCD header entry {}", format_excerpt(key));
            if (header_.contains(key))
                source_.fail_at(lines_.get_line_number(), "duplicate PCD header entry {}", key);
            header_[key] = {lines_.get_line_number(), {tokens.begin() + 1, tokens.end()}};
        }
    }

    /// Returns token `index` of header entry `key`, which must have `size` tokens, or `default_value` if the
    /// entry is absent.
    std::string_view get_header_token(std::string_view key, size_t index, size_t size,
                                      std::string_view default_value) const {
        if (!header_.contains(key)) return default_value;
        const auto& [line, tokens] = header_.at(key);
        if (tokens.size() != size)
            source_.fail_at(line, "{} has {} values, expected {}", key, tokens.size(), size);
        return tokens[index];
    }

    size_t get_header_integer(std::string_view key, size_t index, size_t size, std::string_view default_value,
                              size_t max_value) const {
        const std::string_view text = get_header_token(key, index, size, default_value);
        const auto value = parse_unsigned(text);
        if (value && *value <= max_value) return *value;
        source_.fail_at(header_.at(key).line, "{} is {}, expected an integer in [0, {}]", key,
                        format_excerpt(text), max_value);
    }

    /// A field with a COUNT above 1 becomes the columns name_0, name_1, ...
    void read_fields(bool compressed) {
        const auto& fields = header_["FIELDS"].tokens;
        for (size_t i = 0; i < fields.size(); ++i) {
            const std::string kind = to_lower_case(get_header_token("TYPE", i, fields.size(), "F"));
            const ScalarType type{kind[0], get_header_integer("SIZE", i, fields.size(), "4", 8)};
            if (kind.size() != 1 || !type.is_supported()) {
                source_.fail("field {} has no valid TYPE and SIZE", format_excerpt(fields[i]));
            }
            const size_t element_count = get_header_integer("COUNT", i, fields.size(), "1", max_fields);
            if (compressed && fields[i] == "_") continue;  // PCL drops padding before it compresses.
            if (types_.size() + element_count > max_fields)
                source_.fail("values per point exceed the limit of {}", max_fields);
            for (size_t element = 0; element < element_count; ++element) {
                types_.push_back(type);
                names_.push_back(element_count == 1 ? std::string(fields[i])
                                                    : fmt::format("{:.256}_{}", fields[i], element));
            }
            element_counts_.push_back(element_count);
        }
        if (types_.empty()) source_.fail("the header has no FIELDS");
    }

    size_t read_point_count() const {
        const bool has_grid = header_.contains("WIDTH");
        const size_t grid_size = get_header_integer("WIDTH", 0, 1, "0", max_points) *
                                 get_header_integer("HEIGHT", 0, 1, "1", max_points);
        if (!header_.contains("POINTS")) {
            if (!has_grid) source_.fail("the header has neither POINTS nor WIDTH");
            return grid_size;
        }
        const size_t points = get_header_integer("POINTS", 0, 1, "", max_points);
        if (has_grid && grid_size != points) {
            source_.fail_at(header_.at("POINTS").line, "POINTS is {}, but WIDTH * HEIGHT is {}", points,
                            grid_size);
        }
        return points;
    }

    Dataset read_text(size_t points) {
        std::string packed;
        size_t row_count = 0;
        for (std::vector<std::string_view> tokens; read_tokens(tokens); ++row_count) {
            if (tokens.size() != types_.size()) {
                source_.fail_at(lines_.get_line_number(), "has {} values, expected {}", tokens.size(),
                                types_.size());
            }
            for (size_t i = 0; i < tokens.size(); ++i)
                pack_token(source_, lines_.get_line_number(), tokens[i], types_[i], packed);
        }
        if (row_count != points)
            source_.fail("the header declares {} points, but the file has {}", points, row_count);
        for (ScalarType& type : types_) type = get_text_storage_type(type);
        return extract_columns(source_, packed, points, make_packed_fields(types_), names_);
    }

    /// The body is the compressed size, the uncompressed size, and LZF data in field-major order.
    Dataset read_compressed(size_t points) const {
        const std::string_view remaining_bytes = lines_.get_remaining_text();
        if (remaining_bytes.size() < 8) source_.fail("truncated file: the compressed data is missing");
        const auto compressed_bytes =
            static_cast<unsigned>(ScalarType{'u', 4}.load_value(&remaining_bytes[0]));
        const auto uncompressed_bytes =
            static_cast<unsigned>(ScalarType{'u', 4}.load_value(&remaining_bytes[4]));
        auto fields = make_packed_fields(types_);
        if (points > max_points || uncompressed_bytes != points * fields[0].stride) {
            source_.fail("the header declares {} points of {} bytes, but the uncompressed size is {} bytes",
                         points, fields[0].stride, uncompressed_bytes);
        }
        constexpr size_t max_compression_ratio = 88;  // LZF's longest match: 264 bytes from 3.
        if (compressed_bytes > remaining_bytes.size() - 8 ||
            uncompressed_bytes > max_compression_ratio * compressed_bytes) {
            source_.fail(
                "truncated file: the declared sizes (compressed {} B, uncompressed {} B) do not fit the {} B "
                "of compressed data",
                compressed_bytes, uncompressed_bytes, remaining_bytes.size() - 8);
        }
        std::string uncompressed(uncompressed_bytes, '\0');
        if (points != 0 && lzf_decompress(remaining_bytes.data() + 8, compressed_bytes, uncompressed.data(),
                                          uncompressed_bytes) != uncompressed_bytes) {
            source_.fail("corrupt LZF data");
        }
        size_t column = 0;
        for (const size_t element_count : element_counts_) {
            for (size_t element = 0; element < element_count; ++element) {
                RecordField& field = fields[column++];
                const size_t element_offset = element * field.type.size;
                field = {field.type, (field.offset - element_offset) * points + element_offset,
                         element_count * field.type.size};
            }
        }
        return extract_columns(source_, uncompressed, points, fields, names_);
    }

    const ReaderInput& source_;
    LineReader lines_;
    std::map<std::string_view, HeaderEntry> header_;
    std::vector<ScalarType> types_;
    std::vector<std::string> names_;
    std::vector<size_t> element_counts_;
};

}  // namespace

Dataset read_pcd(const ReaderInput& source) { return PcdReader(source).read(); }

}  // namespace nearsim
