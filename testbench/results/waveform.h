#pragma once

#include <span>

#include "nearsim/core/members.h"
#include "nearsim/testbench/results/output_file.h"
#include "nearsim/testbench/scenario/options.h"

namespace nearsim {

/// Writes probes and the clock as a value change dump (IEEE 1364) for a time window. Because of temporal
/// decoupling, changes may arrive out of order, but not earlier than the last flush time.
class Waveform {
public:
    Waveform(const std::filesystem::path& path, const std::vector<Block*>& blocks, Clock clock,
             const WaveformOptions& options);

    void record_change(const Probe& probe, Tick timestamp, uint128 value);
    /// Writes all changes before `time`.
    void flush(Tick time);
    void close(Tick now);

    /// Returns whether the size limit truncated the waveform.
    bool is_truncated() const { return truncated_; }

    /// The signals that a viewer shows initially: one list per block, with its probes and RTL ports.
    std::vector<std::vector<std::string>> default_signals;
    Tick start_time = invalid_tick;
    Tick end_time = invalid_tick;

private:
    struct Signal {
        std::string code;
        unsigned width;
        uint128 value = 0;
        uint128 written = 0;
    };
    struct Change {
        uint128 value;
        Tick timestamp;
        size_t slot;
    };

    void declare_signal(const Block& block, Probe& probe, std::vector<std::string>& open_scopes);
    void write_step(Tick time, std::span<const Change> changes);
    void write_value(Signal& signal);

    OutputFile file_;
    Clock clock_;
    uint64_t byte_limit_;
    std::vector<Signal> signals_;  ///< the first is the clock
    std::vector<Change> pending_;
    Tick next_step_ = invalid_tick;  ///< time of the next step to write; invalid_tick before the first step
    bool truncated_ = false;
};

/// Throws an InputError for a filter that matches no signal, or a format whose converter is missing.
void check_waveform_options(const WaveformOptions& options, const std::vector<Block*>& blocks);

}  // namespace nearsim
