#include "nearsim/io/table_header.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "nearsim/io/cells.h"

namespace nearsim {
namespace {

/// A sample with fewer rows may be hand-written, and is too small for reliable column statistics.
constexpr size_t min_sample_rows = 8;

/// The cells of one column.
struct SampleColumn {
    SampleColumn(SampleRows rows, size_t column) {
        for (const SampleRow& row : rows) {
            if (column < row.cells.size()) cells.emplace_back(row.cells[column]);
        }
    }

    bool all_match(bool (*predicate)(std::string_view)) const {
        return !cells.empty() && std::ranges::all_of(cells, predicate);
    }
    bool contains(std::string_view cell) const { return std::ranges::count(cells, cell) > 0; }
    size_t count_distinct() const { return std::set(cells.begin(), cells.end()).size(); }
    bool is_distinct() const { return count_distinct() == cells.size(); }
    bool has_fractions_only() const {
        return all_match(is_numeric_cell) && std::ranges::none_of(cells, is_integer_cell);
    }

    bool is_sequence_from(size_t start) const {
        for (size_t i = 0; i < cells.size(); ++i) {
            if (parse_unsigned(cells[i]) != start + i) return false;
        }
        return cells.size() > 1;
    }

    /// Returns whether `cell` is an integer in a column without integers, or is outside the column's range by
    /// more than 4 times the mean gap between distinct values.
    bool is_outlier(std::string_view cell, char decimal) const {
        std::set<double> values;
        for (const std::string_view other : cells) {
            if (const auto value = parse_number(other, decimal); value && std::isfinite(*value))
                values.insert(*value);
        }
        const auto value = parse_number(cell, decimal);
        if (!value || values.empty()) return false;
        if (is_integer_cell(cell) && has_fractions_only()) return true;
        if (values.size() < 2) return false;
        const double low = *values.begin(), high = *values.rbegin();
        const double tolerance = 4 * (high - low) / (values.size() - 1);
        return *value < low - tolerance || *value > high + tolerance;
    }

    std::vector<std::string_view> cells;
};

/// Returns whether the cell is text, or the empty header cell above row names.
bool is_name_cell(const SampleRow& row, size_t column) {
    return is_text_cell(row.cells[column]) || (column == 0 && row.cells[0].empty());
}

/// Returns whether the row ends in 0: pandas restarts column indices at a concatenated label column.
bool has_index_restart(const SampleRow& row) {
    return row.get_trimmed_width() > 2 && row.cells[row.get_trimmed_width() - 1] == "0";
}

/// Returns whether the numbers in `row` increase strictly, ignoring a final restart at 0.
bool is_increasing(const SampleRow& row, char decimal) {
    const size_t end = row.get_trimmed_width() - (has_index_restart(row) ? 1 : 0);
    double previous = -HUGE_VAL;
    for (size_t i = 0; i < end; ++i) {
        if (is_name_cell(row, i)) continue;
        const double value = parse_number(row.cells[i], decimal).value_or(NAN);
        if (!(value > previous)) return false;
        previous = value;
    }
    return true;
}

/// Statistics that compare the cells of the first row with the columns below them.
struct FirstRowStatistics {
    FirstRowStatistics(SampleRows rows, char decimal) {
        for (size_t i = 0; i < rows[0].get_trimmed_width(); ++i) {
            const std::string& cell = rows[0].cells[i];
            const SampleColumn below(rows.subspan(1), i);
            if (is_name_cell(rows[0], i)) {
                has_text = true;
                has_text_above_numbers |= below.all_match(is_numeric_cell);
                has_repeated_text |= below.contains(cell);
                has_text_above_classes |= 4 * below.count_distinct() <= below.cells.size();
                continue;
            }
            is_index_sequence &= cell == std::to_string(numeric_count++);
            outlier_count += below.is_outlier(cell, decimal) ? 1 : 0;
            integer_above_fractions_count += is_integer_cell(cell) && below.has_fractions_only() ? 1 : 0;
        }
    }

    bool is_mostly_outliers() const { return outlier_count >= 2 && 2 * outlier_count > numeric_count; }

    size_t numeric_count = 0;
    size_t outlier_count = 0;
    size_t integer_above_fractions_count = 0;
    bool is_index_sequence = true;  ///< The numeric cells are 0, 1, 2, ...
    bool has_text = false;
    bool has_text_above_numbers = false;
    bool has_repeated_text = false;
    bool has_text_above_classes = false;
};

/// pandas reads an unnamed column back as "Unnamed: 0".
bool is_placeholder_name(const std::string& name) {
    return name.empty() || name == "#" || name.starts_with("Unnamed: ");
}

/// Returns whether `cell` has an integer value. Accepts "1.0", because NumPy writes all numbers as floats.
bool has_integer_value(std::string_view cell) {
    const auto value = parse_number(cell, cell.contains(',') ? ',' : '.');
    return value && *value == std::floor(*value);
}

bool is_index_column_name(const std::string& name) {
    static const std::set<std::string> names = {"id", "idx", "index", "no.", "nr"};
    return names.contains(to_lower_case(name));
}

}  // namespace

HeuristicResult detect_numeric_header(SampleRows rows, char decimal) {
    const SampleColumn index(rows.subspan(1), 0);
    if (rows[0].cells[0].empty() && (index.is_sequence_from(0) || index.is_sequence_from(1)))
        return HeuristicResult::yes;
    // Most tables return here, before the column statistics are computed.
    if (rows.size() == 1 || !is_increasing(rows[0], decimal)) return HeuristicResult::no;
    const FirstRowStatistics row(rows, decimal);
    if (row.numeric_count == 0) return HeuristicResult::no;
    if (row.is_index_sequence && row.has_text_above_numbers) return HeuristicResult::yes;
    if (row.has_repeated_text) return HeuristicResult::no;
    if (is_label_column_name(rows[0].cells[rows[0].get_trimmed_width() - 1])) return HeuristicResult::yes;

    const bool has_enough_rows = rows.size() > min_sample_rows;
    if (!row.is_index_sequence) {
        const bool is_suspicious = (has_enough_rows || has_index_restart(rows[0])) &&
                                   row.integer_above_fractions_count >= 2 &&
                                   2 * row.integer_above_fractions_count > row.numeric_count;
        return is_suspicious ? HeuristicResult::maybe : HeuristicResult::no;
    }
    const bool is_suspicious = has_enough_rows ? row.numeric_count >= 3 || row.outlier_count > 0
                                               : row.numeric_count >= 4 || row.is_mostly_outliers();
    if (row.has_text_above_classes && row.is_mostly_outliers()) return HeuristicResult::yes;
    return is_suspicious || (row.has_text && has_enough_rows) ? HeuristicResult::maybe : HeuristicResult::no;
}

bool differs_from_data(SampleRows rows, char decimal) {
    const FirstRowStatistics row(rows, decimal);
    return row.has_text_above_numbers || row.is_mostly_outliers();
}

HeuristicResult detect_row_names(const SampleRow& heading, SampleRows data, char separator) {
    const SampleColumn first(data, 0);
    const bool all_integers = first.all_match(is_integer_cell);
    if (!first.is_distinct() || (!all_integers && first.all_match(is_numeric_cell)))
        return HeuristicResult::no;
    if (heading.starts_quoted && data[0].starts_quoted) return HeuristicResult::yes;
    // A single word, or several space-separated words, is more often a title than a header. R row names start
    // at 1.
    const bool has_names = separator != ' ' && heading.non_empty_count > 1;
    if (first.is_sequence_from(1)) return has_names ? HeuristicResult::yes : HeuristicResult::maybe;
    if (has_names) return HeuristicResult::maybe;
    const bool looks_like_index =
        all_integers && !first.contains("0") &&
        (data.size() >= min_sample_rows || !SampleColumn(data, 1).all_match(is_integer_cell));
    return looks_like_index && heading.non_empty_count > 1 ? HeuristicResult::maybe : HeuristicResult::no;
}

size_t count_index_columns(const std::vector<std::string>& names, const SampleRow& typical, SampleRows data) {
    const auto is_index_column = [&](size_t column) {
        const SampleColumn cells(data, column);
        return is_placeholder_name(names[column]) ||
               (is_index_column_name(names[column]) && cells.all_match(has_integer_value) &&
                cells.is_distinct());
    };
    size_t index_column_count = 0;
    while (index_column_count < std::min(names.size(), typical.get_trimmed_width()) &&
           is_index_column(index_column_count))
        ++index_column_count;
    return index_column_count;
}

}  // namespace nearsim
