#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

namespace nearsim {

/// Reads the last column of timing.csv or energy.csv, averaged over a few hundred intervals of a run that
/// ends at `end_ns`. Returns the interval boundaries as `edges_ns` and the per-block means as `blocks`, or
/// null if `file` does not exist.
nlohmann::ordered_json read_trace_curves(const std::filesystem::path& file, const std::string& column,
                                         double end_ns);

}  // namespace nearsim
