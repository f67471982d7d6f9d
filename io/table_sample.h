#pragma once

#include "nearsim/io/rows.h"

namespace nearsim {

/// One of a table's first rows.
struct SampleRow {
    LineReader start;  ///< Reader positioned before this row.
    size_t line = 0;
    std::string_view comment;
    bool starts_quoted = false;
    std::vector<std::string> cells;
    size_t numeric_count = 0;  ///< Number of numeric cells, with either decimal mark.
    size_t non_empty_count = 0;

    /// Returns the number of cells, excluding trailing empty cells.
    size_t get_trimmed_width() const {
        size_t size = cells.size();
        while (cells[size - 1].empty()) --size;
        return size;
    }
};

/// The first rows of a table, split at the detected separator.
struct TableSample {
    explicit TableSample(const ReaderInput& source);

    char separator = ',';
    char decimal = '.';
    std::vector<SampleRow> rows;
};

}  // namespace nearsim
