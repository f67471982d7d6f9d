#pragma once

#include "nearsim/algorithms/paap/agreement.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/hdc/components.h"
#include "nearsim/modules/hdc/id_level_shape.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Link to an HDC predictor. An operation starts on a clock edge, and a write completes when it is done.
struct PredictorLink {
    static constexpr const char* protocol = "hdc_predictor";
    // Write or read the first bytes of a MemoryImage, at 8 bytes per cycle. A word has one bit per unpruned
    // dimension.
    static constexpr Address ids = 0x00;      ///< a word for each feature
    static constexpr Address levels = 0x10;   ///< a word for each level
    static constexpr Address classes = 0x20;  ///< two words: class 0 (crossbar disagrees), class 1 (agrees)

    /// Write an int32_t, in 1 cycle: the minimum accepted confidence. Initially 0.
    static constexpr Address threshold = 0x30;
    static constexpr Address sample = 0x40;    ///< write one byte per feature; its top bits are the level
    static constexpr Address decision = 0x50;  ///< read the last sample's Decision, with zero latency

    struct Decision {
        int32_t confidence;  ///< matching bits with class 1 minus matching bits with class 0
        uint32_t accepted;   ///< 1 if confidence >= threshold
    };
};

/// A two-class binary HDC model that predicts, before either path runs, whether the crossbar will agree with
/// the INT8 classifier. A hypervector bit is 1 if (ID xor level) is 1 for more than half the features. The
/// predictor iterates over the features once per slice of dimensions, so a sample takes
/// ceil(unpruned dimensions / vector_lanes) * ceil(features / input_lanes) + latency cycles.
class HdcPredictor : public Block {
public:
    static constexpr std::array capabilities{capability::error_prediction};

    struct Config {
        size_t features = 784;
        AgreementModel::Settings model;
        EncoderLanes lanes{256, 8};

        void declare(Parameters& parameters);
    };
    /// Pipeline stages: read the level, read the item memories, majority, count matching bits, compare.
    static constexpr uint64_t latency = 5;

    HdcPredictor(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

    Target in;

protected:
    virtual Tick handle_transaction(Payload& payload, Tick start);
    const PredictorLink::Decision& get_last_decision() const { return decision_; }
    const IdLevelShape& get_shape() const { return shape_; }
    const EncoderLanes& get_lanes() const { return lanes_; }
    std::array<const MemoryImage*, 3> get_images() const {
        return {&ids_.image, &levels_.image, &classes_.image};
    }

private:
    Tick transfer_image(ModelMemory& memory, Payload& payload, Tick start);
    Tick evaluate_sample(std::span<const uint8_t> sample, Tick start);

    IdLevelShape shape_;
    EncoderLanes lanes_;
    uint64_t banks_ = ceil_div(lanes_.dimension_lanes, 64);
    uint64_t slices_ = ceil_div(shape_.dimensions, lanes_.dimension_lanes);
    uint64_t sample_bits_ = shape_.features * ceil_log2(shape_.levels);
    OnesCounter counter_{lanes_.feature_lanes, ceil_log2(shape_.features + 1)};
    OnesCounter matcher_{lanes_.dimension_lanes, ceil_log2(shape_.dimensions + 1)};
    /// Comparing a count with a constant takes one gate per bit. Each class adds an XOR.
    Item comparison_{"gate", counter_.bits + 2.0 * 4};

    BankedSram buffer_{
        *this, "buffer", {sample_bits_, ceil_div(lanes_.feature_lanes * ceil_log2(shape_.levels), 64)}};
    ModelMemory ids_{*this, "ids", {shape_.features, shape_.dimensions}, banks_ * lanes_.feature_lanes};
    ModelMemory levels_{*this, "levels", {shape_.levels, shape_.dimensions}, banks_, lanes_.feature_lanes};
    ModelMemory classes_{*this, "classes", {2, shape_.dimensions}, 2 * banks_};
    std::optional<AgreementScorer> scorer_;  ///< decoded copy of the three memories
    int32_t threshold_ = 0;
    PredictorLink::Decision decision_{};
    Tick busy_until_ = 0;

    Action binds_{*this, "bind", "Xor an ID bit with a level bit", {{"gate", 4}}};
    Action count_updates_{*this, "tally", "Add a cycle's bits to a dimension's count",
                          counter_.get_per_cycle_items()};
    Action majorities_{
        *this, "majority", "Compute a dimension's majority and compare it with both classes", {comparison_}};
    Action matches_{*this, "match", "Count the bits of a slice that match a class",
                    matcher_.get_per_cycle_items()};
    Probe dimension_probe_{*this, "dimension", 32, "The first dimension of the slice"};
    Probe feature_probe_{*this, "feature", 32, "The feature in lane 0"};
    Probe confidence_probe_{*this, "confidence", 32, "Confidence for the last sample"};
    Probe accepted_probe_{*this, "accepted", 1, "1 if the confidence is at least the threshold"};
};

}  // namespace nearsim
