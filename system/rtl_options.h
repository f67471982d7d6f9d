#pragma once

#include "nearsim/core/parameters.h"

namespace nearsim {

/// A user's module and its mapping to the ports and parameters of the built-in module that it replaces.
struct UserRtl {
    std::vector<std::filesystem::path> sources;
    std::vector<std::filesystem::path> include;
    std::string top;
    Node parameters, defines, ports;  ///< maps, or null
    std::vector<std::string> unchecked;
    SourceLocation location;  ///< location of the `sources` key

    bool is_given() const { return !sources.empty(); }
    bool is_unchecked(const std::string& signal) const;
    void declare(Parameters& keys);
};

/// The `rtl` section of a block.
struct RtlOptions {
    enum class Replaces { block, bdu };
    enum class Compare { automatic, transactions, cycles };

    UserRtl user;
    Replaces replaces = Replaces::block;
    Compare compare = Compare::automatic;
    uint64_t timeout = 10000;
    uint64_t idle_cycles = 64;
    uint64_t window = 64;
    uint64_t export_beat_count = 0;

    // Set by the caller; these are not keys of the section.
    SourceLocation location;
    double stall_probability = 0;

    void declare(Parameters& keys);
};

bool is_verilog_identifier(const std::string& text);

}  // namespace nearsim
