#include "nearsim/modules/memory/dram/dram.h"

#include <fmt/core.h>

#include "nearsim/core/registry.h"
#include "nearsim/modules/memory/dram/command_checker.h"

namespace nearsim {
namespace {

const auto dram_type = register_block<Dram>("dram", "memory", "A DRAM controller with its devices");

}  // namespace

void Dram::Config::declare(Parameters& parameters) {
    device.declare(parameters);
    parameters.add(scheduler.key(
        "scheduler", "Request order within a bank with timing=at; a program may register more policies"));
    parameters.flag("check_commands", check_commands,
                    "With timing=at, check each command against the DDR4 protocol rules");
    access.declare(parameters);
}

Dram::Dram(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Memory(name, context, config.device.organisation.get_capacity_bytes(), config.access,
             make_queue_behaviour(config.device, context.timing)),
      energies_(config.device),
      device_(config.device),
      address_map_(device_),
      policy_(config.scheduler.create<dram::SchedulingPolicy>(*this)) {
    if (config.check_commands && context.timing == Timing::lt)
        add_warning("check_commands=true has no effect with timing=lt; set timing=at");
    if (policy_ && context.timing == Timing::lt)
        add_warning(fmt::format("scheduler={} has no effect with timing=lt; set timing=at",
                                config.scheduler.get_name()));
    for (uint32_t channel = 0; channel < device_.organisation.channels; ++channel) {
        if (context.timing == Timing::lt) {
            estimators_.emplace_back(device_);
        } else {
            add_scheduler(channel, config.check_commands);
        }
    }
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(&completion_event_);
    sc_core::sc_spawn([this] { advance(to_dram_cycle(get_kernel_time())); }, "advance", &options);
}

void Dram::add_scheduler(uint32_t channel, bool check_commands) {
    dram::CommandObserver checker;
    if (check_commands) checker = dram::CommandChecker(device_, name(), channel);
    dram::BurstChooser chooser;
    if (policy_) chooser = std::bind_front(&dram::SchedulingPolicy::choose, policy_.get(), channel);
    schedulers_.emplace_back(device_, checker, chooser, name());
}

Target::Behaviour Dram::make_queue_behaviour(const dram::Config& device, Timing timing) {
    // The depth is twice the queue capacity, to cover requests on the bus or awaiting their response.
    const size_t queue_capacity =
        size_t{device.organisation.get_banks_per_channel()} * device.policy.bank_queue +
        size_t{2} * device.policy.transaction_queue;
    Target::Behaviour behaviour{.step = {}, .depth = 2 * queue_capacity * device.organisation.channels};
    if (timing == Timing::at) {
        behaviour.accept = [this](Target::Request request, Tick now) { accept_request(request, now); };
        behaviour.ready = [this](const Payload&) { return is_ready(); };
    }
    return behaviour;
}

Tick Dram::time_access(Address address, uint64_t bytes, bool write, Tick start) {
    if (estimators_.empty()) return run_blocking(address, bytes, write, start);
    const dram::Cycle now = to_dram_cycle(start);
    dram::Cycle end = 0;
    for (uint64_t burst = address_map_.get_burst_index(address);
         burst <= address_map_.get_burst_index(address + bytes - 1); ++burst) {
        const auto [channel, bank, row] = address_map_.decode_burst(burst);
        dram::delay_until(end, estimators_[channel].estimate_access({burst, bank, row, write}, now));
    }
    return device_.clock.ticks(end);
}

/// The read latency is constant up to the end of the interleaved rows, provided that all of them are open.
ConstantLatencyWindow Dram::report_row_hit_reads(Address address, uint64_t bytes, uint64_t count) {
    const uint64_t burst_bytes = device_.organisation.get_burst_bytes();
    bulk_row_hit_bursts_ += count * ceil_div(bytes, burst_bytes);
    const uint64_t first = address_map_.get_burst_index(address);
    if (estimators_.empty() || address_map_.get_interleaved_row_count() > 64) return {};
    dram::Cycle from = 0;
    dram::Cycle until = dram::max_cycle;
    for (uint64_t row_index = 0; row_index < address_map_.get_interleaved_row_count(); ++row_index) {
        const auto [channel, bank, row] = address_map_.decode_burst(first ^ row_index);
        if (!estimators_[channel].narrow_to_row_hit_window(bank, row, from, until)) return {};
    }
    const Address end = ((first | (address_map_.get_bursts_per_stripe() - 1)) + 1) * burst_bytes;
    return {end - address, device_.clock.ticks(from), device_.clock.ticks(until)};
}

bool Dram::is_ready() {
    if (get_kernel_time() >= port_busy_until_) return true;
    in.retry(port_busy_until_);
    return false;
}

void Dram::accept_request(Target::Request request, Tick now) {
    Payload& payload = *request.payload;
    if (!transfer_data(payload, now)) return in.respond(request, now);
    submit_request(request, payload.get_address(), payload.get_data_length(), payload.is_write(), now);
}

Tick Dram::run_blocking(Address address, uint64_t bytes, bool write, Tick start) {
    const uint32_t tag = submit_request({}, address, bytes, write, std::max(start, port_busy_until_));
    while (transfers_[tag].remaining_bursts > 0) advance(next_completion_);
    return device_.clock.ticks(transfers_[tag].end);
}

uint32_t Dram::submit_request(Target::Request request, Address address, uint64_t bytes, bool write,
                              Tick now) {
    if (free_tags_.empty()) {
        free_tags_.push_back(transfers_.size());
        transfers_.emplace_back();
    }
    const uint32_t tag = free_tags_.back();
    free_tags_.pop_back();
    const uint64_t first = address_map_.get_burst_index(address),
                   last = address_map_.get_burst_index(address + bytes - 1);
    transfers_[tag] = {request, last - first + 1, 0};

    const dram::Cycle arrival = to_dram_cycle(now);
    dram::Cycle accept_cycle = arrival;
    for (uint64_t burst = first; burst <= last; ++burst) {
        const auto [channel, bank, row] = address_map_.decode_burst(burst);
        accept_cycle = schedulers_[channel].accept_request({burst, bank, row, write, tag}, accept_cycle);
        if (write) complete_burst(tag, accept_cycle + dram::controller_delay);
    }
    if (accept_cycle > arrival) port_busy_until_ = device_.clock.ticks(accept_cycle);
    collect_completions();
    return tag;
}

void Dram::advance(dram::Cycle now) {
    for (dram::Estimator& channel : estimators_) channel.advance(now);
    for (dram::Scheduler& channel : schedulers_) channel.advance(now);
    collect_completions();
}

/// A read's completion is known one read latency ahead, so the channels may lag the kernel by that much.
void Dram::collect_completions() {
    next_completion_ = dram::max_cycle;
    for (dram::Scheduler& channel : schedulers_) {
        for (const auto& [cycle, tag] : channel.get_completions()) complete_burst(tag, cycle);
        channel.get_completions().clear();
        next_completion_ = std::min(next_completion_, channel.get_next_completion_bound());
    }
    if (next_completion_ == dram::max_cycle) return;
    completion_event_.notify(get_delay_until(device_.clock.ticks(next_completion_)));
}

void Dram::complete_burst(uint32_t tag, dram::Cycle cycle) {
    Transfer& transfer = transfers_[tag];
    dram::delay_until(transfer.end, cycle);
    if (--transfer.remaining_bursts > 0) return;
    free_tags_.push_back(tag);
    if (transfer.request.payload != nullptr) in.respond(transfer.request, device_.clock.ticks(transfer.end));
}

Tick Dram::flush_writes() {
    dram::Cycle end = 0;
    for (dram::Estimator& channel : estimators_) dram::delay_until(end, channel.flush_requests());
    for (dram::Scheduler& channel : schedulers_) dram::delay_until(end, channel.flush_requests());
    collect_completions();
    return device_.clock.ticks(end);
}

void Dram::settle(Tick now) {
    advance(to_dram_cycle(now));
    dram::Activity sum{.reads = bulk_row_hit_bursts_, .row_hits = bulk_row_hit_bursts_};
    for (const dram::Estimator& channel : estimators_) channel.add_activity(sum, to_dram_cycle(now));
    for (const dram::Scheduler& channel : schedulers_) channel.add_activity(sum, to_dram_cycle(now));
    activates.count = sum.activates;
    read_bursts.count = sum.reads;
    write_bursts.count = sum.writes;
    refreshes.count = sum.refreshes;
    active_cycles.count = sum.active_cycles;
    row_hits.count = sum.row_hits;
    forwarded_reads.count = sum.forwarded_reads;
    const dram::Organisation& organisation = device_.organisation;
    busy = device_.clock.ticks((sum.reads + sum.writes) * organisation.get_burst_cycles()) /
           organisation.channels;
}

std::vector<Metric> Dram::get_metrics(Tick elapsed) const {
    std::vector<Metric> metrics = Memory::get_metrics(elapsed);
    const uint64_t bursts = std::max<uint64_t>(read_bursts.count + write_bursts.count, 1);
    metrics.push_back({"row_hit_rate", static_cast<double>(row_hits.count) / bursts});
    return metrics;
}

}  // namespace nearsim
