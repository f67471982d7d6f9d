#pragma once

#include <functional>

#include "nearsim/algorithms/cosine/classes.h"
#include "nearsim/algorithms/paap/deploy.h"
#include "nearsim/algorithms/paap/gate.h"

namespace nearsim {

/// A shuffled training set in the input format of each path, and the training settings of both.
struct PaapTraining {
    /// The INT8 class vectors, their scores for every row, and the model distilled from them.
    struct Models {
        MemoryImage teacher;
        Matrix<int32_t> teacher_scores;
        FusedModel fused;
    };
    /// train_models(), or a caching wrapper around it.
    using TrainFunction = std::function<Models(const std::vector<uint32_t>& rows)>;
    static constexpr size_t fold_count = 5;

    Models train_models(const std::vector<uint32_t>& rows) const;
    /// Returns the inputs of the first `chip.calibration.samples` of `rows`.
    Matrix<uint8_t> get_calibration_inputs(std::span<const uint32_t> rows) const;

    /// Holds out one fold after another, until there are `requested_count` validation samples or no fold is
    /// left. Each sample is classified by a teacher and a programmed chip trained on the other folds. Its
    /// confidence is the crossbar's top-two margin, in units of the fused model's scores.
    std::vector<ValidationSample> cross_validate(size_t requested_count,
                                                 const TrainFunction& train_function) const;

    const Matrix<int16_t>& encoded;
    const Matrix<uint8_t>& inputs;
    std::span<const uint32_t> labels;
    CosineRule rule;
    Distillation distillation;
    ChipParameters chip;
};

}  // namespace nearsim
