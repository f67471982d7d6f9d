#pragma once

#include <array>
#include <limits>
#include <vector>

#include "nearsim/modules/memory/dram/command.h"
#include "nearsim/modules/memory/dram/devices.h"

namespace nearsim::dram {

constexpr Cycle max_cycle = std::numeric_limits<Cycle>::max() / 2;

/// Command bus arbiter. Each bank requests its next command. The arbiter applies the inter-bank timing
/// constraints and grants by priority: earliest issue cycle, then refresh, then round-robin over the banks.
class CommandBus {
public:
    struct Grant {
        Cycle cycle;
        Bank bank;
        Operation operation;
    };

    explicit CommandBus(const Config& config);

    /// Replaces the bank's request. `ready_cycle` is the earliest cycle allowed by its intra-bank timing.
    void request_command(Bank bank, uint32_t group, Operation operation, Cycle ready_cycle);
    void cancel_request(Bank bank);
    bool is_idle() const { return requests_.empty(); }

    /// Returns the next grant. Its cycle is `max_cycle` if there is no request.
    const Grant& get_grant() {
        if (needs_arbitration_) arbitrate();
        return grant_;
    }

    /// Issues the granted command.
    void issue_grant() {
        round_robin_start_ = to_index(grant_.bank) + 1;
        block_until(grant_.cycle + 1);
    }

    /// Blocks all further commands until `cycle`.
    void block_until(Cycle cycle) {
        delay_until(next_free_cycle_, cycle);
        needs_arbitration_ |= grant_.cycle < cycle;
    }

    /// Record the timing constraints that a command imposes on the other banks.
    void record_activate(const Devices::BankState& bank, Cycle cycle);
    void record_column_command(const Devices::BankState& bank, const ColumnGap& to_read,
                               const ColumnGap& to_write, Cycle cycle);

private:
    struct CommandRequest {
        Cycle ready_cycle;
        uint32_t constraint_index;
        /// 0 for refresh, which has priority over the round-robin order.
        uint32_t round_robin_mask;
        Bank bank;
        Operation operation;
    };
    struct ActivateWindow {
        std::array<Cycle, 4> ends{};
        uint32_t oldest = 0;
    };

    Cycle& get_earliest_issue_cycle(uint32_t group, Operation operation);
    void arbitrate();

    Timings timings_;
    uint32_t groups_per_rank_, group_count_;
    /// Per bank group and operation, the earliest issue cycle allowed by the inter-bank constraints.
    std::vector<Cycle> earliest_issue_cycles_;
    std::vector<ActivateWindow> activate_windows_;
    std::vector<CommandRequest> requests_;
    std::vector<uint32_t> request_index_by_bank_;
    Cycle next_free_cycle_ = 0;
    uint32_t round_robin_start_ = 0;
    Grant grant_{max_cycle, {}, {}};
    bool needs_arbitration_ = false;
};

}  // namespace nearsim::dram
