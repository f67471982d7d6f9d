#include <algorithm>
#include <map>

#include "nearsim/io/records.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

struct PlyProperty {
    std::string name;
    ScalarType type;
    std::optional<ScalarType> length_type;  ///< Type of the length prefix; set only for a list property.
};

struct PlyElement {
    std::string name;
    size_t count = 0;
    std::vector<PlyProperty> properties;
};

/// Parses all elements, and packs the non-list vertex properties into rows.
class PlyReader {
public:
    explicit PlyReader(const ReaderInput& source) : source_(source), lines_(source.bytes) {}

    Dataset read() {
        read_header();
        const auto vertices = std::find_if(elements_.begin(), elements_.end(), [](const PlyElement& element) {
            return element.name == "vertex";
        });
        if (vertices == elements_.end()) source_.fail("has no vertex element");
        const bool is_text = format_ == "ascii";
        remaining_bytes_ = lines_.get_remaining_text();
        for (const PlyElement& element : elements_) {
            if (element.properties.empty()) continue;
            is_text ? read_text(element, &element == &*vertices)
                    : read_binary(element, &element == &*vertices);
        }
        if (!is_text) check_no_trailing_data(source_, remaining_bytes_);
        if (is_text && lines_.read_tokens(tokens_))
            source_.fail_at(lines_.get_line_number(), "more rows than the header declares");

        std::vector<ScalarType> types;
        std::vector<std::string> names;
        for (const PlyProperty& property : vertices->properties) {
            if (property.length_type) continue;
            types.push_back(is_text ? get_text_storage_type(property.type) : property.type);
            names.push_back(property.name);
        }
        return extract_columns(source_, packed_.empty() ? vertex_bytes_ : packed_, vertices->count,
                               make_packed_fields(types), names);
    }

private:
    void read_header() {
        if (!lines_.read_tokens(tokens_, 1) || tokens_[0] != "ply")
            source_.fail("is not a PLY file: it must start with ply");
        constexpr size_t max_tokens = 6;
        while (lines_.read_tokens(tokens_, max_tokens)) {
            if (lines_.get_line_number() > max_fields)
                source_.fail("the header exceeds the limit of {} lines", max_fields);
            const std::string_view key = tokens_[0];
            const size_t size = tokens_.size();
            if (key == "end_header" && !format_.empty()) return;
            if (key == "format" && format_.empty() && size == 3 &&
                (tokens_[1] == "ascii" || tokens_[1] == "binary_little_endian" ||
                 tokens_[1] == "binary_big_endian")) {
                format_ = tokens_[1];
            } else if (key == "element" && size == 3 && parse_unsigned(tokens_[2]) && !format_.empty()) {
                elements_.push_back({std::string(tokens_[1]), *parse_unsigned(tokens_[2]), {}});
            } else if (key == "property" && !elements_.empty() &&
                       (size == 3 || (size == 5 && tokens_[1] == "list"))) {
                PlyProperty property{std::string(tokens_.back()), parse_type(tokens_[size - 2]), {}};
                if (size == 5) property.length_type = parse_type(tokens_[2]);
                elements_.back().properties.push_back(property);
            } else if (key != "comment" && key != "obj_info") {
                source_.fail_at(lines_.get_line_number(), "{} is not valid here in a PLY header",
                                format_excerpt({key.begin(), tokens_.back().end()}));
            }
        }
        source_.fail("truncated file: the header has no end_header");
    }

    ScalarType parse_type(std::string_view name) const {
        static const std::map<std::string_view, ScalarType> types = {
            {"char", {'i', 1}},  {"uchar", {'u', 1}},  {"short", {'i', 2}},   {"ushort", {'u', 2}},
            {"int", {'i', 4}},   {"uint", {'u', 4}},   {"float", {'f', 4}},   {"double", {'f', 8}},
            {"int8", {'i', 1}},  {"uint8", {'u', 1}},  {"int16", {'i', 2}},   {"uint16", {'u', 2}},
            {"int32", {'i', 4}}, {"uint32", {'u', 4}}, {"float32", {'f', 4}}, {"float64", {'f', 8}}};
        const auto found = types.find(name);
        if (found == types.end())
            source_.fail_at(lines_.get_line_number(), "unknown PLY type {}", format_excerpt(name));
        return {found->second.kind, found->second.size, format_ == "binary_big_endian"};
    }

    void read_text(const PlyElement& element, bool is_vertex) {
        for (size_t row = 0; row < element.count; ++row) {
            if (!lines_.read_tokens(tokens_)) {
                source_.fail("truncated file: the header declares {} rows of {}, but only {} follow",
                             element.count, format_excerpt(element.name), row);
            }
            size_t token_index = 0;
            for (const PlyProperty& property : element.properties) {
                if (token_index++ >= tokens_.size()) continue;
                const std::string_view token = tokens_[token_index - 1];
                if (property.length_type) {
                    const auto length = parse_unsigned(token);
                    if (length >= tokens_.size() || !length)
                        source_.fail_at(lines_.get_line_number(), "invalid list length {}",
                                        format_excerpt(token));
                    token_index += *length;
                } else if (is_vertex) {
                    pack_token(source_, lines_.get_line_number(), token, property.type, packed_);
                }
            }
            if (token_index != tokens_.size())
                source_.fail_at(lines_.get_line_number(), "has {} values, expected {}", tokens_.size(),
                                token_index);
        }
    }

    void read_binary(const PlyElement& element, bool is_vertex) {
        size_t min_row_bytes = 0;
        bool has_list = false;
        for (const PlyProperty& property : element.properties) {
            min_row_bytes += property.length_type.value_or(property.type).size;
            has_list |= property.length_type.has_value();
        }
        const std::string_view remaining = skip_rows(source_, remaining_bytes_, element.count, min_row_bytes);
        if (!has_list) {
            if (is_vertex) vertex_bytes_ = remaining_bytes_;
            remaining_bytes_ = remaining;
            return;
        }
        const auto consume_bytes = [&](double bytes) {
            if (!(bytes >= 0 && bytes <= remaining_bytes_.size()))
                source_.fail("truncated file: incomplete element {}", format_excerpt(element.name));
            return std::exchange(remaining_bytes_, remaining_bytes_.substr(static_cast<size_t>(bytes)))
                .data();
        };
        for (size_t row = 0; row < element.count; ++row) {
            for (const auto& [name, type, length] : element.properties) {
                const char* values =
                    consume_bytes(type.size * (length ? length->load_value(consume_bytes(length->size)) : 1));
                if (is_vertex && !length) packed_.append(values, type.size);
            }
        }
    }

    const ReaderInput& source_;
    LineReader lines_;
    std::vector<std::string_view> tokens_;
    std::string_view format_;
    std::vector<PlyElement> elements_;
    std::string_view remaining_bytes_;
    std::string_view vertex_bytes_;  ///< Binary vertices without lists need no packing.
    std::string packed_;
};

}  // namespace

Dataset read_ply(const ReaderInput& source) { return PlyReader(source).read(); }

}  // namespace nearsim
