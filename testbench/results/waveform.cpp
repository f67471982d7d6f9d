#include "nearsim/testbench/results/waveform.h"

#include <fnmatch.h>

#include <algorithm>
#include <sstream>

#include "nearsim/cosim/tools.h"

namespace nearsim {
namespace {

/// Returns a VCD identifier code. It has only letters, so that no parser can mistake it for a keyword or a
/// timestamp.
std::string make_identifier_code(size_t index) {
    std::string code;
    for (++index; index > 0; index /= 52) {
        --index;
        code += static_cast<char>(index % 52 < 26 ? 'a' + index % 52 : 'A' + index % 52 - 26);
    }
    return code;
}

/// Returns whether `pattern` matches the signal or an enclosing scope. Brackets are literal, as in `lane[3]`.
bool matches_pattern(std::string_view pattern, const Block& block, const Probe& probe) {
    std::string escaped;
    for (const char character : pattern)
        escaped +=
            character == '[' || character == '\\' ? std::string{'\\', character} : std::string{character};
    return fnmatch((escaped + ".*").c_str(), fmt::format("{}.{}.", block.name(), probe.name).c_str(), 0) == 0;
}

bool is_selected(const WaveformOptions& options, const Block& block, const Probe& probe) {
    const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, block, probe); };
    return (options.include.empty() || std::ranges::any_of(options.include, matches)) &&
           std::ranges::none_of(options.exclude, matches);
}

}  // namespace

void check_waveform_options(const WaveformOptions& options, const std::vector<Block*>& blocks) {
    if (options.format == WaveformOptions::Format::fst)
        run_tool({"vcd2fst", "--help"}, {"waveform.format", 0, {}});
    for (const auto& [key, patterns] :
         {std::pair{"waveform.include", &options.include}, {"waveform.exclude", &options.exclude}}) {
        for (const std::string& pattern : *patterns) {
            const auto has_match = [&](const Block* block) {
                return std::ranges::any_of(block->probes, [&](const Probe* probe) {
                    return matches_pattern(pattern, *block, *probe);
                });
            };
            if (std::ranges::none_of(blocks, has_match))
                SourceLocation{key, 0, {}}.fail(fmt::format(
                    "'{:.100}' matches no signal; signal names start with the block name", pattern));
        }
    }
}

Waveform::Waveform(const std::filesystem::path& path, const std::vector<Block*>& blocks, Clock clock,
                   const WaveformOptions& options)
    : file_(path), clock_(clock), byte_limit_(options.limit), signals_{{make_identifier_code(0), 1}} {
    file_.print("$version nearsim $end\n$timescale 1 ps $end\n$scope module nearsim $end\n");
    file_.print("$var wire 1 {} clock $end\n", signals_[0].code);
    for (const Block* block : blocks) {
        std::vector<Probe*> probes = block->probes;
        std::erase_if(probes, [&](const Probe* probe) { return !is_selected(options, *block, *probe); });
        if (probes.empty()) continue;
        file_.print("$scope module {} $end\n", block->name());
        default_signals.emplace_back();
        // The signals of a scope must be declared contiguously.
        std::ranges::stable_sort(
            probes, {}, [](const Probe* probe) { return probe->name.substr(0, probe->name.rfind('.') + 1); });
        std::vector<std::string> open_scopes;
        for (Probe* probe : probes) declare_signal(*block, *probe, open_scopes);
        for (size_t depth = 0; depth <= open_scopes.size(); ++depth) file_.print("$upscope $end\n");
    }
    file_.print("$upscope $end\n$enddefinitions $end\n");
    byte_limit_ += file_.size();
}

void Waveform::declare_signal(const Block& block, Probe& probe, std::vector<std::string>& open_scopes) {
    std::vector<std::string> scopes;
    std::istringstream parts(probe.name);
    for (std::string part; std::getline(parts, part, '.');) scopes.push_back(part);
    const std::string leaf = scopes.back();
    scopes.pop_back();
    const size_t common_depth = std::ranges::mismatch(scopes, open_scopes).in1 - scopes.begin();
    for (size_t depth = common_depth; depth < open_scopes.size(); ++depth) file_.print("$upscope $end\n");
    for (size_t depth = common_depth; depth < scopes.size(); ++depth)
        file_.print("$scope module {} $end\n", scopes[depth]);
    open_scopes = scopes;

    probe.observer_index = signals_.size();
    const Signal& signal =
        signals_.emplace_back(Signal{make_identifier_code(probe.observer_index), probe.width});
    const std::string range = probe.width > 1 ? fmt::format(" [{}:0]", probe.width - 1) : "";
    file_.print("$var wire {} {} {}{} $end\n", probe.width, signal.code, leaf, range);
    const bool is_port = scopes.size() == 1 && scopes[0] == "rtl" && leaf != "clk" && probe.width < 128;
    if (is_port || (!probe.name.starts_with("rtl.") && scopes.size() < 2))
        default_signals.back().push_back(
            fmt::format("nearsim.{}.{}{}", block.name(), probe.name, range.empty() ? "" : range.substr(1)));
}

void Waveform::record_change(const Probe& probe, Tick timestamp, uint128 value) {
    if (probe.width < 128) value &= (uint128{1} << probe.width) - 1;
    // Slot 0 is reserved for the clock, so a probe with slot 0 was filtered out.
    if (timestamp >= end_time || probe.observer_index == 0) return;
    if (timestamp < start_time) {
        signals_[probe.observer_index].value = value;
        return;
    }
    pending_.push_back({value, timestamp, probe.observer_index});
    // Limit the buffer, so that one very long query cannot exhaust host memory before the next flush.
    if (pending_.size() > byte_limit_ / 8) {
        end_time = timestamp;
        truncated_ = true;
    }
}

void Waveform::flush(Tick time) {
    std::ranges::stable_sort(pending_, {}, &Change::timestamp);
    auto first = pending_.begin();
    for (Tick step = next_step_ == invalid_tick ? start_time : next_step_; step < std::min(time, end_time);
         step = next_step_) {
        const auto end = std::find_if(first, pending_.end(),
                                      [&](const Change& change) { return change.timestamp > step; });
        write_step(step, {first, end});
        first = end;
        const Tick falling_edge = step - step % clock_.period + clock_.period / 2;
        next_step_ = std::min(step < falling_edge ? falling_edge : clock_.edge(step + 1),
                              first == pending_.end() ? invalid_tick : first->timestamp);
        if (file_.size() >= byte_limit_) {
            end_time = next_step_;
            truncated_ = true;
        }
    }
    pending_.erase(pending_.begin(), first);
}

void Waveform::write_step(Tick time, std::span<const Change> changes) {
    file_.print(FMT_COMPILE("#{}\n"), time);
    signals_[0].value = time % clock_.period < clock_.period / 2 ? 1 : 0;
    for (const Change& change : changes) signals_[change.slot].value = change.value;
    if (next_step_ == invalid_tick) {
        file_.print("$dumpvars\n");
        for (Signal& signal : signals_) write_value(signal);
        file_.print("$end\n");
        return;
    }
    if (signals_[0].value != signals_[0].written) write_value(signals_[0]);
    for (const Change& change : changes) {
        Signal& signal = signals_[change.slot];
        if (signal.value != signal.written) write_value(signal);
    }
}

void Waveform::write_value(Signal& signal) {
    signal.written = signal.value;
    if (signal.width == 1)
        return file_.print(FMT_COMPILE("{}{}\n"), signal.value != 0 ? '1' : '0', signal.code);
    file_.print(FMT_COMPILE("b{:b} {}\n"), signal.value, signal.code);
}

void Waveform::close(Tick now) {
    flush(now + 1);
    if (next_step_ != invalid_tick && end_time <= now) file_.print("#{}\n", end_time);
    file_.close();
}

}  // namespace nearsim
