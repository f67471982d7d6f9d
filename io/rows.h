#pragma once

#include <deque>

#include "nearsim/io/source.h"
#include "nearsim/io/text.h"

namespace nearsim {

/// The shape of a table's data rows; default-initialised until the layout is detected.
struct RowShape {
    size_t width = 0;
    bool starts_with_number = false;
};

/// Iterates over the rows of a table, skipping blank lines and comments.
class RowReader {
public:
    /// A `separator` of ' ' is any run of spaces and tabs.
    RowReader(const ReaderInput& source, const LineReader& lines, char separator, RowShape shape = {})
        : source_(source), lines_(lines), separator_(separator), shape_(shape) {}

    bool read_next();
    std::string_view get_line() const { return line_; }
    size_t get_line_number() const { return line_number_; }       ///< Line number of the row's first line.
    const LineReader& get_line_reader() const { return lines_; }  ///< Reader positioned after the row.
    /// Returns the last comment directly above the row, without the comment prefix.
    std::string_view get_comment() const { return comment_; }

    /// Returns the row's cells, unquoted and trimmed, or an empty vector if all cells are empty. Call once
    /// per row, because a quoted cell may consume further lines. The views are valid until the next call.
    const std::vector<std::string_view>& split_cells();

private:
    bool is_spreadsheet_error_row(std::string_view text);
    void split_unquoted(std::string_view line);
    void split_quoted();
    void check_size(size_t bytes, size_t cells) const;

    const ReaderInput& source_;
    LineReader lines_;
    char separator_;
    RowShape shape_;
    std::string_view line_;
    std::string_view comment_;
    size_t line_number_ = 0;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unquoted_;
};

/// Throws InputError if the file is not text. The message names the file type if it is recognised.
void check_is_text(const ReaderInput& source);

}  // namespace nearsim
