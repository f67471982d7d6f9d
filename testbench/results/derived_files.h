#pragma once

#include <filesystem>

// The files that sweeps and reports put into a result directory, and that a run must recognise.
namespace nearsim {

inline constexpr const char* sweep_journal_name = "journal.jsonl";
/// Default report names, in the first input directory.
inline constexpr const char* report_name = "report.html";
inline constexpr const char* comparison_name = "comparison.html";

/// Returns whether `file` starts like a page that `nearsim report` wrote.
bool is_report(const std::filesystem::path& file);
/// Removes the reports with the default names, which become stale when the results in `directory` are
/// replaced.
void remove_reports(const std::filesystem::path& directory);

}  // namespace nearsim
