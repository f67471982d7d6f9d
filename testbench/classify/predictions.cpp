#include "nearsim/testbench/classify/predictions.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "nearsim/io/text.h"
#include "nearsim/testbench/results/result_folder.h"

namespace nearsim {

std::string escape_csv_cell(const std::string& text) {
    const size_t start = text.find_first_not_of(" \n");
    const bool is_formula = text.size() > 1 && start != text.npos &&
                            text.find_first_of("=+-@\t\r") == start &&
                            !std::isfinite(parse_number(text).value_or(NAN));
    std::string cell = is_formula ? "'" + text : text;
    // Some spreadsheets also split at semicolons and tabs.
    if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
    for (size_t quote = 0; (quote = cell.find('"', quote)) != std::string::npos; quote += 2)
        cell.insert(quote, 1, '"');
    return '"' + cell + '"';
}

void Predictions::write(ResultFiles& files, std::span<const Column> extra_columns) const {
    OutputFile file = files.open("predictions.csv");
    file.print("sample,predicted,actual");
    for (const Column& column : extra_columns) file.print(",{}", column.name);
    for (size_t sample = 0; sample < predicted.size(); ++sample) {
        // Faulty hardware may return an out-of-range class index; the scoreboard reports that.
        const bool is_valid_class = predicted[sample] < classes.size();
        file.print(FMT_COMPILE("\n{},{},{}"), source_indices.empty() ? sample : source_indices[sample],
                   is_valid_class ? escape_csv_cell(classes.get_names()[predicted[sample]]) : "",
                   escape_csv_cell(actual[sample]));
        for (const Column& column : extra_columns)
            file.print(FMT_COMPILE(",{}"), escape_csv_cell(column.cells[sample]));
    }
    file.print("\n");
    file.close();
}

void Predictions::add_to_report(nlohmann::ordered_json& report) const {
    constexpr size_t max_confusion_classes = 100;
    const size_t confusion_size = classes.size() <= max_confusion_classes ? classes.size() : 0;
    const std::vector<uint32_t> actual_classes = classes.get_class_indices(actual);
    std::vector counts(confusion_size, std::vector<uint64_t>(confusion_size));
    double correct_count = 0;
    for (size_t sample = 0; sample < predicted.size(); ++sample) {
        correct_count += actual_classes[sample] == predicted[sample] &&
                                 actual_classes[sample] != ClassLabels::unknown_class
                             ? 1
                             : 0;
        if (actual_classes[sample] < confusion_size && predicted[sample] < confusion_size)
            ++counts[actual_classes[sample]][predicted[sample]];
    }
    report["metrics"]["accuracy"] = correct_count / static_cast<double>(predicted.size());
    if (const auto unseen_count = std::ranges::count(actual_classes, ClassLabels::unknown_class);
        unseen_count > 0)
        report["metrics"]["unseen_labels"] = unseen_count;
    if (confusion_size > 0) report["confusion"] = {{"classes", classes.get_names()}, {"counts", counts}};
}

}  // namespace nearsim
