#include "nearsim/testbench/paap/reference_paap.h"

#include "nearsim/algorithms/crossbar/images.h"

namespace nearsim::reference {
namespace {

std::vector<uint8_t> quantize_to_levels(std::span<const uint8_t> sample, size_t level_count) {
    std::vector<uint8_t> levels(sample.size());
    for (size_t i = 0; i < sample.size(); ++i) levels[i] = sample[i] * level_count / 256;
    return levels;
}

}  // namespace

Paap::Paap(const MemoryImages& memories, ProgrammedArray array, size_t features)
    : memories_(memories), array_(std::move(array)) {
    if (memories.contains("classes")) int8_.emplace(memories, features, Precision::int8);
    if (memories.contains("predictor_ids"))
        predictor_.emplace(memories.at("predictor_ids"), memories.at("predictor_levels"), features);
}

bool Paap::is_accepted_by_predictor(std::span<const uint8_t> sample) const {
    if (!predictor_) return true;
    const Bits query = predictor_->encode(quantize_to_levels(sample, memories_.at("predictor_levels").words));
    const Matrix<uint8_t> classes = unpack_bits(memories_.at("predictor_classes"));
    int32_t confidence = 0;
    for (size_t d = 0; d < query.size(); ++d)
        confidence += (query[d] ^ classes.row(0)[d]) - (query[d] ^ classes.row(1)[d]);
    return confidence >= static_cast<int32_t>(memories_.at("predictor_threshold").get_bits(0));
}

std::vector<int32_t> Paap::compute_crossbar_scores(std::span<const uint8_t> sample,
                                                   uint64_t product_index) const {
    const CrossbarDesign& design = array_.design;
    const size_t rows_per_feature = design.rows / sample.size();
    std::vector<uint8_t> inputs(design.rows);
    for (size_t row = 0; row < design.rows; ++row) {
        const double ramp = sample[row / rows_per_feature] / 256.0 * rows_per_feature -
                            static_cast<double>(row % rows_per_feature);
        inputs[row] = static_cast<uint8_t>(
            std::clamp<double>(ramp * (design.get_max_input() + 1), 0, design.get_max_input()));
    }
    return compute_crossbar_product(array_, unpack_readout(design, memories_.at("readout")), inputs,
                                    product_index);
}

Paap::Prediction Paap::classify(std::span<const uint8_t> sample, uint64_t product_index) const {
    Prediction prediction{0, is_accepted_by_predictor(sample)};
    if (prediction.on_crossbar) {
        std::vector<int32_t> scores = compute_crossbar_scores(sample, product_index);
        prediction.label = std::ranges::max_element(scores) - scores.begin();
        const int64_t best = std::exchange(scores[prediction.label], INT32_MIN);
        prediction.on_crossbar = !memories_.contains("margin") ||
                                 best - std::ranges::max(scores) >= memories_.at("margin").get_bits(0);
    }
    if (!prediction.on_crossbar && int8_)
        prediction.label = int8_->classify(quantize_to_levels(sample, memories_.at("levels").words));
    return prediction;
}

}  // namespace nearsim::reference
