#include "nearsim/io/cells.h"

#include <algorithm>

#include "nearsim/io/text.h"

namespace nearsim {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

}  // namespace

bool is_numeric_cell(std::string_view cell) {
    return parse_number(cell) || (cell.find(',') < cell.size() - 1 && parse_number(cell, ','));
}

bool is_integer_cell(std::string_view cell) {
    return parse_unsigned(cell.substr(cell.starts_with('-') ? 1 : 0)).has_value();
}

bool starts_like_number(std::string_view cell) {
    const auto* start =
        std::ranges::find_if(cell, [](char c) { return c != '+' && c != '-' && c != '.' && c != ','; });
    return start != cell.end() && *start >= '0' && *start <= '9';
}

bool starts_with_date(std::string_view cell) {
    const size_t first = cell.find_first_not_of(decimal_digits);
    if (first == 0 || first > 4 || !std::string_view("-/.").contains(cell[first])) return false;
    const size_t second = cell.find_first_not_of(decimal_digits, first + 1);
    return second > first + 1 && second <= first + 3 && cell[second] == cell[first] &&
           starts_like_number(cell.substr(second + 1));
}

bool is_spreadsheet_error(std::string_view cell) {
    const auto is_blank_or_lower_case = [](char c) { return is_blank(c) || (c >= 'a' && c <= 'z'); };
    if (cell.size() < 4 || cell[0] != '#' || std::ranges::any_of(cell, is_blank_or_lower_case)) return false;
    return cell.back() == '!' || cell.back() == '?' || (cell.size() == 4 && cell.starts_with("#N/"));
}

MissingValueScope classify_missing_marker(std::string_view cell) {
    if (cell.empty() || is_spreadsheet_error(cell)) return MissingValueScope::any_column;
    const auto is_one_of = [lower = to_lower_case(cell)](std::initializer_list<std::string_view> markers) {
        return std::ranges::contains(markers, lower);
    };
    if (cell == "NA" || cell == "NULL" || is_one_of({"?", "n/a", "<na>", "nan", "\\n"}))
        return MissingValueScope::any_column;
    return is_one_of({"na", "n.a.", "null", "none", "missing", "-", "."}) ? MissingValueScope::numeric_column
                                                                          : MissingValueScope::none;
}

bool is_label_column_name(std::string_view name) {
    const std::string lower = to_lower_case(name);
    return lower == "label" || lower == "class" || lower == "target";
}

bool is_text_cell(std::string_view cell) {
    return !starts_like_number(cell) && !parse_number(cell) &&
           classify_missing_marker(cell) == MissingValueScope::none;
}

}  // namespace nearsim
