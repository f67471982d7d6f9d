#include "nearsim/io/generate.h"

#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <numbers>
#include <set>

#include "io/inputs.h"
#include "nearsim/io/write.h"

namespace nearsim::test {
namespace {

using Write = DatasetReaderTest;

TEST(Generate, SeedAndFrameDetermineThePoints) {
    const auto check = [](auto generate, auto options) {
        const auto first = generate(options, 1).features;
        EXPECT_TRUE(first == generate(options, 1).features);
        EXPECT_FALSE(first == generate(options, 2).features);
        options.frame = 1;
        EXPECT_FALSE(first == generate(options, 1).features);
    };
    check(generate_lidar, LidarOptions{.beams = 8, .steps = 64});
    check(generate_uniform, UniformOptions{.points = 10});
    check(generate_drift, DriftOptions{.points = 10});
}

TEST(Generate, LidarScanIsOrderedByRingAndHitsRoad) {
    const auto scan = generate_lidar({}, 1).to_doubles();
    EXPECT_GT(scan.rows(), 64 * 512 * 0.9);
    size_t ring_count = 0, road_point_count = 0;
    double last_elevation = 90, last_azimuth = 0;
    for (size_t row = 0; row < scan.rows(); ++row) {
        const auto point = scan.row(row);
        const double elevation = std::atan2(point[2], std::hypot(point[0], point[1]));
        const double azimuth = std::atan2(-point[1], -point[0]);
        const bool new_ring = elevation < last_elevation - 1e-4;
        ASSERT_TRUE(new_ring || (elevation < last_elevation + 1e-4 && azimuth > last_azimuth)) << row;
        ring_count += new_ring ? 1 : 0;
        road_point_count += std::abs(point[2] + 1.73) < 0.05 ? 1 : 0;
        last_elevation = elevation;
        last_azimuth = azimuth;
    }
    EXPECT_EQ(ring_count, 64);
    EXPECT_NEAR(static_cast<double>(road_point_count) / scan.rows(), 0.55, 0.25);
}

TEST(Generate, NextLidarFrameIsSameSceneShiftedOneMetre) {
    // Fraction of the second scan's occupied above-ground grid cells that the first scan also occupies.
    const auto compute_overlap = [](uint64_t seed, double shift) {
        const auto get_occupied_cells = [](const Matrix<double>& scan, double x_offset) {
            std::set<std::pair<long, long>> occupied;
            for (size_t row = 0; row < scan.rows(); ++row) {
                const auto point = scan.row(row);
                if (point[2] > -1.4)
                    occupied.emplace(std::lround(3 * (point[0] + x_offset)), std::lround(3 * point[1]));
            }
            return occupied;
        };
        const auto first = get_occupied_cells(generate_lidar({}, 1).to_doubles(), 0);
        const auto second = get_occupied_cells(generate_lidar({.frame = 1}, seed).to_doubles(), shift);
        return 1.0 *
               std::count_if(second.begin(), second.end(), [&](auto cell) { return first.contains(cell); }) /
               second.size();
    };
    const double aligned = compute_overlap(1, 1);
    EXPECT_GT(aligned, compute_overlap(1, 0) + 0.1);
    EXPECT_GT(aligned, 2 * compute_overlap(2, 1));
}

TEST(Generate, UniformPointsCoverRangeEvenly) {
    const auto points =
        generate_uniform({.points = 2000, .dimensions = 5, .low = -2, .high = 2}, 1).to_doubles();
    EXPECT_EQ(points.columns, 5);
    std::vector<int> histogram(4);
    for (const double value : points.values) ++histogram.at(static_cast<size_t>(std::floor(value + 2)));
    for (const int count : histogram) EXPECT_NEAR(count, 2500, 200);
}

TEST(Generate, DriftMixesTwoStepScalesWithinBounds) {
    const auto path =
        generate_drift({.points = 50'000, .dimensions = 1, .high = 100, .step = 0.01}, 1).to_doubles().values;
    double sum_of_squares = 0, max_step = 0;
    for (size_t i = 1; i < path.size(); ++i) {
        sum_of_squares += std::pow(path[i] - path[i - 1], 2);
        max_step = std::max(max_step, std::abs(path[i] - path[i - 1]));
    }
    EXPECT_NEAR(max_step, 0.7 + 0.3 / 3, 0.01);
    EXPECT_NEAR(sum_of_squares / path.size(), (0.7 * 0.7 + 0.1 * 0.1) / 3, 0.003);
    EXPECT_THAT(generate_drift({.step = 1}, 1).to_doubles().values,
                testing::Each(testing::DoubleNear(0.5, 0.5)));
}

TEST(Generate, RejectsOutOfRangeOptions) {
    EXPECT_THROW(generate_lidar({.beams = 0}, 1), InputError);
    EXPECT_THROW(generate_lidar({.noise = NAN}, 1), InputError);
    EXPECT_THROW(generate_uniform({.points = size_t{1} << 62, .dimensions = 4}, 1), InputError);
    EXPECT_THROW(generate_uniform({.dimensions = 0}, 1), InputError);
    EXPECT_THROW(generate_drift({.low = 1, .high = 1}, 1), InputError);
    EXPECT_THROW(generate_drift({.step = 2}, 1), InputError);
}

TEST_F(Write, ValuesReadBackExactly) {
    const Dataset scan = generate_lidar({.beams = 4, .steps = 32}, 1);
    Dataset extreme_values;
    extreme_values.features = Matrix<double>(2, 3);
    std::get<0>(extreme_values.features).values = {0, 1, 2, std::numbers::pi, -1e-300, 1e22 / 3};
    for (const std::string name : {"a.csv", "a.TSV", "a.xyz", "a.ply", "a.npy", "a.bin"}) {
        SCOPED_TRACE(name);
        write_dataset(scratch / name, scan);
        EXPECT_EQ(read_dataset(scratch / name).to_doubles(), scan.to_doubles());
        if (name == "a.bin") continue;
        write_dataset(scratch / name, extreme_values);
        EXPECT_EQ(read_dataset(scratch / name).to_doubles(), extreme_values.to_doubles());
    }
    EXPECT_THROW(write_dataset(scratch / "a.bin", extreme_values), InputError);
    EXPECT_THROW(write_dataset(scratch / "a.las", scan), InputError);
    EXPECT_THROW(write_dataset(scratch / "a.ply", generate_uniform({.dimensions = 4}, 1)), InputError);
}

TEST_F(Write, IoErrorThrowsAndPreservesExistingFile) {
    const Dataset points = generate_uniform({.points = 100}, 1);
    EXPECT_THROW(write_dataset(scratch / "absent/a.csv", points), std::system_error);

    const auto file = scratch.write("a.csv", "earlier");
    rlimit original_limit{};
    getrlimit(RLIMIT_FSIZE, &original_limit);
    const rlimit small_limit{1000, original_limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small_limit);
    EXPECT_THROW(write_dataset(file, points), std::system_error);
    setrlimit(RLIMIT_FSIZE, &original_limit);
    EXPECT_EQ(read_file(file), "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
}

}  // namespace
}  // namespace nearsim::test
