#include "nearsim/modules/memory/dram/estimator.h"

namespace nearsim::dram {

Estimator::Estimator(const Config& config)
    : timings_(config.timings),
      policy_(config.policy),
      devices_(config),
      read_gap_(devices_.get_column_gap(false, false)),
      group_backlogs_(config.organisation.get_groups_per_channel()),
      activation_backlogs_(config.organisation.ranks),
      refresh_ends_(config.organisation.ranks),
      previous_rows_(config.organisation.get_banks_per_channel()),
      dequeue_cycles_(config.policy.transaction_queue) {}

[[gnu::flatten]] Cycle Estimator::estimate_access(const Request& request, Cycle now) {
    if (write_buffer_.size() > 0 && now >= last_read_) drain_writes(last_read_ + 1);
    const Cycle start = std::max(now, dequeue_cycles_[oldest_index_]) + controller_delay;
    if (request.write) {
        write_buffer_.push_write(request);
        if (start > last_read_ || write_buffer_.size() == policy_.transaction_queue) drain_writes(start);
        return start;
    }
    if (write_buffer_.try_forward_read(request.burst)) return start;
    const Cycle column_cycle = schedule_request(request, start);
    delay_until(last_read_, column_cycle);
    return column_cycle + devices_.get_data_delay(false);
}

bool Estimator::narrow_to_row_hit_window(Bank bank, Row row, Cycle& from, Cycle& until) {
    delay_until(from, devices_[bank].next_column);
    until = std::min(until, devices_.get_next_refresh_cycle());
    return devices_[bank].row == row && write_buffer_.size() == 0;
}

void Estimator::advance(Cycle now) {
    if (now >= last_read_) drain_writes(last_read_ + 1);
    refresh_until(now);
}

Cycle Estimator::flush_requests() {
    drain_writes(last_read_ + 1);
    return data_end_;
}

void Estimator::add_activity(Activity& sum, Cycle now) const {
    devices_.add_activity(sum, now);
    sum.forwarded_reads += write_buffer_.get_forwarded_count();
}

[[gnu::noinline]] void Estimator::drain_writes(Cycle start) {
    write_buffer_.drain([&](const Request& write) { schedule_request(write, start); });
}

/// Returns the cycle of the read or write command.
Cycle Estimator::schedule_request(const Request& request, Cycle start) {
    Devices::BankState& bank = devices_[request.bank];
    if (request.write != last_was_write_) {
        bus_backlog_ +=
            devices_.get_column_gap(last_was_write_, request.write).same_rank - read_gap_.same_rank;
        last_was_write_ = request.write;
    }
    Cycle& group_backlog = group_backlogs_[bank.group];
    const Cycle earliest_cycle =
        std::max({start, bus_backlog_, group_backlog, activation_backlogs_[bank.rank] / 4});
    if (earliest_cycle >= devices_.get_next_refresh_cycle()) refresh_until(earliest_cycle);

    const Cycle rank_ready_cycle = std::max(start, refresh_ends_[bank.rank]);
    const Cycle shared_ready_cycle = std::max({rank_ready_cycle, bus_backlog_, group_backlog});
    bus_backlog_ = std::max(bus_backlog_, rank_ready_cycle) + read_gap_.same_rank;
    group_backlog = std::max(group_backlog, rank_ready_cycle) + read_gap_.same_group;

    const bool bypasses = bank.row != request.row && can_bypass(request, start);
    const Cycle service_interval =
        bypasses || bank.row == request.row ? read_gap_.same_group : timings_.ras + timings_.rp;
    const Cycle column_cycle = bypasses ? schedule_row_hit_first(request, shared_ready_cycle)
                                        : schedule_in_order(request, rank_ready_cycle, shared_ready_cycle);
    devices_.access_column(bank, request.write, column_cycle);
    delay_until(data_end_, column_cycle + devices_.get_data_delay(request.write));

    // Estimate the bank-queue entry time as the column command time minus bank_queue * service_interval.
    if (const Cycle dequeue_cycle = column_cycle - policy_.bank_queue * service_interval;
        dequeue_cycle >= start) {
        dequeue_cycles_[oldest_index_] = dequeue_cycle;
        if (++oldest_index_ == dequeue_cycles_.size()) oldest_index_ = 0;
        delay_until(dequeue_cycles_[oldest_index_], start - controller_delay);
    }
    return column_cycle;
}

Cycle Estimator::schedule_in_order(const Request& request, Cycle start, Cycle shared_ready_cycle) {
    Devices::BankState& bank = devices_[request.bank];
    PreviousRow& previous_row = previous_rows_[to_index(request.bank)];
    if (bank.row != request.row) {
        if (bank.row != Row::none) {
            previous_row = {bank.row, std::max(start, bank.next_precharge), bank.next_column};
            devices_.precharge_bank(bank, previous_row.precharge_cycle);
        }
        Cycle& backlog = activation_backlogs_[bank.rank];
        delay_until(backlog, 4 * start);
        devices_.activate_row(bank, request.row, std::max(backlog / 4, bank.next_activate));
        backlog += std::max(timings_.faw, 4 * timings_.rrd_s);
    }
    ++previous_row.current_row_requests;
    const Cycle column_cycle =
        apply_turnaround(bank, request.write, std::max(shared_ready_cycle, bank.next_column));
    bank.next_column = column_cycle + compute_interleaved_gap(bank.group, column_cycle);
    return column_cycle;
}

bool Estimator::can_bypass(const Request& request, Cycle start) const {
    const PreviousRow& previous_row = previous_rows_[to_index(request.bank)];
    return previous_row.row == request.row && start <= previous_row.precharge_cycle &&
           previous_row.current_row_requests < policy_.bank_queue &&
           previous_row.bypass_count < policy_.overtake_limit;
}

Cycle Estimator::schedule_row_hit_first(const Request& request, Cycle shared_ready_cycle) {
    Devices::BankState& bank = devices_[request.bank];
    PreviousRow& previous_row = previous_rows_[to_index(request.bank)];
    const Cycle column_cycle = std::max(shared_ready_cycle, previous_row.next_column);
    const Cycle precharge_delay = std::max<Cycle>(
        column_cycle + devices_.get_recovery_delay(request.write) - previous_row.precharge_cycle, 0);
    previous_row.next_column = column_cycle + read_gap_.same_group;
    previous_row.precharge_cycle += precharge_delay;
    ++previous_row.bypass_count;
    bank.next_column += precharge_delay;
    bank.next_precharge += precharge_delay;
    return column_cycle;
}

/// Delays a column command past the latest sequence in the opposite direction, unless it fits before it.
Cycle Estimator::apply_turnaround(const Devices::BankState& bank, bool write, Cycle column_cycle) {
    const ColumnSequence& opposite_direction = sequences_[!write];
    const auto distance = bank.group == opposite_direction.group ? &ColumnGap::same_group
                          : bank.rank == opposite_direction.rank ? &ColumnGap::same_rank
                                                                 : &ColumnGap::other_rank;
    if (column_cycle + devices_.get_column_gap(write, !write).*distance > opposite_direction.first) {
        delay_until(column_cycle, opposite_direction.last + devices_.get_column_gap(!write, write).*distance);
    }
    ColumnSequence& same_direction = sequences_[write];
    const bool continues = column_cycle >= same_direction.first &&
                           column_cycle <= same_direction.last + 2 * read_gap_.same_group;
    same_direction = {continues ? same_direction.first : column_cycle,
                      continues ? std::max(same_direction.last, column_cycle) : column_cycle, bank.rank,
                      bank.group};
    return column_cycle;
}

/// Returns the gap to the bank's next command. A stream within one bank group leaves idle cycles on the bus.
/// A second stream fills them; if they are shorter than a burst, both streams slow down.
Cycle Estimator::compute_interleaved_gap(uint32_t group, Cycle column_cycle) {
    if (column_cycle >= last_column_.cycle) last_column_ = {column_cycle, group};
    if (group == last_column_.group) return read_gap_.same_group;
    const Cycle extra_gap = std::max<Cycle>(2 * read_gap_.same_rank - read_gap_.same_group, 0);
    last_column_.cycle += extra_gap;
    return read_gap_.same_group + extra_gap;
}

[[gnu::noinline]] void Estimator::refresh_until(Cycle until) {
    while (devices_.get_next_refresh_cycle() <= until) {
        devices_.skip_idle_refreshes(until);
        const Cycle due = devices_.get_next_refresh_cycle();
        const uint32_t rank = devices_.pop_next_refresh_rank();
        // Commands already scheduled after this cycle would have waited for the refresh, so they are delayed
        // by its duration.
        const Cycle refresh_duration = timings_.rfc + (devices_.has_open_row(rank) ? timings_.rp : 0);
        for (Devices::BankState& bank : devices_.get_rank_banks(rank)) {
            const Cycle bank_idle_cycle = std::max(due, bank.next_precharge);
            if (bank.row != Row::none) devices_.precharge_bank(bank, due);
            bank.next_activate = bank_idle_cycle + refresh_duration;
        }
        devices_.refresh_rank(rank, due);
        refresh_ends_[rank] = due + refresh_duration;
    }
}

}  // namespace nearsim::dram
