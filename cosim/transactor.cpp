// Drives and monitors the RTL pins. Error reporting is in transactor_report.cpp.
#include "nearsim/cosim/transactor.h"

#include <algorithm>

#include "nearsim/cosim/divergence.h"

namespace nearsim {
namespace {

constexpr size_t max_recent_inputs = 4;
constexpr unsigned trailing_check_cycles = 8;

bool has_bit(uint64_t word, size_t bit) { return (word >> bit & 1) != 0; }

uint64_t hash_block_name(std::string_view name) {
    uint64_t hash = 0;
    for (const unsigned char character : name) hash = 131 * hash + character;
    return hash;
}

}  // namespace

Transactor::Transactor(Block& block, Interface interface, const RtlOptions& options,
                       const Interface* lane_interface)
    : block_(block),
      clock_(block.clock()),
      interface_(std::move(interface)),
      lane_interface_(lane_interface),
      options_(options),
      compares_cycles_(options.compare == RtlOptions::Compare::automatic
                           ? !options.user.is_given() && options.stall_probability == 0
                           : options.compare == RtlOptions::Compare::cycles),
      design_(interface_, options, lane_interface),
      random_(block.get_context().seed, hash_block_name(block.name())),
      pins_(block, interface_,
            design_.load_model(block.name(), static_cast<int>(1 + random_.next_below(INT32_MAX)))),
      outputs_(interface_.streams.size()) {
    // Limit the stall probability so that every stream makes progress.
    options_.stall_probability = compares_cycles_ ? 0 : std::min(options.stall_probability, 0.9);
    for (size_t stream = 0; stream < outputs_.size(); ++stream) {
        Stream& ports = interface_.streams[stream];
        if (ports.direction == Stream::in) continue;
        output_streams_.push_back(stream);
        for (Field& field : ports.fields)
            field.unchecked = options.user.is_unchecked(ports.get_port_name(field.name));
    }
}

Beat& Transactor::enqueue_beat(std::deque<Beat>& queue, size_t stream, Tick time) {
    if (free_beats_.empty()) free_beats_.emplace_back();
    Beat& beat = queue.emplace_back(std::move(free_beats_.back()));
    free_beats_.pop_back();
    beat.stream = &interface_.streams[stream];
    beat.data.assign(beat.stream->word_count, 0);
    beat.compare_mask.assign(beat.stream->direction == Stream::out ? beat.stream->word_count : 0, 0);
    beat.cycle = clock_.cycles(time);
    beat.preceding_beat_count = beat.stream->direction == Stream::in ? received_output_count_
                                                                     : accepted_input_count_ + inputs_.size();
    beat.earliest_valid_cycle.reset();
    if (vectors_) unexported_beats_.push_back(&beat);
    return beat;
}

Beat& Transactor::send(size_t stream, Tick time) {
    if (has_bit(design_.missing_valid_mask, stream)) {
        design_.location.fail("this scenario requires a port connected to " +
                              interface_.streams[stream].get_port_name("valid"));
    }
    // All expected outputs of the previous input transfers are now queued.
    if (export_limit_reached_) end_export(true);
    return enqueue_beat(inputs_, stream, time);
}

Beat& Transactor::expect(size_t stream, Tick time) {
    return enqueue_beat(outputs_[stream].expected, stream, time);
}

void Transactor::run_until(const std::function<bool()>& is_done) {
    export_new_beats();
    try {
        while (!is_done()) {
            skip_idle_cycles();
            run_cycle();
        }
    } catch (const Divergence&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw_divergence(std::string("the RTL terminated: ") + error.what());
    }
}

Tick Transactor::await(size_t stream) {
    run_until([this, stream] { return inputs_.empty() && sample_output(stream); });
    export_limit_reached_ = vectors_ && vectors_->beat_count >= options_.export_beat_count;
    return clock_.ticks(outputs_[stream].last_cycle);
}

void Transactor::preload_inputs() {
    run_until([this] {
        while (!inputs_.empty()) run_cycle(false);
        return true;
    });
}

void Transactor::finish() {
    for (const size_t stream : output_streams_) await(stream);
    run_until([this, end = cycle_ + trailing_check_cycles] { return cycle_ >= end; });
    end_export(true);
}

/// Returns the ready signals of the current cycle, one bit per stream. A stream without expected beats is
/// also ready.
uint64_t Transactor::get_ready_mask() {
    if (ready_mask_) return *ready_mask_;
    uint64_t ready = 0;
    for (const size_t stream : output_streams_) {
        OutputState& output = outputs_[stream];
        output.ready_waits_for_valid =
            should_stall() || (output.ready_waits_for_valid && !output.valid_pending);
        if (!output.ready_waits_for_valid) ready |= uint64_t{1} << stream;
    }
    return *(ready_mask_ = ready | design_.missing_ready_mask);
}

/// Returns whether all expected beats of `stream` were received, including one that is valid in the current
/// cycle.
bool Transactor::sample_output(size_t stream) {
    OutputState& output = outputs_[stream];
    if (output.expected.size() != 1 || output.accepted) return output.expected.empty();
    if (compares_cycles_ && cycle_ < output.expected.front().cycle) return false;
    drive_input(true);
    if (!has_bit(pins_.inputs[0], stream) || !has_bit(pins_.peek_handshakes(clock_.ticks(cycle_)), stream))
        return false;
    if (design_.has_lane_status) check_lanes();
    accept_output_beat(stream);
    return output.accepted = true;
}

void Transactor::skip_idle_cycles() {
    if (inputs_.empty() || cycles_since_transfer_ < options_.idle_cycles || inputs_.front().cycle <= cycle_)
        return;
    for (const size_t stream : output_streams_) {
        const auto& expected = outputs_[stream].expected;
        if (!expected.empty() && expected.front().cycle <= inputs_.front().cycle) return;
    }
    cycle_ = inputs_.front().cycle;
}

void Transactor::drive_input(bool advances_time) {
    uint64_t& handshakes = pins_.inputs[0] = 0;
    for (const size_t stream : output_streams_) {
        const auto& expected = outputs_[stream].expected;
        const bool backpressured = !expected.empty() && expected.front().earliest_valid_cycle &&
                                   cycle_ < expected.front().cycle && !outputs_[stream].accepted &&
                                   !has_bit(design_.missing_ready_mask, stream);
        if (!backpressured) handshakes |= get_ready_mask() & uint64_t{1} << stream;
    }
    if (inputs_.empty() || (advances_time && inputs_.front().cycle > cycle_)) return;
    const Beat& beat = inputs_.front();
    const auto data = std::span(pins_.inputs).subspan(beat.stream->first_word, beat.stream->word_count);
    if (!input_valid_ && should_stall()) {
        // Data is don't-care while valid is low, so randomise it.
        for (uint64_t& word : data) word = random_.next_uint64();
        return;
    }
    input_valid_ = true;
    std::ranges::copy(beat.data, data.begin());
    handshakes |= uint64_t{1} << get_stream_index(beat);
}

void Transactor::run_cycle(bool advances_time) {
    drive_input(advances_time);
    const uint64_t output_handshakes = pins_.run_cycle(advances_time ? clock_.ticks(cycle_) : invalid_tick);
    if (design_.has_lane_status) check_lanes();
    ++cycles_since_transfer_;
    bool transfer_pending = input_valid_;
    for (const size_t stream : output_streams_) {
        monitor_output(stream, has_bit(output_handshakes, stream), has_bit(pins_.inputs[0], stream));
        const auto& expected = outputs_[stream].expected;
        transfer_pending |= !expected.empty() && expected.front().cycle <= cycle_;
    }
    if (input_valid_ && has_bit(output_handshakes, get_stream_index(inputs_.front()))) {
        inputs_.front().cycle = cycle_;
        recent_inputs_.push_back(std::move(inputs_.front()));
        inputs_.pop_front();
        ++accepted_input_count_;
        input_valid_ = false;
        cycles_since_transfer_ = 0;
        if (recent_inputs_.size() > max_recent_inputs) {
            free_beats_.push_back(std::move(recent_inputs_.front()));
            recent_inputs_.pop_front();
        }
    } else if (input_valid_ && compares_cycles_) {
        throw_divergence(inputs_.front().stream->get_port_name("ready") + " is 0, expected 1");
    }
    wait_cycles_ = transfer_pending && cycles_since_transfer_ > 0 ? wait_cycles_ + 1 : 0;
    if (wait_cycles_ == 0) hang_snapshot_.reset();
    if (wait_cycles_ == PinDriver::checkpoint_interval / 2) hang_snapshot_ = pins_.history;
    if (wait_cycles_ > options_.timeout) report_timeout();
    ready_mask_.reset();
    clocked_cycles_ += 1;
    if (advances_time) ++cycle_;
}

void Transactor::monitor_output(size_t stream, bool valid, bool ready) {
    OutputState& output = outputs_[stream];
    const Stream& ports = interface_.streams[stream];
    if (std::exchange(output.accepted, false)) {
        if (!valid)
            throw_divergence("handshake violation: " + ports.get_port_name("valid") +
                             " fell before the beat was accepted");
        return;
    }
    if (!valid) {
        if (output.valid_pending)
            throw_divergence("handshake violation: " + ports.get_port_name("valid") +
                             " fell before the beat was accepted");
        if (compares_cycles_ && !output.expected.empty() && output.expected.front().cycle <= cycle_)
            throw_divergence(ports.get_port_name("valid") + " is 0, expected 1");
        return;
    }
    if (output.expected.empty())
        throw_divergence("unexpected output transfer: " + ports.get_port_name("valid") +
                         "=1, but the reference model has no pending transaction");
    if (const auto earliest_cycle = output.expected.front().earliest_valid_cycle;
        compares_cycles_ && earliest_cycle && cycle_ < *earliest_cycle)
        throw_divergence(ports.get_port_name("valid") + " is 1, but the beat is expected in cycle " +
                         std::to_string(*earliest_cycle));
    // Combinational logic may respond to an input beat that is driven but not yet accepted.
    if (accepted_input_count_ + (input_valid_ ? 1 : 0) < output.expected.front().preceding_beat_count)
        throw_divergence(ports.get_port_name("valid") +
                         " is 1 before the input beats were accepted: early or duplicate output beat");
    if (ready) return accept_output_beat(stream);
    compare_beat(output.expected.front(), pins_.read_stream(ports), output.valid_pending);
    output.valid_pending = true;
}

void Transactor::accept_output_beat(size_t stream) {
    OutputState& output = outputs_[stream];
    Beat& beat = output.expected.front();
    if (compares_cycles_ && beat.cycle != cycle_)
        throw_divergence(beat.stream->get_port_name("valid") + " is 1, but the beat is expected in cycle " +
                         std::to_string(beat.cycle));
    compare_beat(beat, pins_.read_stream(*beat.stream), output.valid_pending);
    free_beats_.push_back(std::move(beat));
    output.expected.pop_front();
    output.last_cycle = cycle_;
    output.valid_pending = false;
    cycles_since_transfer_ = 0;
    ++received_output_count_;
    compared_beats_ += 1;
}

void Transactor::export_vectors(const OutputFileRegistrar& register_output_file) {
    if (options_.export_beat_count > 0)
        vectors_.emplace(register_output_file, block_.name(), interface_, design_, options_.timeout);
}

void Transactor::export_new_beats() {
    for (const Beat* beat : unexported_beats_) vectors_->write_beat(get_stream_index(*beat), *beat);
    unexported_beats_.clear();
}

void Transactor::end_export(bool is_complete) {
    if (!vectors_) return;
    export_new_beats();
    vectors_->close(is_complete);
    vectors_.reset();
}

}  // namespace nearsim
