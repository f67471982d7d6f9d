#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <unordered_map>

#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// A table whose columns are ordered by first use. A missing cell is null.
class Table {
public:
    void add_row() { rows_.emplace_back(); }
    /// Sets a cell in the last row.
    void set_cell(const std::string& column, Json cell) {
        set_cell(rows_.size() - 1, column, std::move(cell));
    }
    void set_cell(size_t row, const std::string& column, Json cell);

    const std::vector<std::string>& get_columns() const { return columns_; }
    const Json& at(size_t row, const std::string& column) const;

    /// Formats `selected_rows` as CSV; by default all rows.
    std::string to_csv(const std::optional<std::vector<size_t>>& selected_rows = {}) const;
    /// Returns `columns` and `rows`. A row is an array that may omit trailing null cells.
    Json to_json() const { return {{"columns", columns_}, {"rows", rows_}}; }

private:
    std::vector<std::string> columns_;
    std::unordered_map<std::string, size_t> column_indices_;
    std::vector<std::vector<Json>> rows_;
};

}  // namespace nearsim
