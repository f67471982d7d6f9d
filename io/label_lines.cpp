#include <algorithm>
#include <cmath>

#include "nearsim/io/cells.h"
#include "nearsim/io/label_check.h"
#include "nearsim/io/rows.h"

namespace nearsim {
namespace {

/// Detects a header line. With header=auto, the first line must be unique text that is not a missing-value
/// marker, and either the file has rows + 1 lines or all other labels are numeric.
bool starts_with_header(const ReaderInput& source, const std::vector<std::string>& labels, size_t rows) {
    if (labels.empty() || source.options.header != Header::automatic) {
        return !labels.empty() && source.options.header == Header::yes;
    }
    const auto is_number = [](const std::string& label) { return parse_number(label).has_value(); };
    if (is_number(labels[0]) || classify_missing_marker(labels[0]) != MissingValueScope::none ||
        std::count(labels.begin(), labels.end(), labels[0]) > 1)
        return false;
    return labels.size() == rows + 1 ||
           (labels.size() > 2 && std::all_of(labels.begin() + 1, labels.end(), is_number));
}

}  // namespace

Dataset read_label_lines(const ReaderInput& source, size_t rows) {
    check_is_text(source);
    const char decimal = source.options.decimal != 0 ? source.options.decimal : '.';
    const std::string_view separators = decimal == ',' ? ";\t" : ",;\t";
    std::vector<std::string> labels;
    std::vector<size_t> line_numbers;
    for (RowReader reader(source, LineReader(source.bytes), ';'); reader.read_next();) {
        const std::string_view line = trim_blanks(reader.get_line());
        const auto reject_multiple_columns = [&] {
            source.fail_at(reader.get_line_number(),
                           "has several columns; set `label_column`, or `decimal` for a decimal comma");
        };
        // Check first: splitting quoted CSV at semicolons would report a misplaced quote instead.
        if (line[0] == '"' && line.contains("\",\"")) reject_multiple_columns();
        const auto& cells = reader.split_cells();
        if (cells.empty()) continue;
        if (cells.size() > 1 || (line[0] != '"' && line.find_first_of(separators) != line.npos))
            reject_multiple_columns();
        labels.emplace_back(cells[0]);
        line_numbers.push_back(reader.get_line_number());
    }

    Dataset dataset;
    LabelValidator validator;
    for (size_t i = starts_with_header(source, labels, rows) ? 1 : 0; i < labels.size(); ++i) {
        if (source.options.labels == Labels::text) {
            validator.add_label(labels[i], line_numbers[i]);
            dataset.labels.push_back(std::move(labels[i]));
            continue;
        }
        const auto value = parse_number(labels[i], decimal);
        if (!value || !std::isfinite(*value))
            source.fail_at(line_numbers[i], "{} is not a finite number", format_excerpt(labels[i]));
        dataset.targets.push_back(*value);
    }
    if (const auto error = validator.find_missing_label()) source.fail_at(error->line, "{}", error->message);
    return dataset;
}

}  // namespace nearsim
