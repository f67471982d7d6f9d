#pragma once

#include <optional>

#include "nearsim/io/source.h"

namespace nearsim {

/// The column names of a file, and the feature and label columns that the ReadOptions select.
struct ColumnSelection {
    /// `column_names` may be empty. The first `index_column_count` columns are features only if the `columns`
    /// option selects them.
    ColumnSelection(const ReaderInput& source, size_t width, std::vector<std::string> column_names,
                    size_t index_column_count = 0);

    /// Returns "row 3, column 2 (name)", 1-based as in a spreadsheet. The `column` argument is 0-based.
    std::string format_location(size_t row_number, size_t column) const;

    std::vector<std::string> names;
    std::vector<size_t> features;
    std::optional<size_t> label;
};

}  // namespace nearsim
