#include "nearsim/io/text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

namespace nearsim {

LineReader::LineReader(std::string_view text) : remaining_(text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    while (remaining_.starts_with(byte_order_mark)) remaining_.remove_prefix(byte_order_mark.size());
    const size_t end = remaining_.find_first_of("\r\n");
    const size_t after = remaining_.find_first_not_of('\r', end);
    if (after != std::string_view::npos && remaining_[after] != '\n') line_ending_ = '\r';
}

bool LineReader::read_line(std::string_view& line) {
    if (remaining_.empty()) return false;
    line = remaining_.substr(0, remaining_.find(line_ending_));
    remaining_.remove_prefix(std::min(line.size() + 1, remaining_.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    ++line_number_;
    return true;
}

bool LineReader::read_tokens(std::vector<std::string_view>& tokens, size_t max_count) {
    for (std::string_view line; read_line(line);) {
        split_tokens(line, tokens, max_count);
        if (!tokens.empty() && tokens[0][0] != '#') return true;
    }
    return false;
}

size_t LineReader::count_remaining_non_empty() const {
    size_t count = 0;
    std::string_view line;
    for (LineReader lookahead = *this; lookahead.read_line(line);) count += line.empty() ? 0 : 1;
    return count;
}

std::string_view trim_blanks(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

void split_tokens(std::string_view line, std::vector<std::string_view>& tokens, size_t max_count) {
    tokens.clear();
    while (tokens.size() < max_count && !(line = trim_blanks(line)).empty()) {
        tokens.emplace_back(line.begin(), std::find_if(line.begin(), line.end(), is_blank));
        line.remove_prefix(tokens.back().size());
    }
}

std::string to_lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

std::string format_excerpt(std::string_view text) {
    constexpr size_t max_length = 40;
    size_t length = std::min(text.size(), max_length);
    // Do not split a UTF-8 sequence.
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
    std::string display_text(text.substr(0, length));
    std::replace_if(
        display_text.begin(), display_text.end(), [](unsigned char c) { return std::iscntrl(c); }, '?');
    return '"' + display_text + (length < text.size() ? "...\"" : "\"");
}

std::optional<double> parse_number(std::string_view text, char decimal) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const fast_float::parse_options options(fast_float::general, decimal);
    const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return value;
}

std::optional<size_t> parse_unsigned(std::string_view text) {
    size_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return value;
}

}  // namespace nearsim
