#include "nearsim/modules/memory/dram/command_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "nearsim/core/report.h"

namespace nearsim::dram {

CommandChecker::CommandChecker(const Config& config, std::string name, uint32_t channel)
    : organisation_(config.organisation),
      timings_(config.timings),
      name_(std::move(name)),
      channel_(channel),
      banks_(organisation_.get_banks_per_channel()),
      ranks_(organisation_.ranks) {}

void CommandChecker::operator()(const Command& command) {
    const Cycle previous = std::exchange(command_, command).cycle;
    require(to_index(command.bank) < banks_.size(), "bank index out of range");
    rank_ = to_index(command.bank) / organisation_.get_banks_per_rank();
    require_gap(previous, 1, "one command per cycle");
    require_gap(ranks_[rank_].refreshed, timings_.rfc, "tRFC");
    constexpr Cycle max_postponed_refreshes = 8;
    for (const RankHistory& rank : ranks_) {
        require(command.cycle <= (rank.refreshes + max_postponed_refreshes + 1) * timings_.refi,
                "tREFI: more than eight refreshes are overdue");
    }

    switch (command.operation) {
        case Operation::activate:
            return check_activate();
        case Operation::read:
        case Operation::write:
            return check_column_command();
        case Operation::precharge:
            return check_precharge(banks_[to_index(command.bank)]);
        case Operation::precharge_all:
            for (size_t bank = get_first_bank(); bank < get_end_bank(); ++bank) check_precharge(banks_[bank]);
            return;
        case Operation::refresh:
            return check_refresh();
    }
}

void CommandChecker::check_activate() {
    BankHistory& bank = banks_[to_index(command_.bank)];
    require(bank.row == Row::none, "a row is already open");
    require_gap(bank.precharged, timings_.rp, "tRP");
    for (size_t other = get_first_bank(); other < get_end_bank(); ++other) {
        if (other == to_index(command_.bank)) continue;
        if (is_in_same_group(other)) require_gap(banks_[other].activated, timings_.rrd_l, "tRRD_L");
        require_gap(banks_[other].activated, timings_.rrd_s, "tRRD_S");
    }
    std::deque<Cycle>& activations = ranks_[rank_].activations;
    if (activations.size() == 4) {
        require_gap(activations.front(), timings_.faw, "tFAW");
        activations.pop_front();
    }
    activations.push_back(command_.cycle);
    bank.row = command_.row;
    bank.activated = command_.cycle;
}

void CommandChecker::check_column_command() {
    const bool write = command_.operation == Operation::write;
    const Cycle write_data_delay = timings_.cwl + organisation_.get_burst_cycles();
    BankHistory& bank = banks_[to_index(command_.bank)];
    require(bank.row != Row::none && bank.row == command_.row, "the row is not open");
    require_gap(bank.activated, timings_.rcd, "tRCD");
    for (size_t other = get_first_bank(); other < get_end_bank(); ++other) {
        const bool same_group = is_in_same_group(other);
        const BankHistory& history = banks_[other];
        require_gap(std::max(history.read, history.written), same_group ? timings_.ccd_l : timings_.ccd_s,
                    same_group ? "tCCD_L" : "tCCD_S");
        if (write) continue;
        require_gap(history.written, write_data_delay + (same_group ? timings_.wtr_l : timings_.wtr_s),
                    same_group ? "tWTR_L" : "tWTR_S");
    }
    check_data_bus(command_.cycle + (write ? timings_.cwl : timings_.cl), write);
    (write ? bank.written : bank.read) = command_.cycle;
    if (command_.auto_precharge) {
        // The device itself waits until a precharge is legal.
        bank.precharged = std::max({bank.activated + timings_.ras, bank.read + timings_.rtp,
                                    bank.written + write_data_delay + timings_.wr});
        bank.row = Row::none;
    }
}

void CommandChecker::check_data_bus(Cycle first_beat, bool write) {
    const Cycle idle_cycles = first_beat - data_end_;
    require(idle_cycles >= 0, "two bursts overlap on the data bus");
    require(rank_ == data_rank_ || (write && last_data_was_write_) || idle_cycles >= timings_.rtrs, "tRTRS");
    require(!write || last_data_was_write_ || idle_cycles >= 2, "read-to-write turnaround");
    data_end_ = first_beat + organisation_.get_burst_cycles();
    data_rank_ = rank_;
    last_data_was_write_ = write;
}

void CommandChecker::check_precharge(BankHistory& bank) {
    if (bank.row == Row::none) return;
    require_gap(bank.activated, timings_.ras, "tRAS");
    require_gap(bank.read, timings_.rtp, "tRTP");
    require_gap(bank.written, timings_.cwl + organisation_.get_burst_cycles() + timings_.wr, "tWR");
    bank.row = Row::none;
    bank.precharged = command_.cycle;
}

void CommandChecker::check_refresh() {
    for (size_t bank = get_first_bank(); bank < get_end_bank(); ++bank) {
        require(banks_[bank].row == Row::none, "refresh with a row open");
        require_gap(banks_[bank].precharged, timings_.rp, "tRP");
    }
    ranks_[rank_].refreshed = command_.cycle;
    ++ranks_[rank_].refreshes;
}

bool CommandChecker::is_in_same_group(size_t bank) const {
    return bank / organisation_.banks_per_group == to_index(command_.bank) / organisation_.banks_per_group;
}

void CommandChecker::require(bool condition, std::string_view rule) const {
    if (condition) return;
    constexpr std::array names{"ACT", "PRE", "RD", "WR", "PREA", "REF"};
    fail_check(name_, fmt::format("{}, channel {}: {} to bank {} in cycle {} violates a DRAM rule: {}", name_,
                                  channel_, names[std::to_underlying(command_.operation)],
                                  to_index(command_.bank), command_.cycle, rule));
}

void CommandChecker::require_gap(Cycle earlier, Cycle gap, std::string_view rule) const {
    const Cycle elapsed_cycles = command_.cycle - earlier;
    if (elapsed_cycles < gap)
        require(false, fmt::format("{} (gap={} cycles, minimum={})", rule, elapsed_cycles, gap));
}

}  // namespace nearsim::dram
