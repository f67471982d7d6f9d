#include "nearsim/io/table_layout.h"

#include <algorithm>
#include <set>
#include <span>

#include "nearsim/io/cells.h"
#include "nearsim/io/table_header.h"

namespace nearsim {
namespace {

bool is_heading(const SampleRow& row) {
    return row.numeric_count == 0 && std::any_of(row.cells.begin(), row.cells.end(), is_text_cell);
}

/// Stop words identify a sentence that happens to have as many words as the table has columns.
bool is_stop_word(std::string_view word) {
    static const std::set<std::string_view> words = {"of",   "the", "and", "for", "from",
                                                     "with", "per", "is",  "are"};
    return words.contains(word);
}

const SampleRow& find_typical_row(const ReaderInput& source, const std::vector<SampleRow>& rows) {
    std::vector<const SampleRow*> numeric;
    for (const SampleRow& row : rows) {
        if (row.numeric_count > 0) numeric.push_back(&row);
    }
    if (numeric.empty() && source.labels_only && !rows.empty()) return rows.back();
    if (rows.empty()) source.fail("has no numeric rows");
    if (numeric.empty())
        source.fail("has no numeric rows: row {} starts with {}", rows.back().line,
                    format_excerpt(rows.back().cells[0]));
    std::stable_sort(numeric.begin(), numeric.end(), [](auto* a, auto* b) {
        return std::tie(a->numeric_count, a->non_empty_count) <
               std::tie(b->numeric_count, b->non_empty_count);
    });
    return *numeric[numeric.size() / 2];
}

/// Returns whether `row` has text in a numeric column. A data row of missing values and a label does not.
bool has_text_in_numeric_column(const SampleRow& row, const SampleRow& typical) {
    if (row.cells.size() != typical.cells.size()) return true;
    for (size_t i = 0; i < row.cells.size(); ++i) {
        if (is_text_cell(row.cells[i]) && !is_text_cell(typical.cells[i])) return true;
    }
    return false;
}

/// Returns whether a row whose width differs from the data is text or a date, not a truncated data row.
bool looks_like_title(const SampleRow& row, const SampleRow& typical) {
    if (is_text_cell(row.cells[0])) return true;
    const auto is_text = [](const std::string& cell) {
        const auto are_letters = [](unsigned char a, unsigned char b) {
            return (std::isalpha(a) != 0 || a > 127) && (std::isalpha(b) != 0 || b > 127);
        };
        return starts_with_date(cell) ||
               (classify_missing_marker(cell) == MissingValueScope::none && !is_numeric_cell(cell) &&
                std::ranges::adjacent_find(cell, are_letters) != cell.end());
    };
    const bool first_cell_differs = is_numeric_cell(typical.cells[0]) && !is_numeric_cell(row.cells[0]);
    return (first_cell_differs || typical.numeric_count == typical.non_empty_count) &&
           std::ranges::any_of(row.cells, is_text);
}

/// Returns the number of title and header rows. A row that could be malformed data is counted only if a
/// definite title or header row follows it.
size_t count_preamble_rows(const std::vector<SampleRow>& rows, const SampleRow& typical) {
    const auto has_no_unit = [](const std::string& cell) { return cell.empty() || cell == "-"; };
    size_t count = 0;
    bool under_header = false;
    for (size_t i = 0; &rows[i] != &typical; ++i) {
        const SampleRow& row = rows[i];
        const bool is_full_width = row.get_trimmed_width() == typical.get_trimmed_width();
        if (is_heading(row)) {
            if (has_text_in_numeric_column(row, typical)) count = i + 1;
            under_header |= is_full_width;
            continue;
        }
        const bool is_units = i > 0 && count == i && std::ranges::all_of(row.cells, has_no_unit);
        const bool is_data =
            (under_header && !is_text_cell(row.cells[0])) ||
            (row.numeric_count >= typical.numeric_count && row.non_empty_count == typical.non_empty_count);
        if (is_data && !is_units) break;
        const bool may_be_title = !under_header && !is_full_width && !is_text_cell(typical.cells[0]);
        if (is_units || (may_be_title && looks_like_title(row, typical))) count = i + 1;
    }
    return count;
}

/// Returns the row with the most distinct names among consecutive header rows, such as names above units.
const SampleRow& select_name_row(SampleRows above, size_t width) {
    const auto count_distinct_names = [](const SampleRow& row) {
        std::set<std::string_view> names(row.cells.begin(), row.cells.end());
        return names.size() - names.count("");
    };
    const SampleRow* best = &above.back();
    for (size_t i = above.size() - 1; i-- > 0 && above[i].line + 1 == above[i + 1].line;) {
        if (above[i].get_trimmed_width() == width &&
            count_distinct_names(above[i]) > count_distinct_names(*best))
            best = &above[i];
    }
    return *best;
}

/// Finds the first data row of a sample, and reads the column names from the rows above it.
class LayoutDetector {
public:
    LayoutDetector(const ReaderInput& source, const TableSample& sample)
        : source_(source),
          sample_(sample),
          rows_(sample.rows),
          typical_(find_typical_row(source, sample.rows)),
          header_(source.options.header),
          preamble_row_count_(typical_.numeric_count == 0 ? 1 : count_preamble_rows(sample.rows, typical_)),
          first_data_row_(preamble_row_count_),
          layout_{LineReader(source.bytes), typical_.get_trimmed_width()} {}

    TableLayout detect() {
        if (header_ == Header::no && preamble_row_count_ > 0 &&
            matches_data_width(rows_[preamble_row_count_ - 1]))
            first_data_row_ = --preamble_row_count_;
        check_has_data();
        parse_row_count_line();
        if (header_ != Header::no && !try_short_header() && !try_text_header() && !try_numeric_header()) {
            layout_.header_is_undetermined = !try_comment_header();
            if (layout_.header_is_undetermined) check_title_is_not_header();
        }
        check_has_data();
        layout_.data = rows_[first_data_row_].start;
        layout_.starts_with_number = is_numeric_cell(typical_.cells[0]);
        layout_.index_column_count = count_index_columns(layout_.names, typical_, get_data_rows());
        return layout_;
    }

private:
    SampleRows get_data_rows() const { return rows_.subspan(first_data_row_); }

    void check_has_data() const {
        if (first_data_row_ >= rows_.size()) source_.fail("has no rows below its header");
    }

    /// Returns whether `heading` matches the data width. Data rows may end in empty cells.
    bool matches_data_width(const SampleRow& heading) const {
        return heading.get_trimmed_width() >= typical_.get_trimmed_width() &&
               heading.get_trimmed_width() <= typical_.cells.size();
    }

    /// A single integer above wider rows is the row count, as in .pts files.
    void parse_row_count_line() {
        const SampleRow& row = rows_[first_data_row_];
        const auto count = parse_unsigned(row.cells[0]);
        if (!count || row.non_empty_count > 1 || typical_.non_empty_count == 1 || get_data_rows().size() == 1)
            return;
        layout_.declared_row_count = *count;
        layout_.row_count_line = row.line;
        ++first_data_row_;
    }

    /// R omits the header cell above the row names.
    bool try_short_header() {
        if (preamble_row_count_ == 0) return false;
        const SampleRow& heading = rows_[preamble_row_count_ - 1];
        if (heading.cells.size() + 1 != typical_.cells.size() ||
            heading.non_empty_count + 1 != typical_.get_trimmed_width())
            return false;
        const HeuristicResult row_names = detect_row_names(heading, get_data_rows(), sample_.separator);
        const auto is_header = [&](const SampleRow& row) { return matches_data_width(row); };
        const bool may_be_units = !get_data_rows()[0].starts_quoted &&
                                  std::ranges::any_of(rows_.first(preamble_row_count_), is_header);
        if (row_names == HeuristicResult::no || may_be_units) return false;
        if (row_names == HeuristicResult::maybe && header_ != Header::yes) {
            source_.fail_at(heading.line,
                            "the header has {} columns, but the rows have {}; set `header` to yes if they "
                            "start with row names, or to no if it is a title",
                            heading.non_empty_count, layout_.width);
        }
        layout_.names = heading.cells;
        layout_.names.insert(layout_.names.begin(), "");
        layout_.names.resize(layout_.width);
        return true;
    }

    /// Uses the last header row that is as wide as the data. A units row below it may be narrower.
    bool try_text_header() {
        size_t end = preamble_row_count_;
        while (end > 0 && rows_[end - 1].get_trimmed_width() < typical_.get_trimmed_width()) --end;
        if (end == 0 || !matches_data_width(rows_[end - 1])) return false;
        // In a space-separated file, a title above a numeric header may match the width by chance.
        if (sample_.separator == ' ' &&
            detect_numeric_header(get_data_rows(), sample_.decimal) == HeuristicResult::yes)
            return false;
        set_column_names(rows_.first(end));
        return true;
    }

    /// Uses the first data row as a header that contains numbers, if it is detected as one.
    bool try_numeric_header() {
        const HeuristicResult numeric_header = detect_numeric_header(get_data_rows(), sample_.decimal);
        const bool has_comment = !parse_comment_names().empty();
        if (header_ == Header::yes) {
            const bool has_other_header_candidate =
                preamble_row_count_ > 0 || has_comment || layout_.row_count_line != 0;
            if (has_other_header_candidate && numeric_header == HeuristicResult::no &&
                !differs_from_data(get_data_rows(), sample_.decimal))
                return false;
        } else if (numeric_header != HeuristicResult::yes) {
            // For a label file, the sample count determines whether there is a header.
            if (numeric_header == HeuristicResult::no || has_comment || source_.labels_only ||
                layout_.row_count_line != 0)
                return false;
            source_.fail_at(rows_[first_data_row_].line,
                            "these increasing numbers may be a header or data; set `header` to yes or no");
        }
        set_column_names(rows_.subspan(first_data_row_++, 1));
        return true;
    }

    void set_column_names(SampleRows headings) {
        layout_.width = std::clamp(headings.back().get_trimmed_width(), layout_.width, typical_.cells.size());
        layout_.names = select_name_row(headings, layout_.width).cells;
        layout_.names.resize(layout_.width);
    }

    /// NumPy and CloudCompare write the header as a comment, and "#,x,y" looks like one.
    std::vector<std::string> parse_comment_names() const {
        RowReader comment(source_, LineReader(rows_[preamble_row_count_].comment), sample_.separator);
        try {
            if (!comment.read_next()) return {};
            std::vector<std::string_view> cells = comment.split_cells();
            if (cells.size() != typical_.cells.size() || std::ranges::any_of(cells, is_numeric_cell))
                return {};
            if (sample_.separator == ' ' && std::ranges::any_of(cells, is_stop_word)) return {};
            while (cells.back().empty()) cells.pop_back();
            return {cells.begin(), cells.end()};
        } catch (const InputError&) {
            return {};  // A comment may contain unbalanced quotes.
        }
    }

    /// Reads column names from the comment. Returns whether the comment is definitely the header.
    bool try_comment_header() {
        layout_.names = parse_comment_names();
        // As with a header, a named column counts even if its cells are empty.
        layout_.width = std::max(layout_.width, layout_.names.size());
        return header_ == Header::yes && !layout_.names.empty();
    }

    /// Throws InputError if the line above headerless data is probably a header of the wrong width.
    void check_title_is_not_header() const {
        if (preamble_row_count_ == 0) return;
        const SampleRow& above = rows_[preamble_row_count_ - 1];
        const bool has_names = sample_.separator != ' ' && above.non_empty_count > 1;
        if (!has_names && header_ != Header::yes) return;
        source_.fail_at(
            above.line,
            "the header has {} columns, but the rows have {}; if it is a title, {}set `header` to no",
            above.get_trimmed_width(), layout_.width, header_ == Header::yes ? "remove it or " : "");
    }

    const ReaderInput& source_;
    const TableSample& sample_;
    SampleRows rows_;
    const SampleRow& typical_;
    Header header_;
    size_t preamble_row_count_;  ///< Number of title and header rows.
    size_t first_data_row_;      ///< Index of the first row currently classified as data.
    TableLayout layout_;
};

}  // namespace

TableLayout detect_layout(const ReaderInput& source, const TableSample& sample) {
    return LayoutDetector(source, sample).detect();
}

}  // namespace nearsim
