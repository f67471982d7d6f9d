#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/hdc/id_level_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// The associative memory of binary HDC. Input: a hypervector as a BitMatrix row. Output: one int32_t per
/// class, the number of matching bits. Classes are compared sequentially, one slice per cycle.
class HammingMemory : public Stage {
public:
    static constexpr std::array capabilities{capability::digital_inference};

    struct Config {
        IdLevelShape shape;
        size_t lanes = 1024;
    };

    HammingMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override { return counter_.critical_path(); }

    Counter updates{*this, "updates", "Samples that caused a retraining update"};

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    void update_probes(Command command, const Payload& input, Tick begin) override;
    Tick handle_control_command(Command command, Payload& payload, Tick begin) override;
    void before_transfer() override { vectors_.image = MemoryImage(classes_.get_vectors()); }
    void after_load(const ModelMemory& memory) override {
        classes_ = BinaryClasses(memory.image.to_bit_matrix());
    }

    BitRow get_query(const Payload& input) const;
    uint64_t record_search();
    uint64_t record_class_updates(uint64_t count);

    IdLevelShape shape_;
    size_t lanes_;
    uint64_t slices_ = ceil_div(shape_.dimensions, lanes_);
    /// One cycle to read the class vector, plus one per 6 levels (64 inputs) of the adder tree.
    uint64_t latency_ = 1 + ceil_div(ceil_log2(lanes_), 6);
    OnesCounter counter_{lanes_, ceil_log2(shape_.dimensions + 1)};
    ModelMemory& vectors_;
    BankedSram counter_memory_;
    BinaryClasses classes_{shape_.classes, shape_.dimensions};
    std::vector<int32_t> scores_;

    Action matches_{*this, "match", "Compare a query bit with a class bit", {{"gate", 4}}};
    Action count_updates_{*this, "tally", "Count the matching bits of a slice",
                          counter_.get_per_cycle_items()};
    Action class_updates_{*this, "nudge", "Update one dimension's counter of a class", {{"adder", 1, 16}}};
    Probe class_probe_{*this, "class", 16, "The class last compared"};
    Probe distance_probe_{*this, "distance", 32,
                          "Hamming distance to the current class over the slices so far"};
};

}  // namespace nearsim
