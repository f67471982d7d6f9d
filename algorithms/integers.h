#pragma once

#include <bit>
#include <cstdint>

namespace nearsim {

/// 128 bits hold any squared distance without overflow.
using uint128 = __uint128_t;

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint64_t round_up(uint64_t value, uint64_t step) { return ceil_div(value, step) * step; }
constexpr unsigned ceil_log2(uint64_t value) { return value <= 1 ? 0 : std::bit_width(value - 1); }

/// Returns a mask with the lowest `count` bits set, for `count` <= 64.
constexpr uint64_t make_low_mask(uint64_t count) {
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// Calls `visit` with the position of each set bit, lowest first.
template <class Visit>
inline void for_each_bit(uint64_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

}  // namespace nearsim
