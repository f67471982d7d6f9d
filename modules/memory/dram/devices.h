#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "nearsim/modules/memory/dram/activity.h"
#include "nearsim/modules/memory/dram/address_map.h"

namespace nearsim::dram {

inline void delay_until(Cycle& earliest, Cycle cycle) { earliest = std::max(earliest, cycle); }

/// Minimum cycles between two column commands, depending on whether their banks share a group or rank.
struct ColumnGap {
    Cycle same_group, same_rank, other_rank;
};

/// The row state, intra-bank timing constraints and activity counts of one channel. The Scheduler and the
/// Estimator both use this class; they differ in how they share the buses among banks.
class Devices {
public:
    struct BankState {
        Row row = Row::none;
        bool row_used = false;
        /// `group` is the bank group's index within the channel.
        uint32_t rank = 0, group = 0;
        Cycle next_activate = 0, next_column = 0, next_precharge = 0;
    };

    explicit Devices(const Config& config);

    BankState& operator[](Bank bank) { return banks_[to_index(bank)]; }
    std::span<BankState> get_rank_banks(uint32_t rank) {
        return std::span(banks_).subspan(size_t{rank} * banks_per_rank_, banks_per_rank_);
    }
    const ColumnGap& get_column_gap(bool first_is_write, bool second_is_write) const {
        return gaps_[first_is_write][second_is_write];
    }
    /// Returns the cycles from a column command to the end of its data.
    Cycle get_data_delay(bool write) const { return data_delay_[write]; }
    /// Returns the minimum cycles from a column command to a precharge.
    Cycle get_recovery_delay(bool write) const { return recovery_[write]; }

    void activate_row(BankState& bank, Row row, Cycle cycle) {
        bank.row = row;
        bank.row_used = false;
        bank.next_column = cycle + timings_.rcd;
        bank.next_precharge = cycle + timings_.ras;
        active_times_[bank.rank].open_row(cycle);
        ++activity_.activates;
    }

    void access_column(BankState& bank, bool write, Cycle cycle) {
        ++(write ? activity_.writes : activity_.reads);
        activity_.row_hits += bank.row_used;
        bank.row_used = true;
        delay_until(bank.next_precharge, cycle + recovery_[write]);
        if (close_page_) precharge_bank(bank, bank.next_precharge);
    }

    void precharge_bank(BankState& bank, Cycle cycle) {
        bank.row = Row::none;
        bank.next_activate = cycle + timings_.rp;
        active_times_[bank.rank].close_row(cycle);
    }

    bool has_open_row(uint32_t rank) const { return active_times_[rank].has_open_row(); }

    /// Ranks are refreshed round-robin, evenly spaced over tREFI.
    Cycle get_next_refresh_cycle() const { return next_refresh_cycle_; }
    uint32_t pop_next_refresh_rank();
    void refresh_rank(uint32_t rank, Cycle cycle);
    /// Fast-forwards an idle channel by full refresh rounds, leaving at least one to simulate before `until`.
    void skip_idle_refreshes(Cycle until);

    void add_activity(Activity& sum, Cycle now) const;

private:
    Timings timings_;
    bool close_page_;
    uint32_t banks_per_rank_;
    std::array<std::array<ColumnGap, 2>, 2> gaps_;
    std::array<Cycle, 2> data_delay_, recovery_;
    std::vector<BankState> banks_;
    std::vector<ActiveTime> active_times_;
    Cycle refresh_spacing_, next_refresh_cycle_;
    uint32_t next_refresh_rank_ = 0;
    Activity activity_;
};

}  // namespace nearsim::dram
