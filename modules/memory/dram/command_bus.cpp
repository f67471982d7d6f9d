#include "nearsim/modules/memory/dram/command_bus.h"

namespace nearsim::dram {
namespace {

constexpr uint32_t no_request = UINT32_MAX;
constexpr uint32_t operation_count = 6;

// Requests are ordered by one integer key, so that arbitration is branch-free. Its fields, most significant
// first: wait cycles, round-robin distance, request index.
constexpr int field_bits = 16;
constexpr uint32_t field_mask = (1U << field_bits) - 1;

constexpr uint32_t get_constraint_index(uint32_t group, Operation operation) {
    return group * operation_count + static_cast<uint32_t>(operation);
}

}  // namespace

CommandBus::CommandBus(const Config& config)
    : timings_(config.timings),
      groups_per_rank_(config.organisation.bank_groups),
      group_count_(config.organisation.get_groups_per_channel()),
      earliest_issue_cycles_(size_t{group_count_} * operation_count),
      activate_windows_(config.organisation.ranks),
      request_index_by_bank_(config.organisation.get_banks_per_channel(), no_request) {}

Cycle& CommandBus::get_earliest_issue_cycle(uint32_t group, Operation operation) {
    return earliest_issue_cycles_[get_constraint_index(group, operation)];
}

void CommandBus::request_command(Bank bank, uint32_t group, Operation operation, Cycle ready_cycle) {
    uint32_t& request_index = request_index_by_bank_[to_index(bank)];
    if (request_index == no_request) {
        request_index = requests_.size();
        requests_.emplace_back();
    }
    const bool for_refresh = operation == Operation::precharge_all || operation == Operation::refresh;
    requests_[request_index] = {ready_cycle, get_constraint_index(group, operation),
                                for_refresh ? 0 : field_mask, bank, operation};
    needs_arbitration_ = true;
}

void CommandBus::cancel_request(Bank bank) {
    const uint32_t request_index = request_index_by_bank_[to_index(bank)];
    if (request_index == no_request) return;
    requests_[request_index] = requests_.back();
    request_index_by_bank_[to_index(requests_[request_index].bank)] = request_index;
    requests_.pop_back();
    request_index_by_bank_[to_index(bank)] = no_request;
    needs_arbitration_ = true;
}

void CommandBus::arbitrate() {
    needs_arbitration_ = false;
    if (requests_.empty()) {
        grant_.cycle = max_cycle;
        return;
    }
    uint64_t min_key = UINT64_MAX;
    for (size_t request_index = 0; request_index < requests_.size(); ++request_index) {
        const CommandRequest& request = requests_[request_index];
        const auto wait = static_cast<uint64_t>(
            std::max(
                {request.ready_cycle, earliest_issue_cycles_[request.constraint_index], next_free_cycle_}) -
            next_free_cycle_);
        const uint64_t round_robin_distance =
            (to_index(request.bank) - round_robin_start_) & request.round_robin_mask;
        min_key =
            std::min(min_key, (wait << field_bits | round_robin_distance) << field_bits | request_index);
    }
    const CommandRequest& request = requests_[min_key & field_mask];
    grant_ = {next_free_cycle_ + static_cast<Cycle>(min_key >> 2 * field_bits), request.bank,
              request.operation};
}

void CommandBus::record_activate(const Devices::BankState& bank, Cycle cycle) {
    ActivateWindow& window = activate_windows_[bank.rank];
    window.ends[window.oldest] = cycle + timings_.faw;
    window.oldest = (window.oldest + 1) % window.ends.size();
    const Cycle next = std::max(cycle + timings_.rrd_s, window.ends[window.oldest]);
    for (uint32_t group = 0; group < groups_per_rank_; ++group) {
        delay_until(get_earliest_issue_cycle(bank.rank * groups_per_rank_ + group, Operation::activate),
                    next);
    }
    delay_until(get_earliest_issue_cycle(bank.group, Operation::activate), cycle + timings_.rrd_l);
}

void CommandBus::record_column_command(const Devices::BankState& bank, const ColumnGap& to_read,
                                       const ColumnGap& to_write, Cycle cycle) {
    const auto apply_gap = [&](uint32_t group, Cycle ColumnGap::* distance) {
        delay_until(get_earliest_issue_cycle(group, Operation::read), cycle + to_read.*distance);
        delay_until(get_earliest_issue_cycle(group, Operation::write), cycle + to_write.*distance);
    };
    const uint32_t first = bank.rank * groups_per_rank_;
    for (uint32_t group = 0; group < group_count_; ++group) {
        apply_gap(group, group - first < groups_per_rank_ ? &ColumnGap::same_rank : &ColumnGap::other_rank);
    }
    apply_gap(bank.group, &ColumnGap::same_group);
}

}  // namespace nearsim::dram
