#include "support/command.h"

#include <sstream>

#include "nearsim/cosim/tools.h"

namespace nearsim::test {

ProcessResult run_program(const StringList& command) {
    const ToolResult result = run_tool(command, {"the test", 0, {}});
    return {result.status, result.out, result.err};
}

ProcessResult run_nearsim(StringList arguments) {
    arguments.insert(arguments.begin(), NEARSIM_COMMAND);
    return run_program(arguments);
}

std::filesystem::path get_bundled_scenario(const std::string& name) {
    return std::filesystem::path(NEARSIM_SOURCE_DIR) / "scenarios" / name;
}

std::vector<StringList> read_csv_rows(const std::filesystem::path& file) {
    std::istringstream text(read_file(file));
    std::vector<StringList> rows;
    std::string line;
    for (std::getline(text, line); std::getline(text, line);) {
        // The trailing comma preserves an empty last field.
        std::istringstream cells(line + ",");
        rows.emplace_back();
        for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
    }
    return rows;
}

Simulation::Simulation(const std::filesystem::path& scenario, const StringList& settings) {
    StringList arguments{"run", scenario, "--out", scratch_ / "out", "--set", "links.check=true"};
    for (const std::string& setting : settings) {
        if (!setting.starts_with("--")) arguments.emplace_back("--set");
        arguments.push_back(setting);
    }
    const ProcessResult result = run_nearsim(arguments);
    if (result.status != 0)
        throw std::runtime_error("exit " + std::to_string(result.status) + ": " + result.err);
    table = result.out;
    summary = nlohmann::json::parse(read_output_file("summary.json"));
    summary.erase("host");
}

}  // namespace nearsim::test
