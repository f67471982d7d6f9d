#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "nearsim/modules/memory/dram/command.h"

namespace nearsim::dram {

/// Checks one channel's commands against the DDR4 rules. It shares no state or arithmetic with the scheduler:
/// it records the last cycle of each command and checks each new command against that history.
class CommandChecker {
public:
    /// `name` is the prefix of each error message.
    CommandChecker(const Config& config, std::string name, uint32_t channel = 0);

    /// Throws a CheckError that names the violated rule.
    void operator()(const Command& command);

private:
    static constexpr Cycle min_cycle = -(Cycle{1} << 40);

    struct BankHistory {
        Row row = Row::none;
        Cycle activated = min_cycle, precharged = min_cycle, read = min_cycle, written = min_cycle;
    };
    struct RankHistory {
        std::deque<Cycle> activations;
        Cycle refreshed = min_cycle, refreshes = 0;
    };

    void check_activate();
    void check_column_command();
    void check_data_bus(Cycle first_beat, bool write);
    void check_precharge(BankHistory& bank);
    void check_refresh();

    void require(bool condition, std::string_view rule) const;
    void require_gap(Cycle earlier, Cycle gap, std::string_view rule) const;
    size_t get_first_bank() const { return rank_ * organisation_.get_banks_per_rank(); }
    size_t get_end_bank() const { return get_first_bank() + organisation_.get_banks_per_rank(); }
    bool is_in_same_group(size_t bank) const;

    Organisation organisation_;
    Timings timings_;
    std::string name_;
    uint32_t channel_;
    std::vector<BankHistory> banks_;
    std::vector<RankHistory> ranks_;
    Command command_{min_cycle, {}, {}};
    size_t rank_ = 0;
    Cycle data_end_ = min_cycle;
    size_t data_rank_ = 0;
    bool last_data_was_write_ = false;
};

}  // namespace nearsim::dram
