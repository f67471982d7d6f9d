#include "nearsim/io/columns.h"

#include <algorithm>

#include "nearsim/io/cells.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

/// Finds a column by name. An exact match takes precedence over a case-insensitive match.
std::optional<size_t> find_column(const ReaderInput& source, const std::vector<std::string>& names,
                                  const std::string& selector) {
    const bool exact = std::ranges::contains(names, selector);
    const std::string lower = to_lower_case(selector);
    std::optional<size_t> found;
    for (size_t column = 0; column < names.size(); ++column) {
        if (names[column].size() != selector.size()) continue;
        if (exact ? names[column] != selector : to_lower_case(names[column]) != lower) continue;
        if (found) source.fail("two columns are named {}; select one by index", format_excerpt(selector));
        found = column;
    }
    return found;
}

/// Resolves a column name, index or range to the first and last column index.
std::pair<size_t, size_t> resolve_column_range(const ReaderInput& source, size_t width,
                                               const std::vector<std::string>& names,
                                               const std::string& selector) {
    if (const auto column = find_column(source, names, selector)) return {*column, *column};
    const size_t dash = selector.find('-');
    const auto first = parse_unsigned(selector.substr(0, dash));
    const auto last = dash == std::string::npos ? first : parse_unsigned(selector.substr(dash + 1));
    if (first && last && *first <= *last && *last < width) return {*first, *last};

    constexpr size_t max_listed_names = 12;
    std::string name_list = names.empty() ? " and have no names" : " and are named";
    for (size_t i = 0; i < std::min(names.size(), max_listed_names); ++i)
        name_list.append(" ").append(format_excerpt(names[i]));
    source.fail("has no column {}; its columns are numbered 0 to {}{}{}", format_excerpt(selector), width - 1,
                name_list, names.size() > max_listed_names ? " ..." : "");
}

std::vector<size_t> find_coordinate_columns(const ReaderInput& source, size_t width,
                                            const std::vector<std::string>& names,
                                            size_t index_column_count) {
    std::vector<size_t> axes;
    for (const char* axis : {"x", "y", "z"}) {
        if (const auto column = find_column(source, names, axis)) axes.push_back(*column);
    }
    if (axes.size() == 3) return axes;
    if (source.options.format == Format::xyz && width >= index_column_count + 3)
        return {index_column_count, index_column_count + 1, index_column_count + 2};
    source.fail("has no x, y and z columns; select the coordinates with `columns`");
}

/// Returns the last column. Throws InputError if only an earlier column is named like a label column.
size_t get_default_label_column(const ReaderInput& source, size_t width,
                                const std::vector<std::string>& names) {
    const auto label_name = std::find_if(names.rbegin(), names.rend(), is_label_column_name);
    if (label_name != names.rend() && label_name != names.rbegin()) {
        source.fail("column {} is not the last column; set `label_column` to select the labels",
                    format_excerpt(*label_name));
    }
    return width - 1;
}

}  // namespace

ColumnSelection::ColumnSelection(const ReaderInput& source, size_t width,
                                 std::vector<std::string> column_names, size_t index_column_count)
    : names(std::move(column_names)) {
    const ReadOptions& options = source.options;
    if (width == 0) source.fail("has no columns");
    if (names.size() > width) names.resize(width);
    if (!options.label_column.empty()) {
        const auto [first, last] = resolve_column_range(source, width, names, options.label_column);
        if (first != last) source.fail("`label_column` must be one column, not {}", options.label_column);
        label = first;
    } else if (options.labels != Labels::none) {
        label = get_default_label_column(source, width, names);
    }
    if (source.labels_only) {
        if (width > 1 && options.label_column.empty()) {
            source.fail("has {} columns; set `label_column` to select the labels", width);
        }
        return;
    }

    for (const std::string& selector : options.columns) {
        const auto [first, last] = resolve_column_range(source, width, names, selector);
        for (size_t column = first; column <= last; ++column) features.push_back(column);
        if (features.size() > max_dimensions) break;
    }
    if (options.columns.empty() && source.is_point_cloud()) {
        features = find_coordinate_columns(source, width, names, index_column_count);
    } else if (options.columns.empty()) {
        for (size_t column = index_column_count; column < width; ++column) {
            if (column != label) features.push_back(column);
        }
    }
    if (features.empty()) {
        source.fail("has no feature column, only the label column{}",
                    index_column_count > 0 ? " and index columns; list these in `columns` to use them" : "");
    }
    if (features.size() > max_dimensions) {
        source.fail("dimension count {} exceeds the limit of {}", features.size(), max_dimensions);
    }
    if (label && std::ranges::contains(features, *label)) {
        source.fail("column index {} is both a feature and the label; set `columns` or `label_column`",
                    *label);
    }
    // `label_column` then only excludes the column from the features.
    if (options.labels == Labels::none) label.reset();
}

std::string ColumnSelection::format_location(size_t row_number, size_t column) const {
    const std::string name = column < names.size() ? fmt::format(" ({})", format_excerpt(names[column])) : "";
    return fmt::format("row {}, column {}{}", row_number, column + 1, name);
}

}  // namespace nearsim
