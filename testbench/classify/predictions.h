#pragma once

#include <nlohmann/json_fwd.hpp>

#include "nearsim/testbench/classify/class_labels.h"

namespace nearsim {

class ResultFiles;

/// Escapes `text` as a CSV cell. Text that a spreadsheet would evaluate as a formula gets a leading
/// apostrophe.
std::string escape_csv_cell(const std::string& text);

/// The predicted class and the actual label of each sample.
struct Predictions {
    /// An extra column of predictions.csv, written after `actual`.
    struct Column {
        std::string name;
        std::vector<std::string> cells;
    };

    const ClassLabels& classes;
    std::span<const uint32_t> predicted;
    std::span<const std::string> actual;         ///< Label text as in the input file.
    std::span<const uint32_t> source_indices{};  ///< Source index of each sample; empty if none was dropped.

    /// Writes predictions.csv.
    void write(ResultFiles& files, std::span<const Column> extra_columns = {}) const;

    /// Adds `metrics.accuracy`, `metrics.unseen_labels` (test labels that are not in the training set) and,
    /// for up to 100 classes, the `confusion` matrix (rows: actual class; columns: predicted class).
    void add_to_report(nlohmann::ordered_json& report) const;
};

}  // namespace nearsim
