#pragma once

#include <filesystem>
#include <vector>

#include "nearsim/testbench/results/derived_files.h"

namespace nearsim {

/// Writes a self-contained HTML report of a run, a sweep, or a comparison of several runs. An existing `file`
/// is overwritten only if it is a nearsim report.
void write_report(const std::vector<std::filesystem::path>& directories, const std::filesystem::path& file);

}  // namespace nearsim
