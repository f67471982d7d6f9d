#include "nearsim/io/table_sample.h"

#include <algorithm>

#include "nearsim/io/cells.h"

namespace nearsim {
namespace {

/// The first rows split at one candidate separator, with the cell counts that score the candidate.
struct SeparatorCandidate {
    SeparatorCandidate(const ReaderInput& source, char candidate) : separator(candidate) {
        constexpr size_t max_rows = 256, min_rows = 16, max_bytes = 1 << 16;
        RowReader reader(source, LineReader(source.bytes), separator);
        try {
            for (LineReader start = reader.get_line_reader(); rows.size() < max_rows && reader.read_next();
                 start = reader.get_line_reader()) {
                const bool quoted = trim_blanks(reader.get_line()).starts_with('"');
                add_row({start, reader.get_line_number(), reader.get_comment(), quoted, {}},
                        reader.split_cells());
                if (rows.size() >= min_rows &&
                    source.bytes.size() - start.get_remaining_text().size() > max_bytes)
                    break;
            }
        } catch (const InputError&) {
            parse_error = std::current_exception();
        }
    }

    void add_row(SampleRow row, const std::vector<std::string_view>& cells) {
        if (cells.empty()) return;
        row.cells.assign(cells.begin(), cells.end());
        for (const std::string_view cell : cells) {
            row.non_empty_count += cell.empty() ? 0 : 1;
            row.numeric_count += is_numeric_cell(cell) ? 1 : 0;
        }
        numeric_count += row.numeric_count;
        if (row.numeric_count > 0) non_numeric_count += row.non_empty_count - row.numeric_count;
        rows.push_back(std::move(row));
    }

    bool has_uniform_width() const {
        return !parse_error && !rows.empty() && rows[0].cells.size() > 1 &&
               std::ranges::all_of(
                   rows, [&](const SampleRow& row) { return row.cells.size() == rows[0].cells.size(); });
    }

    /// Scores are per-row means, because a wrong separator can end the sample early.
    double get_numeric_per_row() const {
        return static_cast<double>(numeric_count) / std::max<size_t>(rows.size(), 1);
    }
    size_t get_non_numeric_per_row() const {
        return (non_numeric_count + rows.size() / 2) / std::max<size_t>(rows.size(), 1);
    }

    char separator;
    std::vector<SampleRow> rows;
    size_t numeric_count = 0;
    size_t non_numeric_count = 0;
    std::exception_ptr parse_error;
};

SeparatorCandidate detect_separator(const ReaderInput& source) {
    if (source.options.separator != 0) return {source, source.options.separator};
    SeparatorCandidate best(source, '\t');
    for (const char separator : {';', '|', ','}) {
        if (!source.bytes.substr(0, 1 << 20).contains(separator)) continue;
        SeparatorCandidate other(source, separator);
        // A label file may contain only text.
        const bool is_more_informative =
            source.labels_only ? other.has_uniform_width() : other.parse_error != nullptr;
        if (other.get_numeric_per_row() > best.get_numeric_per_row() ||
            (best.numeric_count == 0 && is_more_informative)) {
            best = std::move(other);
        }
    }
    // Spaces also occur as padding and in labels, so they are chosen only if they score clearly higher.
    SeparatorCandidate spaces(source, ' ');
    const bool has_fewer_non_numeric = spaces.get_non_numeric_per_row() < best.get_non_numeric_per_row() &&
                                       spaces.numeric_count >= best.numeric_count;
    const bool has_more_numeric =
        spaces.numeric_count > 0 &&
        best.get_numeric_per_row() < 0.5 * std::min(spaces.get_numeric_per_row(), 1.0);
    const bool has_better_diagnostic =
        best.numeric_count == 0 && !best.parse_error && spaces.parse_error && !source.labels_only;
    return has_fewer_non_numeric || has_more_numeric || has_better_diagnostic ? spaces : best;
}

/// Statistics on the use of one candidate decimal mark in a sample.
struct DecimalMarkStatistics {
    DecimalMarkStatistics(const std::vector<SampleRow>& rows, char mark) {
        for (const SampleRow& row : rows) {
            for (const std::string& cell : row.cells) {
                if (!cell.contains(mark) || !parse_number(cell, mark)) continue;
                if (use_count++ == 0) std::tie(first_line, first_cell) = std::tie(row.line, cell);
                // The comma in "1,234" may be a thousands separator; in "0,234", "1,23" and "1234,567" it
                // cannot be.
                const auto digits = std::string_view(cell).substr(cell.find_first_not_of("+-"));
                const size_t mark_index = digits.find(mark);
                is_decimal |=
                    mark_index < 1 || mark_index > 3 || digits[0] == '0' || digits.size() != mark_index + 4;
            }
        }
    }

    size_t use_count = 0;
    bool is_decimal = false;
    size_t first_line = 0;
    std::string_view first_cell;
};

char detect_decimal(const ReaderInput& source, const std::vector<SampleRow>& rows, char separator) {
    const DecimalMarkStatistics point(rows, '.'), comma(rows, ',');
    // Locales that separate cells with semicolons use '.' as the thousands separator.
    const DecimalMarkStatistics* ambiguous = comma.use_count > 0                       ? &comma
                                             : point.use_count > 0 && separator == ';' ? &point
                                                                                       : nullptr;
    if (ambiguous != nullptr && !point.is_decimal && !comma.is_decimal) {
        source.fail_at(
            ambiguous->first_line,
            "{} is ambiguous (decimal mark or thousands separator); set `decimal`, or save the file without "
            "thousands separators",
            format_excerpt(ambiguous->first_cell));
    }
    return comma.is_decimal && (comma.use_count > point.use_count || !point.is_decimal) ? ',' : '.';
}

}  // namespace

TableSample::TableSample(const ReaderInput& source) {
    SeparatorCandidate best = detect_separator(source);
    if (best.numeric_count == 0 && best.parse_error) std::rethrow_exception(best.parse_error);
    separator = best.separator;
    rows = std::move(best.rows);
    decimal = source.options.decimal != 0 ? source.options.decimal : detect_decimal(source, rows, separator);
}

}  // namespace nearsim
