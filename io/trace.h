#pragma once

#include <filesystem>
#include <vector>

#include "nearsim/modules/memory/trace_entry.h"

namespace nearsim {

inline constexpr size_t max_trace_requests = 100'000'000;
inline constexpr uint64_t max_trace_cycle = 1'000'000'000'000;

/// Reads lines of "0xADDRESS READ|WRITE CYCLE", or the first `limit` of them. Throws InputError.
std::vector<TraceEntry> read_trace(const std::filesystem::path& file, size_t limit = 0);

struct TraceGeneratorOptions {
    enum class Kind { sequential, random };

    Kind kind = Kind::random;
    size_t requests = 200'000;
    uint64_t span = 1 << 30;
    uint64_t stride = 64;
    double write_share = 0;
    uint64_t interval = 0;
};

std::vector<TraceEntry> generate_trace(const TraceGeneratorOptions& options, uint64_t seed);

}  // namespace nearsim
