#include "nearsim/cosim/pin_driver.h"

#include <fmt/format.h>

#include "nearsim/core/error.h"
#include "nearsim/cosim/vcd_header.h"

namespace nearsim {

RtlProbes::RtlProbes(Block& block, const std::string& dump_header) {
    for (const auto& [scope, name, range, code, width] : parse_vcd_signals(dump_header)) {
        if (!scope.starts_with(top_scope) || (scope == top_scope && is_pin_vector(name))) continue;
        const std::string path = "rtl" + scope.substr(top_scope.size()) + ".";
        for (size_t low_bit = 0; low_bit < width; low_bit += 128) {
            const size_t bits = std::min<size_t>(128, width - low_bit);
            const std::string suffix = width > 128 ? fmt::format("_{}_{}", low_bit + bits - 1, low_bit) : "";
            probes_by_code_[code].emplace_back(
                &probes_.emplace_back(block, fmt::format("{}{}{}", path, name, suffix), bits, ""), low_bit);
        }
    }
}

void RtlProbes::apply_changes(std::string_view changes, Tick time) {
    for (size_t end = 0; (end = changes.find('\n')) != std::string_view::npos;
         changes.remove_prefix(end + 1)) {
        const std::string_view line = changes.substr(0, end);
        if (line.empty() || line[0] == '#' || line[0] == 'r') continue;
        const bool is_vector = line[0] == 'b';
        const std::string_view digits = is_vector ? line.substr(1, line.find(' ') - 1) : line.substr(0, 1);
        const auto found = probes_by_code_.find(line.substr(digits.size() + (is_vector ? 2 : 0)));
        if (found == probes_by_code_.end()) continue;
        for (const auto& [probe, low_bit] : found->second) {
            uint128 value = 0;
            for (const char digit : digits.substr(digits.size() - low_bit - probe->width, probe->width))
                value = value << 1 | (digit == '1' ? 1 : 0);
            probe->set(time, value);
        }
    }
}

PinDriver::PinDriver(Block& block, const Interface& interface, std::unique_ptr<Model> model)
    : inputs(interface.input_words),
      block_(block),
      model_(std::move(model)),
      outputs_(interface.output_words),
      watchdog_(block.name(), block.clock()) {
    if (block.get_observer().is_recording()) probes_.emplace(block, model_->start_dump());
    try {
        // Reset starts deasserted, so that an asynchronous reset sees an edge.
        evaluate(false, inputs.data(), 0);
        inputs[0] = uint64_t{1} << Interface::reset_bit;
        for (unsigned edge = 0; edge < 2 * reset_cycles; ++edge) evaluate(edge % 2 == 1, inputs.data(), 0);
    } catch (const std::runtime_error& error) {
        fail_check(block.name(),
                   fmt::format("{}: the RTL terminated during reset: {}", block.name(), error.what()));
    }
    inputs[0] = 0;
    model_->save_state(history.newer.state);
    history.older.state = history.newer.state;
}

void PinDriver::evaluate(bool clock, const uint64_t* input_words, Tick time) {
    if (time != invalid_tick) now_ = time;
    const Watchdog::CallGuard call(watchdog_, now_);
    model_->evaluate(clock, input_words, now_);
}

uint64_t PinDriver::read_handshakes() {
    model_->read_outputs(outputs_.data(), 0, 2);
    return outputs_[0];
}

uint64_t PinDriver::peek_handshakes(Tick time) {
    evaluate(true, inputs.data(), time);
    return read_handshakes();
}

uint64_t PinDriver::run_cycle(Tick time) {
    Checkpoint& newer = history.newer;
    if (newer.input_log.size() == checkpoint_interval * (inputs.size() + 1)) {
        std::swap(history.older, newer);
        newer.input_log.clear();
        model_->save_state(newer.state);
    }
    newer.input_log.push_back(time);
    newer.input_log.insert(newer.input_log.end(), inputs.begin(), inputs.end());

    const Tick falling_edge_time = time == invalid_tick ? invalid_tick : time + block_.clock().period / 2;
    const bool is_traced =
        probes_ && time != invalid_tick && falling_edge_time >= block_.get_observer().get_trace_start_time();
    evaluate(true, inputs.data(), time);
    if (is_traced) probes_->apply_changes(model_->dump_signals(time), time);
    evaluate(false, inputs.data(), falling_edge_time);
    if (is_traced) probes_->apply_changes(model_->dump_signals(falling_edge_time), falling_edge_time);
    return read_handshakes();
}

std::span<const uint64_t> PinDriver::read_stream(const Stream& stream) {
    model_->read_outputs(outputs_.data() + stream.first_word, stream.first_word, stream.word_count);
    return std::span(outputs_).subspan(stream.first_word, stream.word_count);
}

std::vector<const uint64_t*> PinDriver::get_logged_cycles() const {
    std::vector<const uint64_t*> cycles;
    for (const Checkpoint* checkpoint : {&history.older, &history.newer}) {
        for (size_t offset = 0; offset < checkpoint->input_log.size(); offset += inputs.size() + 1)
            cycles.push_back(&checkpoint->input_log[offset]);
    }
    return cycles;
}

std::string PinDriver::replay_to_vcd(Tick start_time, Tick end_time) {
    const Tick period = block_.clock().period;
    const auto cycles = get_logged_cycles();
    model_->restore_state(history.older.state);
    std::string text = model_->start_dump();
    Tick next_time = start_time;
    const auto replay_cycle = [&](const uint64_t* input_words, Tick time) {
        const bool is_traced = time != invalid_tick && time >= start_time;
        evaluate(true, input_words, time);
        if (is_traced) text += model_->dump_signals(time);
        evaluate(false, input_words, time == invalid_tick ? invalid_tick : time + period / 2);
        if (is_traced) text += model_->dump_signals(time + period / 2);
        if (is_traced) next_time = time + period;
    };
    try {
        for (const uint64_t* cycle : cycles) {
            if (next_time > end_time) break;
            replay_cycle(cycle + 1, cycle[0]);
        }
        while (next_time <= end_time) replay_cycle(inputs.data(), next_time);
    } catch (const std::runtime_error&) {
        // The RTL terminated ($stop, $finish or an assertion), so the VCD ends here.
    }
    return text + fmt::format("#{}\n", next_time);
}

}  // namespace nearsim
