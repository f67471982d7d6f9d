#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/files.h"

namespace nearsim::test {

using StringList = std::vector<std::string>;

struct ProcessResult {
    int status;
    std::string out;
    std::string err;
};

/// Runs a program with its arguments and waits for it to exit.
ProcessResult run_program(const StringList& command);
ProcessResult run_nearsim(StringList arguments);

std::filesystem::path get_bundled_scenario(const std::string& name);

/// Returns the fields of a CSV file without quoting, excluding the header row.
std::vector<StringList> read_csv_rows(const std::filesystem::path& file);

/// Executes `nearsim run` with a temporary output directory and the protocol checker on every link.
class Simulation {
public:
    /// Each of `settings` is a "KEY=VALUE", or a flag such as "--vcd". Throws unless the run succeeds.
    Simulation(const std::filesystem::path& scenario, const StringList& settings);

    std::filesystem::path get_output_path(const std::string& name) const { return scratch_ / "out" / name; }
    std::string read_output_file(const std::string& name) const { return read_file(get_output_path(name)); }
    uint64_t get_cycles() const { return summary.at("cycles"); }
    uint64_t get_counter(const std::string& name) const { return summary.at("counters").at(name); }
    double get_metric(const std::string& name) const { return summary.at("metrics").at(name); }

    nlohmann::json summary;  ///< without `host`
    std::string table;

private:
    ScratchDirectory scratch_;
};

inline StringList operator+(StringList first, const StringList& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace nearsim::test
