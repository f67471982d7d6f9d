#pragma once

#include <string_view>

// Classifies the text of a table cell.
namespace nearsim {

/// Returns whether `cell` is a number with '.' or ',' as the decimal mark.
bool is_numeric_cell(std::string_view cell);
/// Returns whether `cell` consists of digits with an optional leading minus sign.
bool is_integer_cell(std::string_view cell);
/// Returns whether the first character after any signs and decimal marks is a digit.
bool starts_like_number(std::string_view cell);
/// Returns whether `cell` starts with three groups of digits, as in 2024-01-05 or 5.1.2024.
bool starts_with_date(std::string_view cell);

/// Returns whether `cell` is a spreadsheet error in any locale: `#N/A`, or `#` followed by an upper-case word
/// that ends in ! or ?.
bool is_spreadsheet_error(std::string_view cell);

enum class MissingValueScope { none, numeric_column, any_column };
/// Returns the kind of column in which `cell` denotes a missing value. Markers such as "none" and "-" do so
/// only in numeric columns, because they can also be class names.
MissingValueScope classify_missing_marker(std::string_view cell);

/// Returns whether `name` is a conventional name of the label column.
bool is_label_column_name(std::string_view name);

/// Returns whether `cell` is text: not a number, a malformed number or a missing-value marker.
bool is_text_cell(std::string_view cell);

}  // namespace nearsim
