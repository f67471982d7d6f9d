#pragma once

#include <optional>

#include "nearsim/algorithms/hdc/id_level_encoder.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/hdc/id_level_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// The ID-level encoder. Input: one byte per feature, its level, clamped to levels - 1. Output: the bitwise
/// majority of (ID xor level) as a BitMatrix row or, at INT8 or FP32, one int8_t or float per dimension.
/// QueryCoder defines the INT8, FP32 and centred outputs. The encoder iterates over the features once per
/// slice of dimensions.
class BundlingStage : public Stage {
public:
    static constexpr std::array capabilities{capability::id_level_encoding, capability::digital_inference};

    struct Config {
        IdLevelShape shape;
        EncoderLanes lanes;

        void declare(Parameters& parameters);
    };
    /// Pipeline stages: read the level, read the item memories, compare.
    static constexpr uint64_t latency = 3;

    BundlingStage(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override { return counter_.critical_path(); }

    Initiator ids{*this, {"ids", ItemLink::protocol, "To the ID memory"}};
    Initiator levels{*this, {"levels", ItemLink::protocol, "To the level memory"}};

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    void update_probes(Command command, const Payload& input, Tick begin) override;
    Tick handle_control_command(Command command, Payload& payload, Tick begin) override;

    void after_load(const ModelMemory& memory) override {
        coder_ = QueryCoder(shape_.features, memory.image);
    }

    BitMatrix read_vectors(Initiator& memory, size_t rows);
    std::span<const std::byte> encode_sample();
    Bill get_output_logic() const;

    IdLevelShape shape_;
    EncoderLanes lanes_;
    OnesCounter counter_{lanes_.feature_lanes, ceil_log2(shape_.features + 1)};
    std::optional<IdLevelEncoder> encoder_;  ///< a decoded copy of the item memories, until the next flush
    std::vector<uint8_t> sample_;
    BitMatrix encoded_{1, shape_.dimensions};
    ModelMemory* centre_ = nullptr;
    QueryCoder coder_{shape_.features, shape_.dimensions};
    std::vector<int32_t> sums_;
    std::vector<int8_t> int8_query_;
    std::vector<float> fp32_query_;

    Action binds_{*this, "bind", "Xor an ID bit with a level bit", {{"gate", 4}}};
    Action count_updates_{*this, "tally", "Add a cycle's bits to a dimension's count",
                          counter_.get_per_cycle_items()};
    Action majorities_{*this, "majority", "Convert a count to a hypervector element", get_output_logic()};
    Probe dimension_probe_{*this, "dimension", 32, "The first dimension of the slice"};
    Probe feature_probe_{*this, "feature", 32, "The feature in lane 0"};
    Probe level_probe_{*this, "level", 8, "Level of the feature in lane 0"};
};

}  // namespace nearsim
