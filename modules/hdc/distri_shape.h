#pragma once

#include "nearsim/algorithms/distrihd/design.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

/// Parameters shared by all blocks of a DistriHD classifier. In a scenario, the workload sets them.
struct DistriShape {
    PatternShape features{{28, 28, 1}, 1, 8, 2, 4};
    TableShape tables{208, 1, 5, 10};
    uint64_t table_words = 0;  ///< 0: one word per address
    bool sparse = false;

    bool counts = false;  ///< Whether the hardware supports `accumulate` and `select`.
    bool adapts = false;  ///< Whether the hardware supports `adapt`.
    unsigned count_bits = 16;
    uint32_t least_count = 1;
    unsigned share_percent = 0;

    /// Returns the table shape for all candidate patterns, which `accumulate` counts.
    TableShape get_candidate_shape() const {
        return {features.get_pattern_count(), tables.rows, tables.address_bits, tables.classes};
    }

    void declare(Parameters& parameters) {
        parameters.derived("height", features.image.height);
        parameters.derived("width", features.image.width);
        parameters.derived("channels", features.image.channels);
        parameters.derived("pool", features.pool);
        parameters.derived("field", features.field);
        parameters.derived("stride", features.stride);
        parameters.derived("levels", features.levels);
        parameters.derived("patterns", tables.patterns);
        parameters.derived("rows", tables.rows);
        parameters.derived("address_bits", tables.address_bits);
        parameters.derived("classes", tables.classes);
        parameters.derived("table_words", table_words);
        parameters.derived("sparse", sparse);
        parameters.derived("counts", counts);
        parameters.derived("adapts", adapts);
        parameters.derived("count_bits", count_bits);
        parameters.derived("least_count", least_count);
        parameters.derived("share_percent", share_percent);
    }
};

}  // namespace nearsim
