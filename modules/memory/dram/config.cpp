#include "nearsim/modules/memory/dram/config.h"

#include <algorithm>
#include <bit>

#include "nearsim/core/parameters.h"

namespace nearsim::dram {

void Organisation::declare(Parameters& parameters) {
    const auto declare_count = [&](const char* name, uint32_t& value, Range range, const std::string& help) {
        parameters.number(name, value, range, "", help + "; a power of two");
        parameters.rule(name, [&value] { return std::has_single_bit(value); }, "must be a power of two");
    };
    declare_count("channels", channels, {1, 32}, "Number of channels, each with its own buses and queues");
    declare_count("ranks", ranks, {1, 8}, "Ranks per channel");
    declare_count("bank_groups", bank_groups, {1, 8}, "Bank groups per rank");
    declare_count("banks_per_group", banks_per_group, {1, 16}, "Banks per bank group");
    declare_count("rows", rows, {1, 1 << 18}, "Rows per bank");
    declare_count("columns", columns, {32, 1 << 12}, "Columns per row");
    declare_count("bus_bits", bus_bits, {8, 256}, "Width of a channel's data bus");
    declare_count("device_bits", device_bits, {4, 256}, "Data width of one device");
    declare_count("burst_length", burst_length, {2, 32}, "Transfers per burst");
    parameters.rule("device_bits", [this] { return device_bits <= bus_bits; }, "must not exceed 'bus_bits'");
}

void Timings::declare(Parameters& parameters) {
    const auto declare_timing = [&](const char* name, Cycle& value, const char* help) {
        parameters.number(name, value, {1, 1000}, "cycles", help);
    };
    const auto declare_timing_pair = [&](const std::string& name, Cycle& different_group, Cycle& same_group,
                                         const std::string& help) {
        parameters.number(name + "_s", different_group, {1, 1000}, "cycles", help + ", between bank groups");
        parameters.number(name + "_l", same_group, {1, 1000}, "cycles", help + ", within a bank group");
        parameters.rule(
            name + "_l", [&] { return same_group >= different_group; }, "must be at least '" + name + "_s'");
    };
    declare_timing("cl", cl, "Read command to first data");
    declare_timing("cwl", cwl, "Write command to first data");
    declare_timing("rcd", rcd, "Activate to read or write");
    declare_timing("rp", rp, "Precharge to activate");
    declare_timing("ras", ras, "Activate to precharge");
    declare_timing("rtp", rtp, "Read to precharge");
    declare_timing("wr", wr, "End of write data to precharge");
    declare_timing_pair("ccd", ccd_s, ccd_l, "Column command to column command");
    declare_timing_pair("rrd", rrd_s, rrd_l, "Activate to activate");
    declare_timing_pair("wtr", wtr_s, wtr_l, "End of write data to read");
    declare_timing("faw", faw, "Four-activate window: at most four activates per rank");
    parameters.number("rtrs", rtrs, {0, 1000}, "cycles",
                      "Data bus idle time on a rank switch, except between two writes");
    parameters.number("rfc", rfc, {1, 1e5}, "cycles", "Duration of a refresh");
    parameters.number("refi", refi, {256, 1e9}, "cycles", "Interval between refreshes of a rank");
    parameters.rule("ras", [this] { return ras >= rcd; }, "must be at least 'rcd'");
    // Otherwise refresh could close every row before it is used.
    const auto is_refresh_interval_sufficient = [this] {
        return refi >= 2 * (rfc + cl + cwl + rcd + rp + ras + rtp + wr + ccd_l + rrd_l + wtr_l + faw + rtrs);
    };
    parameters.rule("refi", is_refresh_interval_sufficient,
                    "must be at least twice the sum of the other timings");
}

void Supply::declare(Parameters& parameters) {
    const auto declare_current = [&](const char* name, double& value, const char* help) {
        parameters.number(name, value, {0, 1e4}, "mA", help);
    };
    const auto declare_active_current = [&](const char* name, double& value, const char* help) {
        declare_current(name, value, help);
        parameters.rule(
            name, [&] { return value >= idd3n; }, "includes standby, so must be at least 'idd3n'");
    };
    parameters.number("vdd", vdd, {0.1, 5}, "V", "Supply voltage");
    declare_current("idd0", idd0, "Current while one bank is activated and precharged back to back");
    declare_current("idd2n", idd2n, "Standby current with all banks precharged");
    declare_current("idd3n", idd3n, "Standby current with a row open");
    declare_active_current("idd4r", idd4r, "Burst read current");
    declare_active_current("idd4w", idd4w, "Burst write current");
    declare_active_current("idd5ab", idd5ab, "All-bank refresh current");
    parameters.rule("idd3n", [this] { return idd3n >= idd2n; }, "must be at least 'idd2n'");
}

void Policy::declare(Parameters& parameters) {
    parameters.add_string_list("mapping", mapping, "Order of the address fields, most significant first");
    parameters.rule(
        "mapping", [this] { return std::ranges::is_permutation(mapping, Policy{}.mapping); },
        "must list row, channel, rank, bank, group and column, once each");
    parameters.choice("page", page, {"open", "closed"},
                      "Page policy: keep a row open, or close it after each burst");
    parameters.number("transaction_queue", transaction_queue, {1, 1024}, "",
                      "Depth of the transaction queue before the bank queues, for reads and for writes each");
    parameters.number("bank_queue", bank_queue, {1, 256}, "",
                      "Depth of each bank's queue, which the scheduler selects from");
    parameters.number("overtake_limit", overtake_limit, {0, 1024}, "",
                      "Maximum row hits that bypass a bank's oldest request; 0 serves each bank in order");
}

void Config::declare(Parameters& parameters) {
    parameters.number("tck", clock.period, {100, 1e5}, "ps", "Period of the command clock");
    organisation.declare(parameters);
    policy.declare(parameters);
    parameters.section("timings", timings,
                       "JEDEC timing parameters in cycles of 'tck', named without the leading t");
    parameters.section("supply", supply, "Supply voltage and currents of one device");
    const auto has_nonnegative_activate_energy = [this] {
        return (supply.idd0 - supply.idd3n) * timings.ras + (supply.idd0 - supply.idd2n) * timings.rp >= 0;
    };
    parameters.rule("supply", has_nonnegative_activate_energy,
                    "has an 'idd0' below the standby currents that it includes");
    parameters.export_value("tck", clock.period);
}

}  // namespace nearsim::dram
