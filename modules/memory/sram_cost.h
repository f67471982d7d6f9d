#pragma once

#include "nearsim/core/members.h"

namespace nearsim {

/// The area and the actions of one SRAM inside a block. Actions are named `<prefix>read` and `<prefix>write`.
class SramCost {
public:
    /// Each bank supplies one word per cycle.
    SramCost(Block& block, const std::string& prefix, uint64_t bytes, uint64_t banks = 1)
        : macro{"sram", static_cast<double>(banks),
                static_cast<double>(std::max<uint64_t>(ceil_div(bytes, banks), 1))},
          reads(block, prefix + "read", "Read a 64-bit word", {{"sram_read", 1, macro.size}}),
          writes(block, prefix + "write", "Write a 64-bit word", {{"sram_write", 1, macro.size}}) {}

    /// Counts `access_count` accesses of `bytes` each.
    void record_accesses(uint64_t bytes, bool write, uint64_t access_count = 1) {
        (write ? writes : reads) += access_count * ceil_div(bytes, 8);
    }

    const Item macro;
    Action reads;
    Action writes;
};

}  // namespace nearsim
