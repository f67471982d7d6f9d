#include "nearsim/algorithms/paap/distillation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nearsim/algorithms/dense/lbfgs.h"
#include "nearsim/algorithms/dense/products.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {
namespace {

/// Turns scores into probabilities, and returns the logarithm of the sum of their exponentials.
double softmax(std::span<float> scores) {
    const float max_score = std::ranges::max(scores);
    float sum = 0;
    // The clamp at -30 keeps subnormal numbers, which are slow, out of the products.
    for (float& score : scores) sum += score = std::exp(std::max(score - max_score, -30.0F));
    for (float& score : scores) score /= sum;
    return double{max_score} + std::log(double{sum});
}

Matrix<float> compute_targets(const Matrix<int32_t>& scores, std::span<const uint32_t> rows,
                              const Distillation& settings) {
    Matrix<float> targets(rows.size(), scores.columns);
    double sum_of_squares = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
        const auto row = scores.row(rows[i]);
        const double mean = std::accumulate(row.begin(), row.end(), 0.0) / row.size();
        std::ranges::transform(row, targets.row(i).begin(), [&](int32_t score) { return score - mean; });
        sum_of_squares += dense::dot(targets.row(i), targets.row(i));
    }
    const bool use_soft_targets = settings.loss == Distillation::Loss::cross_entropy;
    const double scale = sum_of_squares > 0 ? (use_soft_targets ? settings.sharpness : 1) /
                                                  std::sqrt(sum_of_squares / targets.values.size())
                                            : 0;
    for (float& target : targets.values) target = static_cast<float>(target * scale);
    for (size_t i = 0; use_soft_targets && i < rows.size(); ++i) softmax(targets.row(i));
    return targets;
}

/// The loss function. Its parameter vector holds one padded row of weights per input, then the bias. Inputs
/// are centred, which greatly improves the conditioning.
class DistillationLoss {
public:
    DistillationLoss(const Matrix<uint8_t>& inputs, int max_input, std::span<const uint32_t> rows,
                     Matrix<float> targets, const Distillation& settings)
        : width(round_up(targets.columns, dense::column_alignment)),
          means(inputs.columns),
          inputs_(rows.size(), inputs.columns + 1),
          targets_(std::move(targets)),
          settings_(settings) {
        for (size_t i = 0; i < rows.size(); ++i) {
            std::ranges::transform(
                inputs.row(rows[i]), inputs_.row(i).begin(),
                [input_scale = static_cast<float>(max_input)](uint8_t input) { return input / input_scale; });
            inputs_.row(i).back() = 1;
            dense::add_scaled(means, 1.0F / rows.size(), inputs_.row(i));
        }
        for (size_t i = 0; i < rows.size(); ++i)
            dense::add_scaled(inputs_.row(i).first(means.size()), -1, means);
    }

    double operator()(std::span<const float> point, std::span<float> gradient) const {
        // The batch is small enough that its inputs stay in the cache for both products.
        constexpr size_t batch_size = 64;
        std::ranges::fill(gradient, 0);
        double loss = 0;
        for (size_t first = 0; first < inputs_.rows(); first += batch_size) {
            const dense::MatrixView batch_inputs{inputs_.row(first).data(),
                                                 std::min(batch_size, inputs_.rows() - first),
                                                 inputs_.columns, inputs_.columns, 1};
            Matrix<float> scores(batch_inputs.rows, width);
            dense::multiply_add(batch_inputs, point.data(), width, scores.values.data());
            for (size_t i = 0; i < batch_inputs.rows; ++i)
                loss += compute_sample_loss(scores.row(i).first(targets_.columns), targets_.row(first + i));
            dense::multiply_add(batch_inputs.get_transpose(), scores.values.data(), width, gradient.data());
        }
        for (float& derivative : gradient) derivative /= inputs_.rows();
        const auto weights = point.first(means.size() * width);
        dense::add_scaled(gradient.first(weights.size()), static_cast<float>(settings_.l2), weights);
        return loss / inputs_.rows() + settings_.l2 / 2 * dense::dot(weights, weights);
    }

    size_t width;
    std::vector<float> means;

private:
    /// Returns one sample's loss, and overwrites `scores` with its gradient.
    double compute_sample_loss(std::span<float> scores, std::span<const float> targets) const {
        if (settings_.loss == Distillation::Loss::squared_error) {
            dense::add_scaled(scores, -1, targets);
            return dense::dot(scores, scores) / 2;
        }
        const double expected = std::inner_product(scores.begin(), scores.end(), targets.begin(), 0.0),
                     loss = softmax(scores) - expected;
        dense::add_scaled(scores, -1, targets);
        return loss;
    }

    Matrix<float> inputs_, targets_;
    Distillation settings_;
};

}  // namespace

std::vector<double> FusedModel::compute_scores(std::span<const uint8_t> inputs, int max_input) const {
    std::vector<double> result(bias.begin(), bias.end());
    for (size_t row = 0; row < inputs.size(); ++row) {
        const double input = static_cast<double>(inputs[row]) / max_input;
        for (size_t label = 0; label < result.size(); ++label)
            result[label] += input * weights.row(row)[label];
    }
    return result;
}

FusedModel distil_model(const Matrix<uint8_t>& inputs, int max_input, const Matrix<int32_t>& teacher_scores,
                        std::span<const uint32_t> rows, const Distillation& settings) {
    rows = rows.first(std::min(rows.size(), settings.max_samples));
    const DistillationLoss loss(inputs, max_input, rows, compute_targets(teacher_scores, rows, settings),
                                settings);
    Matrix<float> point(inputs.columns + 1, loss.width);
    dense::minimize_lbfgs(std::cref(loss), point.values, settings.max_iterations);

    const size_t classes = teacher_scores.columns;
    const auto bias = point.row(inputs.columns).first(classes);
    FusedModel model{{inputs.columns, classes}, {bias.begin(), bias.end()}};
    for (size_t row = 0; row < inputs.columns; ++row) {
        std::copy_n(point.row(row).begin(), classes, model.weights.row(row).begin());
        dense::add_scaled(model.bias, -loss.means[row], model.weights.row(row));
    }
    return model;
}

}  // namespace nearsim
