#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "nearsim/core/clock.h"

namespace nearsim {
class Parameters;
}

namespace nearsim::dram {

/// A time or a delay in cycles of the command clock. Signed, so that a difference never wraps.
using Cycle = int64_t;

/// Every count is a power of two.
struct Organisation {
    uint32_t channels = 1, ranks = 1, bank_groups = 4, banks_per_group = 4, rows = 65536, columns = 1024;
    uint32_t bus_bits = 64, device_bits = 8, burst_length = 8;

    void declare(Parameters& parameters);

    uint32_t get_groups_per_channel() const { return ranks * bank_groups; }
    uint32_t get_banks_per_rank() const { return bank_groups * banks_per_group; }
    uint32_t get_banks_per_channel() const { return ranks * get_banks_per_rank(); }
    uint32_t get_burst_bytes() const { return bus_bits / 8 * burst_length; }
    /// Double data rate: two transfers per clock cycle.
    Cycle get_burst_cycles() const { return burst_length / 2; }
    uint64_t get_capacity_bytes() const {
        return uint64_t{channels} * get_banks_per_channel() * rows * columns * (bus_bits / 8);
    }
};

/// JEDEC timing parameters, named without the leading t. `_s` applies between bank groups and `_l` within
/// one.
struct Timings {
    Cycle cl = 17, cwl = 12, rcd = 17, rp = 17, ras = 39, rtp = 9, wr = 18;
    Cycle ccd_s = 4, ccd_l = 6, rrd_s = 4, rrd_l = 6, wtr_s = 3, wtr_l = 9;
    Cycle faw = 26, rtrs = 1, rfc = 420, refi = 9360;

    void declare(Parameters& parameters);
};

/// Supply voltage (V) and currents (mA) of one device.
struct Supply {
    double vdd = 1.2, idd0 = 48, idd2n = 34, idd3n = 43, idd4r = 135, idd4w = 123, idd5ab = 250;

    void declare(Parameters& parameters);
};

enum class PagePolicy { open, closed };

struct Policy {
    std::vector<std::string> mapping{"row", "channel", "rank", "bank", "group", "column"};
    PagePolicy page = PagePolicy::open;
    uint32_t transaction_queue = 32, bank_queue = 8, overtake_limit = 16;

    void declare(Parameters& parameters);
};

/// The defaults are DDR4-2400 with 8 Gb x8 devices.
struct Config {
    Clock clock{830};
    Organisation organisation;
    Timings timings;
    Supply supply;
    Policy policy;

    void declare(Parameters& parameters);

    double get_peak_gb_s() const {
        return 1e3 * organisation.channels * organisation.bus_bits / 4 / static_cast<double>(clock.period);
    }
};

}  // namespace nearsim::dram
