#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/hdc/id_level_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// The associative memory of INT8 and FP32 HDC. The class vectors have equal norms, so their dot products
/// with a query have the same order as the cosine similarities. It supports only `infer`. The model is loaded
/// into the "classes" memory: one word per class, with element 0 in the lowest bits.
///
/// INT8: the input is one int8_t per dimension, the output one int32_t dot product per class.
/// FP32: the input is one float per dimension, the output an order-preserving int32_t per dot product.
///
/// Classes are processed sequentially, `lanes` dimensions per cycle, so a sample takes
/// classes * ceil(dimensions / lanes) + get_latency() cycles.
class CosineMemory : public Stage {
public:
    static constexpr std::array capabilities{capability::digital_inference};

    struct Config {
        IdLevelShape shape;
        size_t lanes = 64;
    };
    /// This limit keeps an INT8 score within 32 bits.
    static constexpr size_t max_dimensions = (1 << 17) - 1;

    CosineMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    /// Pipeline stages: read, multiply, and one per two adder tree levels (per level at FP32).
    uint64_t get_latency() const { return 2 + ceil_div(ceil_log2(lanes_), is_fp32_ ? 1 : 2); }
    Bill critical_path() const override { return {{"register_bit"}, multiplier_}; }

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    void update_probes(Command command, const Payload& input, Tick begin) override;
    void after_load(const ModelMemory& memory) override;

    Bill get_lane_items() const;

    IdLevelShape shape_;
    size_t lanes_;
    bool is_fp32_ = shape_.precision == Precision::fp32;
    uint64_t slices_ = ceil_div(shape_.dimensions, lanes_);
    Item multiplier_ = is_fp32_ ? Item{"fp32_multiplier"} : Item{"multiplier", 1, 8};
    Bill accumulator_{is_fp32_ ? Item{"fp32_adder"} : Item{"adder", 1, 32}, {"register_bit", 32}};
    ModelMemory& vectors_;
    Matrix<int8_t> int8_classes_;
    Matrix<float> float_classes_;
    std::vector<float> float_scores_;
    std::vector<int32_t> scores_;

    Action products_{*this, "product", "Multiply two elements, and add the product into the tree",
                     get_lane_items()};
    Action accumulations_{*this, "accumulate", "Add a slice's sum to the score", accumulator_};
    Probe class_probe_{*this, "class", 16, "The class last multiplied"};
    Probe score_probe_{*this, "score", 32,
                       "Dot product over the slices so far; at FP32, the bits of a float"};
};

}  // namespace nearsim
