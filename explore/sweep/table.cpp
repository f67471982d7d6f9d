#include "nearsim/explore/sweep/table.h"

#include <fmt/compile.h>

#include "nearsim/testbench/classify/predictions.h"

namespace nearsim {
namespace {

void append_cell(std::string& text, const Json& cell) {
    if (cell.is_string()) {
        text += escape_csv_cell(cell.get_ref<const std::string&>());
    } else if (cell.is_number_float()) {
        text += fmt::format(FMT_COMPILE("{}"), cell.get<double>());
    } else if (cell.is_number_unsigned()) {
        text += std::to_string(cell.get<uint64_t>());
    } else if (!cell.is_null()) {
        text += cell.dump();
    }
}

}  // namespace

void Table::set_cell(size_t row, const std::string& column, Json cell) {
    const auto [entry, is_new] = column_indices_.try_emplace(column, columns_.size());
    if (is_new) columns_.push_back(column);
    if (rows_[row].size() <= entry->second) rows_[row].resize(columns_.size());
    rows_[row][entry->second] = std::move(cell);
}

const Json& Table::at(size_t row, const std::string& column) const {
    static const Json null_cell;
    const auto entry = column_indices_.find(column);
    return entry == column_indices_.end() || entry->second >= rows_[row].size() ? null_cell
                                                                                : rows_[row][entry->second];
}

std::string Table::to_csv(const std::optional<std::vector<size_t>>& selected_rows) const {
    std::string text;
    for (const std::string& column : columns_) text += escape_csv_cell(column) + ',';
    text.back() = '\n';
    for (size_t i = 0; i < (selected_rows ? selected_rows->size() : rows_.size()); ++i) {
        const std::vector<Json>& row = rows_[selected_rows ? (*selected_rows)[i] : i];
        for (size_t column = 0; column < columns_.size(); ++column) {
            if (column < row.size()) append_cell(text, row[column]);
            text += column + 1 < columns_.size() ? ',' : '\n';
        }
    }
    return text;
}

}  // namespace nearsim
