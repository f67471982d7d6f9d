#include "nearsim/io/generate.h"

#include <fmt/core.h>

#include <limits>

#include "nearsim/algorithms/random.h"
#include "nearsim/core/error.h"

namespace nearsim {
namespace {

/// Validates `points`, `dimensions`, `low` and `high`, and allocates the data set.
template <class Value = float, class Options>
Dataset allocate_dataset(const char* kind, const Options& options) {
    const auto make_error = [&](const std::string& cause) {
        return InputError(fmt::format("{} generator: {}", kind, cause));
    };
    if (options.dimensions < 1 || options.dimensions > max_dimensions) {
        throw make_error(
            fmt::format("dimensions={} is out of range [1, {}]", options.dimensions, max_dimensions));
    }
    if (const size_t max_point_count = max_generated_values / options.dimensions;
        options.points < 1 || options.points > max_point_count) {
        throw make_error(fmt::format("points={} is out of range [1, {}] for dimensions={}", options.points,
                                     max_point_count, options.dimensions));
    }
    const auto low = static_cast<float>(options.low), high = static_cast<float>(options.high);
    if (!(low < high) || !std::isfinite(low) || !std::isfinite(high)) {
        throw make_error(fmt::format("low={} and high={} must be finite as float32, with low < high",
                                     options.low, options.high));
    }
    Dataset dataset;
    dataset.features = Matrix<Value>(options.points, options.dimensions);
    dataset.shape = {options.dimensions};
    return dataset;
}

template <class Options>
float scale_to_range(const Options& options, double fraction) {
    return static_cast<float>(options.low + (options.high - options.low) * fraction);
}

}  // namespace

Dataset generate_uniform(const UniformOptions& options, uint64_t seed) {
    Dataset dataset = allocate_dataset("uniform", options);
    Random random(Random(seed, 'u').next_uint64(), options.frame);
    for (float& value : std::get<Matrix<float>>(dataset.features).values)
        value = scale_to_range(options, random.next_uniform());
    return dataset;
}

Dataset generate_function(const FunctionOptions& options, uint64_t seed) {
    const double scale = std::pow(10.0, options.decimals);
    const double first = std::ceil(options.low * scale), steps = std::ceil(options.high * scale) - first;
    Dataset dataset = allocate_dataset<double>("function", options);
    if (steps < 2) {
        throw InputError(fmt::format(
            "function generator: fewer than 2 values lie between low={} and high={} with decimals={}",
            options.low, options.high, options.decimals));
    }
    auto& points = std::get<Matrix<double>>(dataset.features);
    Random random(Random(seed, 'f').next_uint64(), options.frame);
    for (double& value : points.values) value = (first + std::floor(steps * random.next_uniform())) / scale;
    for (size_t row = 0; row < options.points; ++row)
        dataset.targets.push_back(
            std::round(evaluate_test_function(options.function, points.row(row)) * scale) / scale);
    return dataset;
}

Dataset generate_drift(const DriftOptions& options, uint64_t seed) {
    if (!(options.step >= 0 && options.step <= 1)) {
        throw InputError(fmt::format("drift generator: step={} is out of range [0, 1]", options.step));
    }
    Dataset dataset = allocate_dataset("drift", options);
    auto& path = std::get<Matrix<float>>(dataset.features);
    Random random(Random(seed, 'd').next_uint64(), options.frame);
    std::vector<double> position(options.dimensions);  // Normalised to [0, 1].
    for (double& fraction : position) fraction = random.next_uniform();
    for (size_t row = 0; row < options.points; ++row) {
        for (size_t axis = 0; axis < position.size(); ++axis) {
            path.row(row)[axis] = scale_to_range(options, position[axis]);
            const double main_drift = random.next_uniform(-options.step, options.step);
            const double fine_drift = random.next_uniform(-options.step, options.step) / 3;
            const double next_position = std::abs(position[axis] + 0.7 * main_drift + 0.3 * fine_drift);
            position[axis] = next_position > 1 ? 2 - next_position : next_position;
        }
    }
    return dataset;
}

}  // namespace nearsim
