// Readers of the binary formats with a minimal header: IDX, fvecs and bvecs.
#include <map>

#include "nearsim/io/records.h"

namespace nearsim {
namespace {

const std::map<char, ScalarType> idx_types = {{0x08, {'u', 1, true}}, {0x09, {'i', 1, true}},
                                              {0x0b, {'i', 2, true}}, {0x0c, {'i', 4, true}},
                                              {0x0d, {'f', 4, true}}, {0x0e, {'f', 8, true}}};

}  // namespace

bool has_idx_magic(std::string_view bytes) {
    return bytes.size() >= 4 && bytes[0] == 0 && bytes[1] == 0 && idx_types.contains(bytes[2]);
}

Dataset read_idx(const ReaderInput& source) {
    const std::string_view bytes = source.bytes;
    if (!has_idx_magic(bytes))
        source.fail("is not an IDX file: it must start with two zero bytes and a type");
    std::vector<size_t> shape(static_cast<uint8_t>(bytes[3]));
    const size_t header_bytes = 4 + 4 * shape.size();
    if (bytes.size() < header_bytes) source.fail("truncated file: incomplete header");
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] = static_cast<size_t>(ScalarType{'u', 4, true}.load_value(&bytes[4 + 4 * axis]));
    }
    return extract_array(source, bytes.substr(header_bytes), idx_types.at(bytes[2]), shape);
}

Dataset read_vecs(const ReaderInput& source) {
    const std::string_view bytes = source.bytes;
    const ScalarType prefix{'u', 4};
    if (bytes.size() < prefix.size) source.fail("truncated file: incomplete first vector");
    const auto read_width = [&](size_t offset) {
        return static_cast<size_t>(prefix.load_value(&bytes[offset]));
    };
    const size_t width = read_width(0);
    if (width > max_fields) source.fail("dimension count {} exceeds the limit of {}", width, max_dimensions);

    std::vector types(1 + width,
                      source.options.format == Format::fvecs ? ScalarType{'f', 4} : ScalarType{'u', 1});
    types[0] = prefix;
    const auto fields = make_packed_fields(types);
    const size_t stride = fields[0].stride;
    for (size_t row = 1; row * stride + prefix.size <= bytes.size(); ++row) {
        if (read_width(row * stride) == width) continue;
        source.fail("row {} has {} dimensions, but the first has {}", row + 1, read_width(row * stride),
                    width);
    }
    if (bytes.size() % stride != 0)
        source.fail("truncated file: incomplete row {}", bytes.size() / stride + 1);
    return extract_columns(source, bytes, bytes.size() / stride, std::span(fields).subspan(1));
}

}  // namespace nearsim
