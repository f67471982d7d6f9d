#pragma once

#include <cmath>
#include <cstdint>

#include "nearsim/algorithms/integers.h"

namespace nearsim {

/// A time or a duration in picoseconds. A block's local time is absolute, and may run ahead of the kernel.
using Tick = uint64_t;
inline constexpr Tick invalid_tick = ~Tick{0};

struct Clock {
    Tick period = 2000;

    static Clock from_hertz(double hertz) { return {static_cast<Tick>(std::llround(1e12 / hertz))}; }

    Tick ticks(uint64_t cycles) const { return cycles * period; }
    /// Converts `duration` to cycles, rounding up.
    uint64_t cycles(Tick duration) const { return ceil_div(duration, period); }
    /// Returns the first rising edge at or after `time`.
    Tick edge(Tick time) const { return round_up(time, period); }
};

}  // namespace nearsim
