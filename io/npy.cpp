#include <algorithm>

#include "nearsim/io/records.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

/// Returns the header text starting at the value of `key`. The header is a Python dictionary literal.
std::string_view find_npy_value(const ReaderInput& source, std::string_view header, std::string_view key) {
    const size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) source.fail("NumPy header has no key '{}'", key);
    return trim_blanks(header.substr(colon + 1));
}

ScalarType parse_npy_type(const ReaderInput& source, std::string_view value) {
    if (value.starts_with('['))
        source.fail("NumPy structured arrays are not supported; save a numeric array");
    const std::string_view code =
        value.substr(0, value.find_first_of("'\"", 1)).substr(value.empty() ? 0 : 1);
    if (code.size() == 3 && std::string_view("<>|=").contains(code[0])) {
        const ScalarType type{code[1] == 'b' ? 'u' : code[1], parse_unsigned(code.substr(2)).value_or(0),
                              code[0] == '>'};
        if (type.is_supported()) return type;
    }
    source.fail("unsupported NumPy type {}; expected a boolean, integer or float type of up to 64 bits",
                format_excerpt(code));
}

std::vector<size_t> parse_npy_shape(const ReaderInput& source, std::string_view value) {
    const size_t close = value.find(')');
    if (!value.starts_with('(') || close == std::string_view::npos)
        source.fail("NumPy shape {} is not a tuple", format_excerpt(value));
    std::string tuple(value.substr(1, close - 1));
    std::replace(tuple.begin(), tuple.end(), ',', ' ');
    std::vector<std::string_view> tokens;
    constexpr size_t max_axes = 64;  // NumPy's own limit.
    split_tokens(tuple, tokens, max_axes + 1);
    if (tokens.size() > max_axes) source.fail("axis count exceeds the limit of {}", max_axes);
    std::vector<size_t> shape;
    for (std::string_view token : tokens) {
        if (token.ends_with('L')) token.remove_suffix(1);  // Python 2.
        const auto extent = parse_unsigned(token);
        if (!extent) source.fail("NumPy shape entry {} is not a non-negative integer", format_excerpt(token));
        shape.push_back(*extent);
    }
    return shape;
}

}  // namespace

Dataset read_npy(const ReaderInput& source) {
    std::string_view remaining_bytes = source.bytes;
    const auto consume_bytes = [&](size_t count) {
        if (remaining_bytes.size() < count) source.fail("truncated file: incomplete header");
        return std::exchange(remaining_bytes, remaining_bytes.substr(count)).substr(0, count);
    };
    if (!remaining_bytes.starts_with(npy_magic))
        source.fail("is not a NumPy file: it must start with \\x93NUMPY");
    const int version = static_cast<uint8_t>(consume_bytes(npy_magic.size() + 2)[npy_magic.size()]);
    if (version < 1 || version > 3)
        source.fail("unsupported NumPy format version {}; expected 1 to 3", version);
    const ScalarType length_type{'u', version == 1 ? 2U : 4U};
    const std::string_view header =
        consume_bytes(static_cast<size_t>(length_type.load_value(consume_bytes(length_type.size).data())));

    const ScalarType type = parse_npy_type(source, find_npy_value(source, header, "descr"));
    const std::string_view order = find_npy_value(source, header, "fortran_order");
    const bool fortran_order = order.starts_with("True");
    if (!fortran_order && !order.starts_with("False"))
        source.fail("NumPy fortran_order must be True or False, not {}", format_excerpt(order));
    return extract_array(source, remaining_bytes, type,
                         parse_npy_shape(source, find_npy_value(source, header, "shape")), fortran_order);
}

}  // namespace nearsim
