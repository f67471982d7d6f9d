#pragma once

#include <array>
#include <cstdint>

namespace nearsim {

inline constexpr unsigned max_bits = 32;

/// One coordinate of 64 lanes, both as values and as bit planes. Bit i of plane b is bit b of value i.
struct LaneWord {
    /// make_planes() computes the lowest `bits` planes from `values`; make_values() is the inverse.
    void make_planes(unsigned bits);
    void make_values(unsigned bits);

    alignas(64) std::array<uint32_t, 64> values{};
    std::array<uint64_t, max_bits> planes{};
};

}  // namespace nearsim
