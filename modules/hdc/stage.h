#pragma once

#include "nearsim/modules/hdc/components.h"
#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// One stage of a classifier's pipeline. It processes one half of a double buffer while the previous stage
/// fills the other, and starts a sample once the next stage has started the previous sample.
class Stage : public Block {
public:
    using Command = StageLink::Command;

    Bill inventory() const final;

    Target in;
    Initiator out{*this, {"out", StageLink::protocol, "To the next stage"}};
    Counter samples{*this, "samples", "Samples processed, over all passes"};
    Counter stall_cycles{*this, "stall_cycles", "Cycles that a result waited for the next stage"};

protected:
    /// The latency and output of one sample. `output` must stay valid until the next sample; if it is empty,
    /// nothing is sent.
    struct SampleResult {
        uint64_t cycles;
        std::span<const std::byte> output{};
        bool is_final = false;  ///< Whether `output` is the final result.
    };

    /// `buffer` is the size of one half of the double buffer.
    Stage(const sc_core::sc_module_name& name, const Context& context, BankedSram::Size buffer);

    virtual SampleResult process_sample(Command command, const Payload& input) = 0;
    /// Returns the stage's inventory, excluding its buffer and model memories.
    virtual Bill get_logic_inventory() const = 0;
    /// Sets the probes for each cycle of a sample that is about to be processed.
    virtual void update_probes(Command /*command*/, const Payload& /*input*/, Tick /*begin*/) {}

    /// Returns the sample's latency. An RTL co-simulation adapter may exceed that of process_sample().
    virtual uint64_t get_sample_cycles(Command /*command*/, const Payload& /*input*/,
                                       const SampleResult& result, Tick /*begin*/) {
        return result.cycles;
    }
    /// Returns the number of commands that may have changed the model. Used by RTL co-simulation adapters.
    uint64_t get_model_change_count() const { return model_change_count_; }
    const MemoryImage& get_model_image(std::string_view memory_name);

    /// Handles an operation without a sample. The default loads and stores the stage's memories and forwards
    /// all other operations.
    virtual Tick handle_control_command(Command command, Payload& payload, Tick begin);
    /// Hooks for `load` and `store`: update the memory images from the model, and the model from an image.
    virtual void before_transfer() {}
    virtual void after_load(const ModelMemory& /*memory*/) {}

    ModelMemory& add_memory(const std::string& memory_name, MemoryImage initial_image, uint64_t banks,
                            uint64_t copies = 1);
    /// Delays the response to the sender, for a stage that waits for other blocks in process_sample().
    void set_response_time(Tick time) { response_time_ = time; }
    /// Returns the start time of the current sample.
    Tick get_sample_start_time() const { return busy_until_; }
    /// Passes a sample to the next stage unchanged, in zero cycles.
    SampleResult pass_through(const Payload& input);
    static Tick forward_transaction(Initiator& link, Address address, Payload& payload, Tick begin);

    BankedSram buffer_;

private:
    Tick handle_transaction(Payload& payload, Tick start);

    std::deque<ModelMemory> memories_;
    std::vector<std::byte> pass_through_data_;
    Initiator::PendingTransaction pending_output_;
    uint64_t model_change_count_ = 0;
    Tick busy_until_ = 0;
    Tick response_time_ = 0;
    Tick last_duration_ = 0;
    Probe busy_probe_{*this, "busy", 1, "Whether a sample is being processed"};
    Probe sample_probe_{*this, "sample", 32, "Index of the current sample"};
    Probe operation_probe_{*this, "operation", 4, "0 infer, 1 accumulate, 2 adapt, 3 encode, 9 decided"};
};

}  // namespace nearsim
