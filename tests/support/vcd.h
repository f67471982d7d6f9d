#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace nearsim::test {

/// A parsed value change dump. The constructor throws on a non-increasing timestamp, an undeclared identifier
/// code, or a value wider than its declaration.
struct Vcd {
    explicit Vcd(const std::filesystem::path& file);

    /// Returns the value at `time` of the signal with the dotted `name`, such as "nearsim.array.state".
    uint64_t get_value_at(const std::string& name, uint64_t time) const;
    uint64_t get_final_value(const std::string& name) const { return get_value_at(name, UINT64_MAX); }
    /// Returns the signal's value at each rising clock edge, excluding an edge at the final timestamp.
    std::vector<uint64_t> sample_on_clock_edges(const std::string& name) const;

    std::map<std::string, std::map<uint64_t, uint64_t>> changes;  ///< the low 64 bits, by time
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;
};

}  // namespace nearsim::test
