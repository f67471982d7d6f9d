#pragma once

#include <cstdint>

#include "nearsim/io/dataset.h"

// Generated coordinates are floats (short decimals for a test function), so every format of write_dataset()
// stores them exactly. The generators throw InputError if an option is out of range.
namespace nearsim {

/// Upper limit of points * dimensions for a generator.
inline constexpr size_t max_generated_values = size_t{1} << 30;

/// One revolution of a car-mounted LiDAR in a street scene. The seed determines the scene.
struct LidarOptions {
    size_t beams = 64;
    size_t steps = 512;   ///< Azimuth steps per revolution. A ray that hits nothing gives no point.
    size_t frame = 0;     ///< Each frame is one metre further along the street.
    double noise = 0.02;  ///< Standard deviation of the range, in metres.
};

/// Points distributed uniformly in [low, high) on each axis.
struct UniformOptions {
    size_t points = 10'000;
    size_t dimensions = 3;
    double low = 0;
    double high = 1;
    size_t frame = 0;  ///< Frames of one seed are independent.
};

/// A random walk that reflects at `low` and `high`. Each step is 0.7 * a + 0.3 * b, with a uniform in [-step,
/// step] and b uniform in [-step / 3, step / 3].
struct DriftOptions {
    size_t points = 1'000;
    size_t dimensions = 3;
    double low = 0;
    double high = 1;
    size_t frame = 0;    ///< Frames of one seed are independent.
    double step = 0.02;  ///< Maximum main drift per axis, as a fraction of high - low.
};

enum class TestFunction { circle, rosenbrock, rastrigin, ackley };

/// Uniformly distributed points, each with the value of a test function as its target.
struct FunctionOptions {
    size_t points = 10'000;
    size_t dimensions = 16;
    double low = 0;
    double high = 2;
    size_t frame = 0;  ///< Frames of one seed are independent.
    TestFunction function = TestFunction::circle;
    unsigned decimals = 6;  ///< Decimal places of coordinates and targets; keeps text files short.
};

double evaluate_test_function(TestFunction function, std::span<const double> x);

Dataset generate_function(const FunctionOptions& options, uint64_t seed);
Dataset generate_lidar(const LidarOptions& options, uint64_t seed);
Dataset generate_uniform(const UniformOptions& options, uint64_t seed);
Dataset generate_drift(const DriftOptions& options, uint64_t seed);

}  // namespace nearsim
