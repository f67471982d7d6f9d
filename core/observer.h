#pragma once

#include "nearsim/core/clock.h"

namespace nearsim {

class Block;
class Probe;

/// Receives simulation events for waveforms, traces and progress reports. This base class ignores them. An
/// observer never affects timing, because blocks pass their local time and do not synchronise with it.
class Observer {
public:
    virtual ~Observer() = default;

    /// Returns whether blocks must update their probes.
    bool is_recording() const { return recording_; }
    /// Returns the start time of the waveform window, or `invalid_tick` if it is not yet known. Only
    /// operations that end after this time need cycle-by-cycle probe updates.
    Tick get_trace_start_time() const { return recording_ ? trace_start_time_ : invalid_tick; }

    virtual void on_probe_change(Probe& /*probe*/, Tick /*at*/, uint128 /*value*/) {}
    /// Called when an accelerator starts `count` queries or samples at index `first`. The accelerator's
    /// thread is synchronised with the kernel.
    virtual void on_items_begin(const Block& /*block*/, uint64_t /*first*/, uint64_t /*count*/) {}
    /// Called when the accelerator's thread has synchronised with the kernel after completing `fraction` of
    /// its job. Counters are consistent at this point.
    virtual void on_checkpoint(const Block& /*block*/, double /*fraction*/) {}

protected:
    bool recording_ = false;
    Tick trace_start_time_ = invalid_tick;
};

}  // namespace nearsim
