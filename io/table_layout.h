#pragma once

#include "nearsim/io/table_sample.h"

namespace nearsim {

/// The start of a table's data, and the information from the rows above it.
struct TableLayout {
    LineReader data;
    size_t width = 0;
    std::vector<std::string> names{};
    size_t index_column_count = 0;        ///< Leading columns that hold row indices or row names.
    bool header_is_undetermined = false;  ///< No header was detected, but the options allow one.
    bool starts_with_number = false;
    size_t row_count_line = 0;  ///< Line number of `declared_row_count`, or 0 if there is none.
    size_t declared_row_count = 0;
};

TableLayout detect_layout(const ReaderInput& source, const TableSample& sample);

}  // namespace nearsim
