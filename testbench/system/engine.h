#pragma once

#include <nlohmann/json_fwd.hpp>

#include "nearsim/core/accounting.h"
#include "nearsim/core/members.h"

namespace nearsim {

class Memory;

/// A workload's view of one accelerator: its blocks and memories.
class Engine {
public:
    /// Returns the sum of all counters named `counter` in the accelerator's blocks, excluding memories.
    uint64_t sum_counters(std::string_view counter) const;

    /// Returns the bytes read and written in the memories reachable through the DMA socket.
    uint64_t get_main_memory_traffic_bytes() const;

    /// Returns the energy consumed so far by the accelerator's blocks and memories.
    Energy compute_energy() const;

    /// Adds `stall_cycles`, one `*_stall_cycles` counter per cause, and `bottleneck` to `report`. `cycles` =
    /// sum of `active_counters` + stall cycles. Blocks count their own stall causes; the remainder is
    /// reported as `link_stall_cycles`.
    void explain_cycles(uint64_t cycles, const std::vector<std::string>& active_counters,
                        nlohmann::ordered_json& report) const;

    std::vector<Block*> blocks;
    std::vector<Block*> memories;  ///< includes interconnect blocks
    std::vector<const Memory*> main_memories{};
};

}  // namespace nearsim
