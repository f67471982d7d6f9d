#include "nearsim/algorithms/paap/deploy.h"

#include <cmath>

namespace nearsim {
namespace {

double quantise_weight(float weight, double scale, int max_weight) {
    return std::clamp<double>(std::round(weight * scale), -max_weight, max_weight);
}

/// With few bits, clipping the largest weights greatly reduces the quantisation error of the others.
double find_weight_scale(std::span<const float> weights, int max_weight) {
    constexpr int candidate_count = 32;
    double max_magnitude = 0;
    for (const float weight : weights) max_magnitude = std::max<double>(max_magnitude, std::abs(weight));
    double best_scale = 1, min_error = HUGE_VAL;
    for (int clip_index = candidate_count; clip_index > 0 && max_magnitude > 1e-12; --clip_index) {
        const double scale = max_weight * candidate_count / (max_magnitude * clip_index);
        double error = 0;
        for (const float weight : weights)
            error += std::pow(quantise_weight(weight, scale, max_weight) / scale - weight, 2);
        if (error >= min_error) continue;
        min_error = error;
        best_scale = scale;
    }
    return best_scale;
}

Matrix<int16_t> quantise_weights(const Matrix<float>& weights, double scale, int max_weight) {
    Matrix<int16_t> result(weights.rows(), weights.columns);
    std::ranges::transform(weights.values, result.values.begin(),
                           [&](float weight) { return quantise_weight(weight, scale, max_weight); });
    return result;
}

CrossbarDevice remove_drift(CrossbarDevice device) {
    device.age_s = 1;
    return device;
}

}  // namespace

Deployment::Deployment(const FusedModel& model, const ChipParameters& chip,
                       const Matrix<uint8_t>& calibration_inputs)
    : output_scale(find_weight_scale(model.weights.values, chip.design.get_max_weight()) *
                   chip.design.get_max_input()),
      weights(quantise_weights(model.weights, output_scale / chip.design.get_max_input(),
                               chip.design.get_max_weight())),
      readout(CrossbarReadout::make_unit_step(chip.design)),
      reader_(ProgrammedArray(chip.design, remove_drift(chip.device), weights, chip.seed)) {
    const size_t sample_count = calibration_inputs.rows();
    readout.steps =
        reader_.calibrate_adc_steps(calibration_inputs, product_index_, chip.calibration.adc_range);
    product_index_ += sample_count;

    std::vector<double> bias(model.bias.size());
    for (size_t sample = 0; sample < sample_count && chip.calibration.trim; ++sample) {
        const std::vector<double> ideal =
            model.compute_scores(calibration_inputs.row(sample), chip.design.get_max_input());
        const std::vector<int32_t> measured = measure_outputs(calibration_inputs.row(sample));
        for (size_t label = 0; label < bias.size(); ++label)
            bias[label] += (ideal[label] * output_scale - measured[label]) / sample_count;
    }
    for (size_t label = 0; label < bias.size(); ++label) {
        const double target_bias = chip.calibration.trim ? bias[label] : model.bias[label] * output_scale;
        readout.bias[label] =
            static_cast<int32_t>(std::clamp<double>(std::round(target_bias), INT32_MIN, INT32_MAX));
    }
}

std::vector<int32_t> Deployment::measure_outputs(std::span<const uint8_t> inputs) {
    std::vector<int32_t> outputs(weights.columns);
    reader_.multiply(inputs, product_index_++, readout, outputs);
    return outputs;
}

}  // namespace nearsim
