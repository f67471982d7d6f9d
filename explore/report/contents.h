#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <vector>

namespace nearsim {

/// Returns the data that the report page renders: either `sweep`, or `runs`, each with its `name`, `summary`,
/// `scenario`, traces and `tables`.
nlohmann::ordered_json read_report_contents(const std::vector<std::filesystem::path>& directories);

}  // namespace nearsim
