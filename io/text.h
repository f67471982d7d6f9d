#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nearsim {

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Iterates over the lines of a text, skipping a UTF-8 byte-order mark. Line endings are LF or CRLF, or CR in
/// the whole text.
class LineReader {
public:
    explicit LineReader(std::string_view text);

    /// Reads the next line without its line ending. Returns false at the end of the text.
    bool read_line(std::string_view& line);
    /// Reads up to `max_count` tokens from the next line that is neither blank nor a # comment.
    bool read_tokens(std::vector<std::string_view>& tokens, size_t max_count = SIZE_MAX);

    size_t get_line_number() const { return line_number_; }  ///< 1-based number of the last line read.
    std::string_view get_remaining_text() const { return remaining_; }
    size_t count_remaining_non_empty() const;  ///< Counts the remaining non-empty lines.

private:
    std::string_view remaining_;
    size_t line_number_ = 0;
    char line_ending_ = '\n';
};

std::string_view trim_blanks(std::string_view text);
void split_tokens(std::string_view line, std::vector<std::string_view>& tokens, size_t max_count = SIZE_MAX);
std::string to_lower_case(std::string_view text);

/// Formats input text for an error message: quoted, truncated and without control characters.
std::string format_excerpt(std::string_view text);

/// The parsers return nullopt unless all of `text` is valid. parse_number() accepts NaN and Inf.
std::optional<double> parse_number(std::string_view text, char decimal = '.');
std::optional<size_t> parse_unsigned(std::string_view text);
inline bool is_nan_text(std::string_view text) { return text.size() == 3 && to_lower_case(text) == "nan"; }

}  // namespace nearsim
