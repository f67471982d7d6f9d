#include "nearsim/modules/memory/trace_player.h"

#include <bit>

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto trace_player_type = register_block<TracePlayer>("trace_player", "trace", "Replays a memory trace");

constexpr size_t requests_between_checkpoints = 256;

}  // namespace

void TracePlayer::Config::declare(Parameters& parameters) {
    parameters.number("request_size", request_size, {1, 4096}, "B", "Size of each request");
    parameters.rule(
        "request_size", [this] { return std::has_single_bit(request_size); }, "must be a power of two");
    parameters.number("outstanding", outstanding, {1, 1 << 16}, "",
                      "Maximum outstanding requests: request i waits for the response to i - outstanding");
    parameters.export_value("request_size", request_size);
}

TracePlayer::TracePlayer(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Accelerator(name, context),
      config_(config),
      zeros_(config.request_size),
      read_data_(config.request_size) {
    set_id(4, 1);
}

Tick TracePlayer::run_job(Tick start) {
    struct IssuedRequest {
        Initiator::PendingTransaction pending;
        Tick issue_time;
        bool write;
    };
    std::deque<IssuedRequest> outstanding_requests;
    Tick next_issue_time = start;

    const auto retire_oldest = [&] {
        const IssuedRequest& request = outstanding_requests.front();
        const uint64_t latency =
            clock().cycles(dma.finish(request.pending, request.issue_time) - request.issue_time);
        (request.write ? writes : reads) += 1;
        read_latency_cycles += request.write ? 0 : latency;
        next_issue_time = std::max(next_issue_time, request.issue_time + clock().ticks(latency));
        outstanding_requests.pop_front();
    };
    for (size_t first = 0; first < trace.size(); first += requests_between_checkpoints) {
        const auto group = trace.subspan(first, std::min(requests_between_checkpoints, trace.size() - first));
        begin_items(first, group.size());
        for (const TraceEntry& entry : group) {
            if (outstanding_requests.size() == config_.outstanding) retire_oldest();
            const Tick issue_time = std::max(next_issue_time, start + clock().ticks(entry.cycle));
            const Address address = base_address.value + (entry.address & ~Address{config_.request_size - 1});
            const auto command = entry.write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND;
            std::vector<std::byte>& data = entry.write ? zeros_ : read_data_;
            outstanding_requests.push_back(
                {dma.start(command, address, data.data(), data.size(), issue_time), issue_time, entry.write});
            next_issue_time = work(issue_time, 1);
        }
        end_items(next_issue_time,
                  static_cast<double>(first + group.size()) / static_cast<double>(trace.size()));
    }
    while (!outstanding_requests.empty()) retire_oldest();
    return next_issue_time;
}

}  // namespace nearsim
