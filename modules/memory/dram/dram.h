#pragma once

#include "nearsim/modules/memory/dram/estimator.h"
#include "nearsim/modules/memory/dram/scheduler.h"
#include "nearsim/modules/memory/dram/scheduling_policy.h"
#include "nearsim/modules/memory/memory.h"

namespace nearsim {

/// A DRAM controller with its devices. With timing=at, a Scheduler per channel issues each command; with
/// timing=lt, an Estimator computes each request's latency on arrival. Data is copied when a request is
/// accepted, so reordering never changes what is read.
class Dram : public Memory {
    dram::Energies energies_;

public:
    struct Config {
        dram::Config device;
        bool check_commands = false;
        Access access{};
        PolicyChoice scheduler{dram::SchedulingPolicy::kind, "fr_fcfs"};

        void declare(Parameters& parameters);
    };

    Dram(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    /// The devices are off-chip and the controller has no cost model; only a scheduling policy adds cost.
    Bill inventory() const override { return policy_ ? policy_->inventory() : Bill{}; }
    double get_standby_power_mw() const override { return energies_.standby_mw; }
    Tick flush_writes() override;
    void settle(Tick now) override;
    std::vector<Metric> get_metrics(Tick elapsed) const override;

    Action activates{*this, "activate", "Activate a row, including its precharge", energies_.activate_pj,
                     "IDD0"};
    Action read_bursts{*this, "read_burst", "Read a burst", energies_.read_pj, "IDD4R"};
    Action write_bursts{*this, "write_burst", "Write a burst", energies_.write_pj, "IDD4W"};
    Action refreshes{*this, "refresh", "Refresh a rank", energies_.refresh_pj, "IDD5AB"};
    Action active_cycles{*this, "active_cycle", "Keep a row of a rank open for a DRAM cycle",
                         energies_.active_cycle_pj, "IDD3N"};
    Counter row_hits{*this, "row_hits", "Bursts to a row opened by an earlier burst"};
    Counter forwarded_reads{*this, "forwarded_reads", "Bursts read from the write buffer"};

private:
    /// A request whose bursts are queued. A blocking request has no payload.
    struct Transfer {
        Target::Request request;
        uint64_t remaining_bursts;
        dram::Cycle end;
    };

    Target::Behaviour make_queue_behaviour(const dram::Config& device, Timing timing);
    Tick time_access(Address address, uint64_t bytes, bool write, Tick start) override;
    ConstantLatencyWindow report_row_hit_reads(Address address, uint64_t bytes, uint64_t count) override;
    double peak_gb_s() const override { return device_.get_peak_gb_s(); }

    void add_scheduler(uint32_t channel, bool check_commands);
    bool is_ready();
    void accept_request(Target::Request request, Tick now);
    Tick run_blocking(Address address, uint64_t bytes, bool write, Tick start);
    uint32_t submit_request(Target::Request request, Address address, uint64_t bytes, bool write, Tick now);
    void advance(dram::Cycle now);
    void collect_completions();
    void complete_burst(uint32_t tag, dram::Cycle cycle);

    dram::Cycle to_dram_cycle(Tick time) const {
        return static_cast<dram::Cycle>(device_.clock.cycles(time));
    }

    dram::Config device_;
    dram::AddressMap address_map_;
    std::unique_ptr<dram::SchedulingPolicy> policy_;
    std::vector<dram::Estimator> estimators_;
    std::vector<dram::Scheduler> schedulers_;
    std::vector<Transfer> transfers_;
    std::vector<uint32_t> free_tags_;
    uint64_t bulk_row_hit_bursts_ = 0;
    /// The port is blocked until the channel's queue accepts the last request.
    Tick port_busy_until_ = 0;
    dram::Cycle next_completion_ = dram::max_cycle;
    sc_core::sc_event completion_event_;
};

}  // namespace nearsim
