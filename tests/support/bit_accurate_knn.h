#pragma once

// A bit-accurate reference model of the rules in docs/knn.md, evaluated one lane and one bit at a time. It
// shares no code with the simulator.

#include <cstdint>
#include <vector>

#include "nearsim/algorithms/matrix.h"
#include "nearsim/algorithms/random.h"

namespace nearsim::test {

struct KnnCase {
    /// Generates a test case from `seed`, covering irregular sizes, clusters, ties and full-width
    /// coordinates.
    static KnnCase make_random(uint64_t seed);

    Matrix<uint32_t> references, queries;
    unsigned k = 1, bits = 8, lanes = 4, columns = 1;
    bool interval = false, dimension_wise = false, drain_all = false, previous_knn = false,
         overlap_drain = false;
    unsigned window = 0;  ///< 0: no running mean
    unsigned multiplier_sixteenths = 32;
    unsigned stop_latency = 0, insert_latency = 0;

    std::vector<uint8_t> compute_widths() const;
};

struct BitAccurateEntry {
    __uint128_t distance;
    uint32_t index;
    bool valid;

    bool operator==(const BitAccurateEntry&) const = default;
};

struct BitAccurateResult {
    std::vector<BitAccurateEntry> results;  ///< k entries per query
    uint64_t compute_cycles = 0, drain_cycles = 0, cache_cycles = 0, lane_bit_cycles = 0, stall_cycles = 0;
};

BitAccurateResult run_bit_accurate_reference(const KnnCase& test);

}  // namespace nearsim::test
