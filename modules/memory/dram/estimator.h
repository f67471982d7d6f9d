#pragma once

#include <vector>

#include "nearsim/modules/memory/dram/devices.h"
#include "nearsim/modules/memory/dram/write_buffer.h"

namespace nearsim::dram {

/// Loosely timed model of one channel: a request's completion time is fixed on arrival. Each bank serves its
/// requests in order under the device timing constraints. Each shared resource (the data bus, a bank group, a
/// rank's activation rate) is modelled as a backlog. A request that waits for its bank adds to the backlog
/// but does not block other requests, which approximates the Scheduler's reordering.
class Estimator {
public:
    explicit Estimator(const Config& config);

    /// Returns the request's completion cycle. `now` may be earlier than in previous calls.
    Cycle estimate_access(const Request& request, Cycle now);

    /// Narrows [from, until) to the cycles in which reads of `row` are row hits without a stall. Returns
    /// false if the row is not open or writes are buffered.
    bool narrow_to_row_hit_window(Bank bank, Row row, Cycle& from, Cycle& until);

    /// Counts the refreshes up to `now`.
    void advance(Cycle now);
    /// Serves the buffered writes and returns the cycle in which the last data transfer ends.
    Cycle flush_requests();

    void add_activity(Activity& sum, Cycle now) const;

private:
    /// The column command with the latest scheduled cycle.
    struct LastColumnCommand {
        Cycle cycle = 0;
        uint32_t group = 0;
    };
    /// The latest sequence of consecutive reads, or of consecutive writes.
    struct ColumnSequence {
        Cycle first = 0, last = -1'000'000;
        uint32_t rank = 0, group = 0;
    };
    /// The row that a bank had open before its current row. Until its precharge, hits on it bypass the queue.
    struct PreviousRow {
        Row row = Row::none;
        Cycle precharge_cycle = 0, next_column = 0;
        /// Requests scheduled on the current row, and row hits that bypassed them.
        uint32_t current_row_requests = 0, bypass_count = 0;
    };

    Cycle schedule_request(const Request& request, Cycle start);
    Cycle schedule_in_order(const Request& request, Cycle start, Cycle shared_ready_cycle);
    Cycle schedule_row_hit_first(const Request& request, Cycle shared_ready_cycle);
    bool can_bypass(const Request& request, Cycle start) const;
    Cycle apply_turnaround(const Devices::BankState& bank, bool write, Cycle column_cycle);
    Cycle compute_interleaved_gap(uint32_t group, Cycle column_cycle);
    void drain_writes(Cycle start);
    void refresh_until(Cycle until);

    Timings timings_;
    Policy policy_;
    Devices devices_;
    ColumnGap read_gap_;
    WriteBuffer write_buffer_;
    /// The cycle in which each shared resource finishes its backlog; quarter cycles for the activation rate.
    Cycle bus_backlog_ = 0;
    std::vector<Cycle> group_backlogs_, activation_backlogs_;
    std::vector<Cycle> refresh_ends_;
    std::vector<PreviousRow> previous_rows_;
    /// Ring buffer of the cycles in which the latest requests leave the transaction queue.
    std::vector<Cycle> dequeue_cycles_;
    size_t oldest_index_ = 0;
    LastColumnCommand last_column_;
    std::array<ColumnSequence, 2> sequences_;
    bool last_was_write_ = false;
    Cycle last_read_ = 0, data_end_ = 0;
};

}  // namespace nearsim::dram
