#include <fast_float/fast_float.h>

#include <cmath>

#include "nearsim/io/cells.h"
#include "nearsim/io/columns.h"
#include "nearsim/io/label_check.h"
#include "nearsim/io/table_layout.h"

namespace nearsim {
namespace {

class TableReader {
public:
    TableReader(const ReaderInput& source, const TableSample& sample, const TableLayout& layout)
        : source_(source),
          layout_(layout),
          separator_(sample.separator),
          decimal_(sample.decimal),
          columns_(source, layout.width, layout.names, layout.index_column_count),
          rows_(source, layout.data, separator_, {layout.width, layout.starts_with_number}),
          is_numeric_column_(layout.width),
          row_values_(layout.width) {
        for (const size_t column : columns_.features) is_numeric_column_[column] = 1;
        if (source.options.labels == Labels::numbers) is_numeric_column_[*columns_.label] = 1;
    }

    Dataset read() {
        const Labels labels = source_.options.labels;
        Dataset dataset;
        const bool is_partitioned = source_.options.partition.partition_count > 1;
        const size_t max_row_count = is_partitioned
                                         ? skip_to_partition(dataset)
                                         : source_.apply_row_limit(std::min(
                                               layout_.data.count_remaining_non_empty(),
                                               layout_.data.get_remaining_text().size() / layout_.width + 1));
        Matrix<double> features(0, columns_.features.size());
        features.values.reserve(max_row_count * features.columns);
        if (labels == Labels::text) dataset.labels.reserve(max_row_count);
        while (row_count_ < (is_partitioned ? max_row_count : source_.apply_row_limit(row_count_ + 1)) &&
               rows_.read_next()) {
            if (!parse_row_fast() && !parse_row_general()) continue;
            for (const size_t column : columns_.features) features.values.push_back(row_values_[column]);
            if (labels == Labels::text) append_label(dataset);
            if (labels == Labels::numbers) dataset.targets.push_back(row_values_[*columns_.label]);
            ++row_count_;
        }
        if (!is_partitioned) dataset.file_row_count = row_count_ + count_remaining_rows(rows_);
        check_declared_row_count(dataset.file_row_count);
        if (!dataset.labels.empty()) check_labels(dataset);
        dataset.features = std::move(features);
        for (const size_t column : columns_.features) {
            if (column < columns_.names.size()) dataset.feature_names.push_back(columns_.names[column]);
        }
        return dataset;
    }

private:
    /// Skips to the first row of the partition, and returns the partition's row count.
    size_t skip_to_partition(Dataset& dataset) {
        dataset.file_row_count = count_remaining_rows(rows_);
        const size_t kept_count = source_.apply_row_limit(dataset.file_row_count);
        dataset.first_row = source_.options.partition.get_first_row(kept_count);
        for (size_t row = 0; row < dataset.first_row; ++row) skip_row(rows_);
        return source_.options.partition.get_row_count(kept_count);
    }

    /// Counts the remaining rows, including malformed ones, which are rejected only when parsed.
    static size_t count_remaining_rows(RowReader rows) {
        for (size_t count = 0;; ++count) {
            try {
                if (!skip_row(rows)) return count;
            } catch (const InputError&) {
                continue;
            }
        }
    }

    /// Skips one row. The row is split only if it may be empty or continue on the next line.
    static bool skip_row(RowReader& rows) {
        while (rows.read_next()) {
            const std::string_view line = rows.get_line();
            const bool is_simple_row = !line.contains('"') && line.find_first_of("0123456789") != line.npos;
            if (is_simple_row || !rows.split_cells().empty()) return true;
        }
        return false;
    }

    /// Fast path: parses a valid, unquoted row in one pass. Returns false for any other row.
    bool parse_row_fast() {
        const char* cursor = rows_.get_line().begin();
        const char* const end = rows_.get_line().end();
        const char separator = separator_;
        const bool is_space_separated = separator == ' ';
        const auto skip_padding = [&] {
            while (cursor != end && is_blank(*cursor) && (is_space_separated || *cursor != separator))
                ++cursor;
        };
        if (separator == decimal_) return false;
        const fast_float::parse_options options(fast_float::general, decimal_);
        for (size_t column = 0;; ++column) {
            skip_padding();
            const char* const start = cursor;
            if (is_numeric_column_[column] != 0) {
                cursor = fast_float::from_chars_advanced(cursor, end, row_values_[column], options).ptr;
                if (!std::isfinite(row_values_[column])) return false;
            } else {
                while (cursor != end && *cursor != '"' &&
                       (is_space_separated ? !is_blank(*cursor) : *cursor != separator))
                    ++cursor;
            }
            if (cursor == start) return false;
            if (column == columns_.label) label_ = trim_blanks({start, cursor});
            const char* const cell_end = cursor;
            skip_padding();
            if (column + 1 == row_values_.size()) return cursor == end;
            if (cursor == end || (is_space_separated ? cursor == cell_end : *cursor++ != separator))
                return false;
        }
    }

    /// General path: parses any row. Returns false if all cells are empty.
    bool parse_row_general() {
        const auto& cells = rows_.split_cells();
        if (cells.empty()) return false;
        size_t size = cells.size();
        while (size > layout_.width && cells[size - 1].empty()) --size;
        if (size != layout_.width) {
            source_.fail("row {} has {} columns, but the table has {}{}", rows_.get_line_number(), size,
                         layout_.width, row_count_ == 0 ? "; if it is a title, start it with \"# \"" : "");
        }
        for (size_t column = 0; column < size; ++column) {
            if (is_numeric_column_[column] != 0)
                row_values_[column] = parse_numeric_cell(cells[column], column);
        }
        if (columns_.label) label_ = cells[*columns_.label];
        return true;
    }

    double parse_numeric_cell(std::string_view cell, size_t column) const {
        if (cell.empty()) fail_cell(column, "the cell is empty");
        const auto value = parse_number(cell, decimal_);
        if (!value) fail_cell(column, format_excerpt(cell) + " is not a number" + make_error_hint(cell));
        if (!std::isfinite(*value) && !source_.is_point_cloud())
            fail_cell(column, format_excerpt(cell) + " is not a finite number");
        return *value;
    }

    void append_label(Dataset& dataset) {
        if (row_count_ == 0) first_line_ = rows_.get_line_number();
        if (!source_.is_point_cloud() || !is_nan_text(label_))
            label_validator_.add_label(label_, rows_.get_line_number());
        dataset.labels.emplace_back(label_);
    }

    void check_labels(const Dataset& dataset) const {
        if (const auto error = label_validator_.find_missing_label())
            source_.fail("{}: {}", columns_.format_location(error->line, *columns_.label), error->message);
        if (layout_.header_is_undetermined && dataset.first_row == 0 &&
            label_validator_.has_single_text_label() && is_text_cell(dataset.labels[0])) {
            source_.fail_at(first_line_,
                            "the label {} is text and all others are numeric, so this row may be a header; "
                            "set `header` to yes or no",
                            format_excerpt(dataset.labels[0]));
        }
    }

    void check_declared_row_count(size_t rows) const {
        if (layout_.row_count_line == 0 || layout_.declared_row_count == rows) return;
        source_.fail_at(layout_.row_count_line,
                        "this line is read as a point count of {}, but {} rows follow; if it is a title, "
                        "start it with \"# \"",
                        layout_.declared_row_count, rows);
    }

    std::string make_error_hint(std::string_view cell) const {
        if (cell.starts_with('#')) return " but a spreadsheet error; a comment starts with \"# \"";
        if (parse_number(cell, decimal_ == '.' ? ',' : '.')) {
            return fmt::format(
                " with '{}' as the decimal mark; set `decimal`, and use no thousands separators", decimal_);
        }
        const bool has_digit = cell.find_first_of("0123456789") != std::string_view::npos;
        std::string hint = has_digit ? "; remove any units or thousands separators" : "";
        if (row_count_ == 0 && !has_digit)
            hint += "; if this column contains text, set it as `label_column` or omit it from `columns`";
        if (row_count_ == 0 && layout_.header_is_undetermined)
            hint += "; set `header` to yes if this row is a header";
        return hint;
    }

    [[noreturn]] void fail_cell(size_t column, const std::string& error) const {
        source_.fail("{}: {}", columns_.format_location(rows_.get_line_number(), column), error);
    }

    const ReaderInput& source_;
    const TableLayout& layout_;
    char separator_;
    char decimal_;
    ColumnSelection columns_;
    RowReader rows_;
    std::vector<char> is_numeric_column_;
    std::vector<double> row_values_;  ///< Numeric values of the current row, by column.
    std::string_view label_;
    LabelValidator label_validator_;
    size_t first_line_ = 0;
    size_t row_count_ = 0;
};

}  // namespace

Dataset read_table(const ReaderInput& source) {
    check_is_text(source);
    const TableSample sample(source);
    const TableLayout layout = detect_layout(source, sample);
    return TableReader(source, sample, layout).read();
}

}  // namespace nearsim
