#pragma once

#include <deque>
#include <optional>

#include "nearsim/core/members.h"
#include "nearsim/cosim/harness/model.h"
#include "nearsim/cosim/interface.h"
#include "nearsim/cosim/watchdog.h"

namespace nearsim {

/// Exposes the signals of a Verilated model as probes of its block, in the scope `rtl`.
class RtlProbes {
public:
    RtlProbes(Block& block, const std::string& dump_header);

    /// Updates the probes from the value changes of one VCD time step.
    void apply_changes(std::string_view changes, Tick time);

private:
    std::deque<Probe> probes_;
    /// Maps a VCD identifier code to its probes and their LSB positions. A probe holds at most 128 bits.
    std::map<std::string, std::vector<std::pair<Probe*, size_t>>, std::less<>> probes_by_code_;
};

/// Drives the clock and inputs of a Verilated model, and logs recent cycles so that they can be replayed.
class PinDriver {
public:
    /// A saved model state, and the time and input words of each cycle after it.
    struct Checkpoint {
        std::string state;
        std::vector<uint64_t> input_log;
    };
    /// Two checkpoints, which together cover at least the last `checkpoint_interval` cycles.
    struct History {
        Checkpoint older, newer;
    };
    static constexpr size_t checkpoint_interval = 16384;
    static constexpr unsigned reset_cycles = 8;

    /// Resets the model in zero simulated time. Throws a CheckError if the RTL terminates during reset.
    PinDriver(Block& block, const Interface& interface, std::unique_ptr<Model> model);

    /// Applies `inputs`, with the rising edge that ends the previous cycle, and returns output word 0. Does
    /// not complete the current cycle.
    uint64_t peek_handshakes(Tick time);
    /// Like peek_handshakes(), but completes the cycle that starts at `time`. The cycle is not traced if
    /// `time` is `invalid_tick`.
    uint64_t run_cycle(Tick time);
    std::span<const uint64_t> read_stream(const Stream& stream);
    /// Returns output word 1 as last sampled; see RtlDesign::has_lane_status.
    uint64_t get_lane_status() const { return outputs_[1]; }

    /// Returns a VCD from `start_time` to `end_time` by replaying the logged cycles and then continuing with
    /// the current `inputs`. The model cannot be used afterwards.
    std::string replay_to_vcd(Tick start_time, Tick end_time);

    std::vector<uint64_t> inputs;
    History history;

private:
    /// The RTL time does not advance if `time` is `invalid_tick`.
    void evaluate(bool clock, const uint64_t* input_words, Tick time);
    uint64_t read_handshakes();
    std::vector<const uint64_t*> get_logged_cycles() const;

    Block& block_;
    std::unique_ptr<Model> model_;
    std::vector<uint64_t> outputs_;
    Tick now_ = 0;
    Watchdog watchdog_;
    std::optional<RtlProbes> probes_;
};

}  // namespace nearsim
