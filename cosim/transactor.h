#pragma once

#include "nearsim/algorithms/random.h"
#include "nearsim/cosim/pin_driver.h"
#include "nearsim/cosim/vectors.h"

namespace nearsim {

/// Counts the cycles in which a co-simulation adapter waits for its RTL.
struct RtlStallCounter : Counter {
    explicit RtlStallCounter(Block& block)
        : Counter(block, "rtl_stall_cycles", "Stall cycles: RTL latency minus TLM latency") {}
};

/// Simulates the RTL of a block in the block's local time. The block queues the input beats and the output
/// beats that its TLM reference model expects, then calls await() for the completion time. A data mismatch, a
/// handshake violation or a timeout throws a Divergence.
///
/// Input beats are driven in order, one at a time. The cycle of the last awaited beat is not completed, so
/// that the next input beat can be driven in the same cycle.
class Transactor {
public:
    /// The state of the block and the RTL scope to inspect for a mismatch in one element of a stream. For a
    /// stream of the lane interface, the element index is the lane index.
    struct MismatchContext {
        std::string text;
        std::string scope{};
    };
    using MismatchCallback = std::function<MismatchContext(const Stream* stream, size_t element)>;

    Transactor(Block& block, Interface interface, const RtlOptions& options,
               const Interface* lane_interface = nullptr);

    /// Queues an input beat for the caller to fill. It is driven no earlier than the cycle that starts at
    /// `time`.
    Beat& send(size_t stream, Tick time);
    /// Queues a write that has zero latency in the TLM block. It is driven one cycle early, so that it takes
    /// effect at `time`.
    Beat& send_setup_beat(size_t stream, Tick time) {
        return send(stream, time - std::min(time, clock_.period));
    }
    /// Queues an expected output beat. With compare=cycles, it must occur in the cycle that starts at `time`.
    Beat& expect(size_t stream, Tick time);

    /// Simulates until all input beats are accepted and all expected beats of `stream` are received. Returns
    /// the time of the last received beat.
    Tick await(size_t stream);
    /// Drives the queued input beats in zero simulated time, to initialise a memory.
    void preload_inputs();
    /// Completes all queued transfers and checks that no further output beat follows.
    void finish();

    void export_vectors(const OutputFileRegistrar& register_output_file);
    const Interface& get_interface() const { return interface_; }

    MismatchCallback describe_mismatch;

private:
    struct OutputState {
        std::deque<Beat> expected;
        uint64_t last_cycle = 0;
        bool accepted = false;               ///< a beat was accepted in the current cycle
        bool valid_pending = false;          ///< valid was high without ready in the previous cycle
        bool ready_waits_for_valid = false;  ///< stall injection: ready stays low until valid is high
    };

    Beat& enqueue_beat(std::deque<Beat>& queue, size_t stream, Tick time);
    size_t get_stream_index(const Beat& beat) const { return beat.stream - interface_.streams.data(); }
    bool should_stall() {
        return options_.stall_probability > 0 && random_.next_uniform() < options_.stall_probability;
    }
    void run_until(const std::function<bool()>& is_done);
    uint64_t get_ready_mask();
    bool sample_output(size_t stream);
    void skip_idle_cycles();
    void run_cycle(bool advances_time = true);
    void drive_input(bool advances_time);
    void monitor_output(size_t stream, bool valid, bool ready);
    void accept_output_beat(size_t stream);
    void export_new_beats();
    void end_export(bool is_complete);

    void compare_beat(const Beat& expected, std::span<const uint64_t> actual, bool was_stalled);
    void check_lanes();
    [[noreturn]] void report_timeout();
    [[noreturn]] void throw_divergence(const std::string& reason, const Stream* stream = nullptr,
                                       size_t element = 0);

    Block& block_;
    const Clock& clock_;
    Interface interface_;
    const Interface* lane_interface_;
    RtlOptions options_;
    bool compares_cycles_;
    RtlDesign design_;
    Random random_;
    PinDriver pins_;
    std::optional<VectorFile> vectors_;
    bool export_limit_reached_ = false;
    std::optional<PinDriver::History>
        hang_snapshot_;  ///< saved early in a wait that may exceed the replay log

    std::vector<size_t> output_streams_;
    std::vector<OutputState> outputs_;  ///< indexed by stream
    std::deque<Beat> inputs_;
    std::deque<Beat> recent_inputs_;
    std::vector<Beat> free_beats_;
    std::vector<const Beat*> unexported_beats_;
    uint64_t cycle_ = 0;  ///< current cycle, not yet completed
    std::optional<uint64_t> ready_mask_;
    bool input_valid_ = false;
    uint64_t cycles_since_transfer_ = 0;  ///< counts clocked cycles only
    uint64_t wait_cycles_ = 0;
    uint64_t accepted_input_count_ = 0;
    uint64_t received_output_count_ = 0;
    Counter clocked_cycles_{block_, "rtl_cycles", "Cycles in which the RTL was clocked"};
    Counter compared_beats_{block_, "rtl_beats", "RTL output beats compared with the reference model"};
};

}  // namespace nearsim
