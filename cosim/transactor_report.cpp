#include <fmt/format.h>

#include <algorithm>

#include "nearsim/cosim/divergence.h"
#include "nearsim/cosim/transactor.h"
#include "nearsim/cosim/vcd_header.h"

namespace nearsim {
namespace {

constexpr unsigned cycles_after_failure = 8;

std::string format_field(const Field& field, std::span<const uint64_t> data) {
    if (field.count == 1) return fmt::format("{}", get_bits(data, field.offset, field.width));
    if (field.width == 1) {
        const auto printed_bits = static_cast<unsigned>(std::min<size_t>(field.count, 128));
        return fmt::format("{}{:#x}", printed_bits < field.count ? "..." : "",
                           get_bits(data, field.offset, printed_bits));
    }
    std::vector<uint128> values;
    while (values.size() < std::min<size_t>(field.count, 8))
        values.push_back(get_bits(data, field.offset + values.size() * field.width, field.width));
    return fmt::format("[{}{}]", fmt::join(values, ", "), values.size() < field.count ? ", ..." : "");
}

std::string format_beat(const Beat& beat) {
    std::string text = beat.stream->name;
    for (const Field& field : beat.stream->fields)
        text += " " + field.name + "=" + format_field(field, beat.data);
    return text;
}

}  // namespace

void Transactor::compare_beat(const Beat& expected, std::span<const uint64_t> actual, bool was_stalled) {
    for (size_t word = 0; word < actual.size(); ++word) {
        const uint64_t mismatch_mask = (actual[word] ^ expected.data[word]) & expected.compare_mask[word];
        if (mismatch_mask == 0) continue;
        const size_t bit = 64 * word + std::countr_zero(mismatch_mask);
        const Field& field =
            *std::ranges::find_if(expected.stream->fields, [bit](const Field& candidate_field) {
                return bit < candidate_field.offset + candidate_field.get_bit_count();
            });
        const size_t element = (bit - field.offset) / field.width,
                     first_bit = field.offset + element * field.width;
        std::string message_prefix;
        if (accepted_input_count_ < expected.preceding_beat_count)
            message_prefix =
                expected.stream->get_port_name("valid") + " is 1 before the input beats were accepted, and ";
        if (was_stalled) message_prefix = "handshake violation: data changed while waiting for ready: ";
        throw_divergence(fmt::format("{0}{1}{2} is {3} ({3:#x}), expected {4} ({4:#x})", message_prefix,
                                     expected.stream->get_port_name(field.name),
                                     field.count > 1 ? fmt::format("[{}]", element) : "",
                                     get_bits(actual, first_bit, field.width),
                                     get_bits(expected.data, first_bit, field.width)),
                         expected.stream, element);
    }
}

void Transactor::check_lanes() {
    if (const auto lane = static_cast<uint32_t>(pins_.get_lane_status()))
        throw_divergence("handshake violation: a lane's out_valid is 1, but the lane has no pending request",
                         &lane_interface_->streams.back(), lane - 1);
}

void Transactor::report_timeout() {
    std::vector<std::string> pending_signals;
    if (input_valid_) pending_signals.push_back(inputs_.front().stream->get_port_name("ready"));
    for (const size_t stream : output_streams_) {
        if (!outputs_[stream].expected.empty())
            pending_signals.push_back(interface_.streams[stream].get_port_name("valid"));
    }
    // Rewind to the first cycle of the wait, so that the VCD shows how the hang began.
    const uint64_t wait_cycle_count = wait_cycles_ - 1;
    cycle_ -= std::min(wait_cycle_count, cycle_);
    if (hang_snapshot_) pins_.history = std::move(*hang_snapshot_);
    const std::string reason = fmt::format("timeout: {} not asserted in the next {} cycles (rtl.timeout)",
                                           fmt::join(pending_signals, " or "), wait_cycle_count);
    const size_t lane = design_.has_lane_status ? pins_.get_lane_status() >> 32 : 0;
    if (lane == 0) throw_divergence(reason);
    throw_divergence(reason + ": a lane does not assert in_ready or out_valid",
                     &lane_interface_->streams.back(), lane - 1);
}

void Transactor::throw_divergence(const std::string& reason, const Stream* stream, size_t element) {
    const Tick time = clock_.ticks(cycle_);
    std::string message = fmt::format("{}: the RTL diverges in cycle {} ({} ns): {}", block_.name(), cycle_,
                                      static_cast<double>(time) / 1e3, reason);
    const MismatchContext mismatch_context =
        describe_mismatch ? describe_mismatch(stream, element) : MismatchContext{};
    if (!mismatch_context.text.empty()) message += "\n  " + mismatch_context.text;
    message += recent_inputs_.empty() ? "\n  no input beat was accepted" : "\n  last accepted input beats:";
    for (const Beat& beat : recent_inputs_)
        message += fmt::format("\n    cycle {}: {}", beat.cycle, format_beat(beat));
    if (input_valid_) message += "\n    pending input beat: " + format_beat(inputs_.front());

    end_export(false);
    Divergence divergence(message);
    divergence.dump_start_time = time - std::min(time, clock_.ticks(options_.window));
    divergence.failure_time = time;
    pins_.inputs[0] = get_ready_mask();
    divergence.vcd_text =
        pins_.replay_to_vcd(divergence.dump_start_time, time + clock_.ticks(cycles_after_failure));
    divergence.scopes = {top_scope + "." + (mismatch_context.scope.empty() ? "dut" : mismatch_context.scope),
                         top_scope};
    report_error(block_.name(), divergence.what());
    throw divergence;
}

}  // namespace nearsim
