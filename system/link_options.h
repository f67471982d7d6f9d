#pragma once

#include "nearsim/core/parameters.h"

namespace nearsim {

/// The `links` section: the monitors to insert into every link.
struct LinkOptions {
    struct Stalls {
        double probability = 0;
        unsigned max_cycles = 8;

        void declare(Parameters& parameters) {
            parameters.number("probability", probability, {0, 1}, "",
                              "Probability that a phase or a blocking call is delayed");
            parameters.number("max_cycles", max_cycles, {1, 10000}, "cycles", "Maximum delay per stall");
        }
    };

    bool check = false;
    bool record = false;
    uint64_t record_limit = 64 << 20;
    Stalls stalls;

    void declare(Parameters& parameters) {
        parameters.flag("check", check, "Enable the base-protocol checker on every link");
        parameters.flag("record", record, "Write the transactions to transactions.json, for Perfetto");
        parameters.number("record_limit", record_limit, {1 << 10, 0x1p40}, "B",
                          "Maximum size of transactions.json");
        parameters.section("stalls", stalls, "Seeded random delays on every link");
    }
};

}  // namespace nearsim
