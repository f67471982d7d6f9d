#pragma once

#include "nearsim/algorithms/distrihd/learning.h"
#include "nearsim/algorithms/distrihd/wiring.h"

namespace nearsim {

enum class TrainingRule { count, online, retrain };

/// All hyperparameters of a DistriHD model.
struct DistriDesign {
    PatternShape features;
    std::vector<uint8_t> thresholds;
    TableShape tables;
    bool sparse = false;  ///< Dimension-wise sparsification.

    TrainingRule rule = TrainingRule::online;
    CountRule count_rule;
    size_t epochs = 10;  ///< Number of online passes of the `retrain` rule.
    uint64_t seed = 1;

    bool has_counting_pass() const { return rule != TrainingRule::online; }
    size_t get_online_pass_count() const {
        return rule == TrainingRule::retrain ? epochs : has_counting_pass() ? 0 : 1;
    }

    /// Returns the wiring at the start of training: all patterns for the rules that rank patterns, otherwise
    /// K random ones.
    Wiring make_initial_wiring() const;
    TableShape get_initial_table_shape() const;
};

/// Consecutive images and their class labels.
struct LabelledImages {
    std::span<const uint8_t> pixels;
    std::span<const uint32_t> labels;

    LabelledImages get_slice(size_t first, size_t count) const {
        const size_t values_per_image = pixels.size() / labels.size();
        return {pixels.subspan(first * values_per_image, count * values_per_image),
                labels.subspan(first, count)};
    }
};

struct DistriModel {
    Wiring wiring;
    VoteTables tables;

    bool operator==(const DistriModel&) const = default;
};

/// Trains on the host with the SIMD kernels, without simulation. Samples are processed in the order given.
DistriModel train_distrihd(const DistriDesign& design, const LabelledImages& training);
std::vector<uint32_t> predict_distrihd(const DistriDesign& design, const DistriModel& model,
                                       std::span<const uint8_t> images);

}  // namespace nearsim
