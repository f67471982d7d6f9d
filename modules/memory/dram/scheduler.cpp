#include "nearsim/modules/memory/dram/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "nearsim/core/report.h"

namespace nearsim::dram {

Scheduler::Scheduler(const Config& config, CommandObserver observer, BurstChooser chooser,
                     std::string block_name)
    : policy_(config.policy),
      banks_per_rank_(config.organisation.get_banks_per_rank()),
      observer_(std::move(observer)),
      chooser_(std::move(chooser)),
      block_name_(std::move(block_name)),
      devices_(config),
      bus_(config),
      queues_(config.organisation.get_banks_per_channel()),
      refreshing_(config.organisation.ranks) {
    if (chooser_) policy_.overtake_limit = 0;
}

Cycle Scheduler::accept_request(const Request& request, Cycle now) {
    advance(now);
    while (!has_capacity(request.write)) now = process_next_event();
    bus_.block_until(now + controller_delay);
    if (request.write) {
        write_buffer_.push_write(request);
        drain_writes_if_due();
    } else if (write_buffer_.try_forward_read(request.burst)) {
        completions_.push_back({now + controller_delay, request.tag});
    } else {
        enqueue(request);
    }
    return now;
}

void Scheduler::advance(Cycle now) {
    while (get_next_event_cycle() <= now) {
        if (bus_.is_idle() && !observer_) devices_.skip_idle_refreshes(now);
        process_next_event();
    }
}

Cycle Scheduler::flush_requests() {
    while (queued_counts_[false] + queued_counts_[true] > 0) process_next_event();
    return data_end_;
}

Cycle Scheduler::get_next_completion_bound() {
    return queued_counts_[false] == 0 ? max_cycle : get_next_event_cycle() + devices_.get_data_delay(false);
}

void Scheduler::add_activity(Activity& sum, Cycle now) const {
    devices_.add_activity(sum, now);
    sum.forwarded_reads += write_buffer_.get_forwarded_count();
}

bool Scheduler::has_capacity(bool write) const {
    return transaction_queue_counts_[write] + (write ? write_buffer_.size() : 0) < policy_.transaction_queue;
}

void Scheduler::enqueue(const Request& request) {
    std::vector<Entry>& entries = queues_[to_index(request.bank)].entries;
    // A write bypasses the reads in the transaction queue, except those to the same row.
    size_t insert_index = entries.size();
    while (request.write && insert_index > policy_.bank_queue && !entries[insert_index - 1].write &&
           entries[insert_index - 1].row != request.row) {
        --insert_index;
    }
    entries.insert(entries.begin() + static_cast<ptrdiff_t>(insert_index),
                   {request.row, request.tag, request.write});
    ++queued_counts_[request.write];
    if (entries.size() > policy_.bank_queue) {
        ++transaction_queue_counts_[request.write];
    } else if (entries.size() == 1 || request.row == devices_[request.bank].row) {
        request_next_command(request.bank);
    }
}

void Scheduler::drain_writes_if_due() {
    // Serve a read between two write batches, so that a stream of writes cannot starve reads.
    const bool due =
        queued_counts_[false] == 0 || (write_buffer_.size() == policy_.transaction_queue && read_served_);
    if (!due || write_buffer_.size() == 0) return;
    read_served_ = queued_counts_[false] == 0;
    write_buffer_.drain([this](const Request& write) { enqueue(write); });
}

void Scheduler::apply_chooser(Bank bank, Queue& queue) {
    const std::span bank_queue(queue.entries.data(),
                               std::min<size_t>(policy_.bank_queue, queue.entries.size()));
    const size_t selected_index = chooser_(bank, devices_[bank].row, bank_queue);
    if (selected_index >= bank_queue.size()) {
        fail_check(block_name_,
                   fmt::format("DRAM scheduling policy returned index={}, but the queue size is {}",
                               selected_index, bank_queue.size()));
    }
    std::rotate(bank_queue.data(), &bank_queue[selected_index], &bank_queue[selected_index] + 1);
    queue.front_is_selected = true;
}

void Scheduler::request_next_command(Bank bank) {
    const Devices::BankState& state = devices_[bank];
    Queue& queue = queues_[to_index(bank)];
    if (refreshing_[state.rank]) return;
    if (queue.entries.empty()) return bus_.cancel_request(bank);
    if (chooser_ && !queue.front_is_selected) apply_chooser(bank, queue);

    if (state.row == Row::none) {
        return bus_.request_command(bank, state.group, Operation::activate, state.next_activate);
    }
    const size_t eligible_count = queue.bypass_count < policy_.overtake_limit ? policy_.bank_queue : 1;
    const std::span candidates(queue.entries.data(), std::min(eligible_count, queue.entries.size()));
    const auto hit = std::ranges::find(candidates, state.row, &Entry::row);
    if (hit == candidates.end()) {
        return bus_.request_command(bank, state.group, Operation::precharge, state.next_precharge);
    }
    queue.selected_index = hit - candidates.begin();
    bus_.request_command(bank, state.group, hit->write ? Operation::write : Operation::read,
                         state.next_column);
}

void Scheduler::request_refresh_command(uint32_t rank) {
    const bool open = devices_.has_open_row(rank);
    Cycle ready_cycle = 0;
    for (const Devices::BankState& bank : devices_.get_rank_banks(rank)) {
        delay_until(ready_cycle, open ? bank.next_precharge : bank.next_activate);
    }
    const Bank first{rank * banks_per_rank_};
    bus_.request_command(first, devices_[first].group, open ? Operation::precharge_all : Operation::refresh,
                         ready_cycle);
}

Cycle Scheduler::process_next_event() {
    const CommandBus::Grant grant = bus_.get_grant();
    const Cycle due = devices_.get_next_refresh_cycle();
    if (grant.cycle < due) {
        issue_command(grant);
        return grant.cycle;
    }
    const uint32_t rank = devices_.pop_next_refresh_rank();
    refreshing_[rank] = true;
    for (uint32_t bank = 0; bank < banks_per_rank_; ++bank)
        bus_.cancel_request(Bank{rank * banks_per_rank_ + bank});
    bus_.block_until(due);
    request_refresh_command(rank);
    return due;
}

void Scheduler::issue_command(const CommandBus::Grant& grant) {
    const auto [cycle, bank, operation] = grant;
    Devices::BankState& state = devices_[bank];
    const Row row =
        operation == Operation::activate ? queues_[to_index(bank)].entries.front().row : state.row;
    if (observer_) {
        const bool is_column_command = operation == Operation::read || operation == Operation::write;
        observer_({cycle, operation, bank, row, is_column_command && policy_.page == PagePolicy::closed});
    }
    bus_.issue_grant();
    switch (operation) {
        case Operation::activate:
            devices_.activate_row(state, row, cycle);
            bus_.record_activate(state, cycle);
            return request_next_command(bank);
        case Operation::precharge:
            devices_.precharge_bank(state, cycle);
            return request_next_command(bank);
        case Operation::read:
        case Operation::write:
            return serve_request(bank, cycle);
        case Operation::precharge_all:
            for (Devices::BankState& other : devices_.get_rank_banks(state.rank)) {
                if (other.row != Row::none) devices_.precharge_bank(other, cycle);
            }
            return request_refresh_command(state.rank);
        case Operation::refresh:
            devices_.refresh_rank(state.rank, cycle);
            refreshing_[state.rank] = false;
            for (uint32_t other = 0; other < banks_per_rank_; ++other) {
                request_next_command(Bank{state.rank * banks_per_rank_ + other});
            }
    }
}

void Scheduler::serve_request(Bank bank, Cycle cycle) {
    Queue& queue = queues_[to_index(bank)];
    const Entry entry = queue.entries[queue.selected_index];
    if (queue.entries.size() > policy_.bank_queue)
        --transaction_queue_counts_[queue.entries[policy_.bank_queue].write];
    queue.entries.erase(queue.entries.begin() + queue.selected_index);
    queue.bypass_count = queue.selected_index == 0 ? 0 : queue.bypass_count + 1;
    queue.front_is_selected = false;
    --queued_counts_[entry.write];
    read_served_ |= !entry.write;

    Devices::BankState& state = devices_[bank];
    devices_.access_column(state, entry.write, cycle);
    bus_.record_column_command(state, devices_.get_column_gap(entry.write, false),
                               devices_.get_column_gap(entry.write, true), cycle);
    data_end_ = cycle + devices_.get_data_delay(entry.write);
    if (!entry.write) completions_.push_back({data_end_, entry.tag});
    request_next_command(bank);
    drain_writes_if_due();
}

}  // namespace nearsim::dram
