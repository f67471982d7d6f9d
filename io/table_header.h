#pragma once

#include <span>

#include "nearsim/io/table_sample.h"

// Heuristics that detect numeric headers and index columns from the first rows of a table.
namespace nearsim {

using SampleRows = std::span<const SampleRow>;
enum class HeuristicResult { no, maybe, yes };

/// Estimates whether rows[0] is a header of increasing numbers and optional names, such as pandas' 0, 1, 2.
HeuristicResult detect_numeric_header(SampleRows rows, char decimal);
/// Returns whether rows[0] has text above a numeric column, or is an outlier in most columns.
bool differs_from_data(SampleRows rows, char decimal);

/// Estimates whether the first column holds row names, given a `heading` with one cell fewer than the data.
HeuristicResult detect_row_names(const SampleRow& heading, SampleRows data, char separator);
/// Returns the number of leading columns that hold row indices or row names.
size_t count_index_columns(const std::vector<std::string>& names, const SampleRow& typical, SampleRows data);

}  // namespace nearsim
