#pragma once

#include <cstdint>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Encoding and search in one product: scores = inputs * weights + bias, for inputs in [0, 1].
struct FusedModel {
    Matrix<float> weights;  ///< Shape: inputs x classes.
    std::vector<float> bias;

    std::vector<double> compute_scores(std::span<const uint8_t> inputs, int max_input) const;
};

/// Settings for distilling the fused model from its teacher. z is the teacher's scores, centred per sample
/// and divided by their overall standard deviation.
struct Distillation {
    enum class Loss {
        cross_entropy,  ///< Cross-entropy against softmax(sharpness * z).
        squared_error,  ///< Squared error against z (ridge regression).
    };

    Loss loss = Loss::cross_entropy;
    double sharpness = 10;
    double l2 = 1e-4;
    size_t max_iterations = 150;
    size_t max_samples = 20000;  ///< Maximum number of samples; the first ones are used.
};

/// Trains on the rows whose indices are in `rows`, from the teacher's scores only (no labels).
FusedModel distil_model(const Matrix<uint8_t>& inputs, int max_input, const Matrix<int32_t>& teacher_scores,
                        std::span<const uint32_t> rows, const Distillation& settings);

}  // namespace nearsim
