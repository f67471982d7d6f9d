#pragma once

#include <vector>

#include "nearsim/modules/memory/dram/command_bus.h"
#include "nearsim/modules/memory/dram/write_buffer.h"

namespace nearsim::dram {

/// Command-level model of one channel: FR-FCFS (within a bank, row hits first and then the oldest request),
/// write draining and refresh. Time advances from one command to the next.
class Scheduler {
public:
    struct Completion {
        Cycle cycle;
        uint32_t tag;
    };

    /// If set, `chooser` replaces FR-FCFS for the order within a bank.
    /// `block_name` is the source of error reports.
    explicit Scheduler(const Config& config, CommandObserver observer = {}, BurstChooser chooser = {},
                       std::string block_name = "dram");

    /// Returns the cycle in which the request is accepted. If the queue is full, the channel is simulated up
    /// to that cycle, and no other request may arrive earlier. Writes are posted: they complete
    /// `controller_delay` cycles after acceptance.
    Cycle accept_request(const Request& request, Cycle now);

    /// Issues every command up to and including cycle `now`.
    void advance(Cycle now);
    /// Issues every queued request and returns the cycle in which the last data transfer ends.
    Cycle flush_requests();

    /// Returns the reads whose completion cycle is known. The caller removes them.
    std::vector<Completion>& get_completions() { return completions_; }
    /// Returns a lower bound on the completion cycle of the queued reads, or `max_cycle` if there are none.
    Cycle get_next_completion_bound();

    void add_activity(Activity& sum, Cycle now) const;

private:
    using Entry = QueuedBurst;
    /// The first `bank_queue` entries are the bank's queue; the rest are in the transaction queue.
    struct Queue {
        std::vector<Entry> entries;
        uint32_t selected_index = 0, bypass_count = 0;
        bool front_is_selected = false;  ///< the chooser has selected entries[0]
    };

    bool has_capacity(bool write) const;
    void enqueue(const Request& request);
    void drain_writes_if_due();
    void apply_chooser(Bank bank, Queue& queue);
    void request_next_command(Bank bank);
    void request_refresh_command(uint32_t rank);
    Cycle get_next_event_cycle() {
        return std::min(bus_.get_grant().cycle, devices_.get_next_refresh_cycle());
    }
    Cycle process_next_event();
    void issue_command(const CommandBus::Grant& grant);
    void serve_request(Bank bank, Cycle cycle);

    Policy policy_;
    uint32_t banks_per_rank_;
    CommandObserver observer_;
    BurstChooser chooser_;
    std::string block_name_;
    Devices devices_;
    CommandBus bus_;
    WriteBuffer write_buffer_;
    std::vector<Queue> queues_;
    std::vector<uint8_t> refreshing_;
    std::vector<Completion> completions_;
    /// Indexed by `write`: all requests in `queues_`, and those of them in the transaction queue.
    std::array<uint32_t, 2> queued_counts_{}, transaction_queue_counts_{};
    bool read_served_ = true;
    Cycle data_end_ = 0;
};

}  // namespace nearsim::dram
