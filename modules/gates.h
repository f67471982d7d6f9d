#pragma once

// Gate-level constants and helpers shared by the area and critical-path models.

#include <algorithm>
#include <cmath>

#include "nearsim/core/block.h"

namespace nearsim {

inline constexpr double full_adder_gates = 9;
inline constexpr double half_adder_gates = 5;

/// Returns the gate delays of a carry-save tree that reduces `rows` operands to two (4 per full adder).
inline double compute_carry_save_depth(double rows) {
    return 4 * std::log(std::max(1.0, rows / 2)) / std::log(1.5);
}

/// Appends `items` to `bill`, with each quantity multiplied by `copies`.
inline void append_items(Bill& bill, const Bill& items, double copies = 1) {
    for (const Item& item : items) bill.push_back({item.name, item.quantity * copies, item.size});
}

/// Returns the total delay of `delays`, rounded up to clock cycles (at least 1).
inline uint64_t compute_delay_cycles(const Block& block, const Bill& delays) {
    const double delay_ns = block.get_context().technology->compute_cost(delays).delay_ns;
    return std::max<uint64_t>(1, block.clock().cycles(std::llround(1e3 * delay_ns)));
}

/// Returns the path with the longest delay in the block's technology.
inline Bill find_slowest_path(const Block& block, std::initializer_list<Bill> paths) {
    return *std::ranges::max_element(paths, {}, [&](const Bill& path) {
        return block.get_context().technology->compute_cost(path).delay_ns;
    });
}

}  // namespace nearsim
