#include "nearsim/explore/report/contents.h"

#include <fmt/format.h>

#include <climits>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "nearsim/core/error.h"
#include "nearsim/core/file.h"
#include "nearsim/core/presets.h"
#include "nearsim/explore/report/trace_curves.h"
#include "nearsim/testbench/results/derived_files.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_compared_runs = 64;
constexpr size_t max_report_cells = 2'000'000;
constexpr int max_json_depth = 32;

Json read_result(const fs::path& file, const std::vector<std::string>& required_keys) {
    const auto check_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > max_json_depth)
            throw InputError(fmt::format("{}: JSON nesting depth exceeds {}", file.string(), max_json_depth));
        return true;
    };
    Json json = Json::parse(read_file(file), check_depth, false);
    if (!json.contains("version"))
        throw InputError(file.string() + ": truncated, or not a nearsim result file");
    if (json["version"] != 1) {
        throw InputError(fmt::format("{}: this nearsim reads results of version 1, not {:.20}", file.string(),
                                     json["version"].dump()));
    }
    for (const std::string& key : required_keys) {
        if (!json.contains(Json::json_pointer("/" + key)))
            throw InputError(fmt::format("{}: '{}' is missing", file.string(), key));
    }
    return json;
}

/// Returns the last `component_count` components of the absolute path.
std::string get_path_suffix(const fs::path& directory, size_t component_count) {
    fs::path name, remaining = fs::absolute(directory / "").lexically_normal().parent_path();
    for (; component_count > 0 && remaining.has_filename();
         --component_count, remaining = remaining.parent_path())
        name = name.empty() ? remaining.filename() : remaining.filename() / name;
    return name;
}

/// Returns the shortest path suffixes that distinguish the directories.
std::vector<std::string> make_unique_names(const std::vector<fs::path>& directories) {
    std::vector<std::string> names;
    for (size_t component_count = 1; names.size() < directories.size() && component_count <= PATH_MAX / 2;
         ++component_count) {
        names.clear();
        for (const fs::path& directory : directories) {
            if (std::ranges::contains(names, get_path_suffix(directory, component_count))) break;
            names.push_back(get_path_suffix(directory, component_count));
        }
    }
    if (names.size() < directories.size())
        throw InputError(directories[names.size()].string() + " is given twice");
    return names;
}

Json read_run_contents(const fs::path& directory, const std::string& name) {
    if (!fs::is_directory(directory)) throw InputError(directory.string() + ": not a directory");
    if (fs::exists(directory / "sweep.json"))
        throw InputError(directory.string() + " contains a sweep; only runs can be compared");
    if (fs::exists(directory / sweep_journal_name))
        throw InputError(directory.string() + " contains an unfinished sweep; run it again to resume it");
    if (!fs::exists(directory / "summary.json"))
        throw InputError(directory.string() + " contains no finished run or sweep: summary.json is missing");
    Json run{{"name", name}, {"summary", read_result(directory / "summary.json", {"pipeline"})}};
    if (fs::exists(directory / "scenario.yaml")) run["scenario"] = read_file(directory / "scenario.yaml");
    if (const Json end = run["summary"].value("time_ns", Json()); end.is_number()) {
        run["power"] = read_trace_curves(directory / "energy.csv", "power_mw", end);
        run["utilisation"] = read_trace_curves(directory / "timing.csv", "utilisation", end);
    }
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(directory), {})) {
        const std::string table = file.filename(), kind = table.substr(0, table.find('.'));
        if (table.ends_with(".csv") && (kind == "pairs" || kind == "incremental"))
            run["tables"][table] = read_file(file);
    }
    return run;
}

/// Removes the per-block columns. For the largest sweeps, a browser can handle only the totals.
void remove_block_columns(Json& table) {
    const Json columns = table["columns"];
    const auto filter_cells = [&](Json& cells) {
        Json kept = Json::array();
        for (size_t i = 0; i < cells.size(); ++i) {
            if (!columns.at(i).get_ref<const std::string&>().starts_with("blocks.")) kept.push_back(cells[i]);
        }
        cells = std::move(kept);
    };
    filter_cells(table["columns"]);
    for (Json& row : table["rows"]) filter_cells(row);
}

/// Returns the comments of the built-in DRAM presets, which cite the sources of their supply currents.
Json get_dram_preset_comments() {
    Json notes = Json::object();
    for (const BuiltInFile& file : get_built_in_files()) {
        const std::string name(file.name);
        if (file.directory != "presets" ||
            load_preset("presets", Node::make_scalar(name)).extract("type").text != "dram")
            continue;
        std::string comments;
        std::istringstream lines{std::string(file.text)};
        for (std::string line; std::getline(lines, line);)
            comments += line.starts_with('#') ? line.substr(1) : "";
        notes[name] = comments;
    }
    return notes;
}

}  // namespace

Json read_report_contents(const std::vector<fs::path>& directories) {
    if (directories.size() == 1 && fs::exists(directories[0] / "sweep.json")) {
        Json sweep = read_result(directories[0] / "sweep.json",
                                 {"keys", "points/columns", "points/rows", "host/rows"});
        Json& points = sweep["points"];
        if (points["rows"].size() * points["columns"].size() > max_report_cells) remove_block_columns(points);
        return {{"sweep", std::move(sweep)}, {"presets", get_dram_preset_comments()}};
    }
    if (directories.size() > max_compared_runs)
        throw InputError(
            fmt::format("{} runs to compare, and the limit is {}", directories.size(), max_compared_runs));
    const std::vector<std::string> names = make_unique_names(directories);
    Json runs = Json::array();
    for (size_t i = 0; i < directories.size(); ++i)
        runs.push_back(read_run_contents(directories[i], names[i]));
    return {{"runs", std::move(runs)}, {"presets", get_dram_preset_comments()}};
}

}  // namespace nearsim
