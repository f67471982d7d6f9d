#include <gtest/gtest.h>

#include "nearsim/algorithms/crossbar/images.h"
#include "nearsim/algorithms/crossbar/reference_crossbar.h"
#include "nearsim/algorithms/crossbar/wires.h"
#include "support/simd_targets.h"

namespace nearsim {
namespace {

constexpr CrossbarDevice ideal_device{.sigma = 0};

CrossbarDesign make_random_design(Random& random) {
    const auto draw_size = [&](unsigned max_value) {
        return static_cast<unsigned>(1 + random.next_below(max_value));
    };
    CrossbarDesign design{draw_size(70), draw_size(20), draw_size(40), draw_size(9),
                          draw_size(10), draw_size(4),  draw_size(8)};
    design.dac_bits = draw_size(std::min(design.input_bits, 4U));
    return design;
}

Matrix<int16_t> make_random_weights(const CrossbarDesign& design, Random& random) {
    Matrix<int16_t> weights(design.rows, design.columns);
    for (auto& weight : weights.values)
        weight = static_cast<int16_t>(random.next_below(2 * design.get_max_weight() + 1) -
                                      design.get_max_weight());
    return weights;
}

Matrix<uint8_t> make_random_bytes(size_t rows, size_t columns, Random& random) {
    Matrix<uint8_t> bytes(rows, columns);
    for (auto& byte : bytes.values) byte = random.next_below(256);
    return bytes;
}

Matrix<int16_t> make_constant_weights(const CrossbarDesign& design, int16_t weight) {
    Matrix<int16_t> weights(design.rows, design.columns);
    std::ranges::fill(weights.values, weight);
    return weights;
}

struct Moments {
    void add_value(double value) { count += 1, sum += value, sum_of_squares += value * value; }
    double mean() const { return sum / count; }
    double stddev() const { return std::sqrt(sum_of_squares / count - mean() * mean()); }

    double count = 0, sum = 0, sum_of_squares = 0;
};

/// Returns the column currents for the row `voltages`, by Gaussian elimination on all nodes of the circuit.
std::vector<double> solve_nodal_currents(const Matrix<double>& cells, double wire_resistance,
                                         std::span<const double> voltages) {
    const size_t count = cells.values.size(), nodes = 2 * count, width = cells.columns;
    Matrix<double> system(nodes, nodes + 1);
    const auto stamp_conductance = [&](size_t first, size_t second, double conductance) {
        system.row(first)[first] += conductance, system.row(second)[second] += conductance;
        system.row(first)[second] -= conductance, system.row(second)[first] -= conductance;
    };
    const auto stamp_source = [&](size_t node, double voltage) {
        system.row(node)[node] += 1 / wire_resistance, system.row(node)[nodes] += voltage / wire_resistance;
    };
    for (size_t cell = 0; cell < count; ++cell) {
        stamp_conductance(cell, count + cell, cells.values[cell]);
        cell % width == 0 ? stamp_source(cell, voltages[cell / width])
                          : stamp_conductance(cell - 1, cell, 1 / wire_resistance);
        cell + width >= count ? stamp_source(count + cell, 0)
                              : stamp_conductance(count + cell, count + cell + width, 1 / wire_resistance);
    }
    double* entries = system.values.data();
    for (size_t pivot = 0; pivot < nodes; ++pivot) {
        for (size_t row = 0; row < nodes; ++row) {
            const double factor = row == pivot ? 0 : system.row(row)[pivot] / system.row(pivot)[pivot];
            for (size_t i = pivot; i <= nodes && factor != 0; ++i)
                entries[row * (nodes + 1) + i] -= factor * entries[pivot * (nodes + 1) + i];
        }
    }
    std::vector<double> currents;
    for (size_t node = nodes - width; node < nodes; ++node)
        currents.push_back(system.row(node)[nodes] / system.row(node)[node] / wire_resistance);
    return currents;
}

TEST(CrossbarArithmetic, IdealArrayGivesTheIntegerProduct) {
    Random random(1);
    for (int trial = 0; trial < 60; ++trial) {
        CrossbarDesign design = trial == 0 ? CrossbarDesign{617, 26} : make_random_design(random);
        design.adc_bits = 16;
        const auto weights = make_random_weights(design, random);
        ASSERT_EQ(unpack_weights(design, make_weight_image(design, weights)), weights);
        const auto inputs = make_random_bytes(1, design.rows, random).values;
        CrossbarReadout readout = CrossbarReadout::make_unit_step(design);
        for (int32_t& bias : readout.bias) bias = static_cast<int32_t>(random.next_below(2000)) - 1000;
        std::vector<int32_t> expected = readout.bias, outputs(design.columns);
        for (size_t index = 0; index < weights.values.size(); ++index)
            expected[index % design.columns] +=
                weights.values[index] * (inputs[index / design.columns] & design.get_max_input());

        CrossbarReader reader({design, ideal_device, weights, 1});
        test::for_each_simd_target([&] {
            EXPECT_EQ(
                reader.multiply(inputs, 0, unpack_readout(design, make_readout_image(readout)), outputs), 0U);
            EXPECT_EQ(outputs, expected);
        });
    }
}

TEST(CrossbarArithmetic, KernelsMatchReferenceModelWithAllNonIdealities) {
    Random random(2);
    size_t clipped_count = 0;
    for (uint64_t trial = 0; trial < 40; ++trial) {
        CrossbarDesign design = make_random_design(random);
        design.adc_bits = 2 + random.next_below(8);
        const CrossbarDevice device{0.3,  10,   trial % 2 * 0.1,  0.02, 0.02, 0.05,
                                    0.02, 1000, trial % 3 * 100.0};
        const ProgrammedArray array(design, device, make_random_weights(design, random), trial);
        CrossbarReader reader(array);
        const auto inputs = make_random_bytes(4, design.rows, random);
        CrossbarReadout readout = CrossbarReadout::make_unit_step(design);
        std::vector<int32_t> outputs(design.columns);

        readout.steps = reader.calibrate_adc_steps(inputs, 5, 1);
        EXPECT_EQ(reader.multiply(inputs.row(2), 7, readout, outputs), 0U)
            << "calibration inputs must not clip";
        readout.steps = reader.calibrate_adc_steps(inputs, 5, 0.4);
        const auto expected = reference::compute_crossbar_product(array, readout, inputs.row(2), trial);
        test::for_each_simd_target([&] {
            clipped_count += reader.multiply(inputs.row(2), trial, readout, outputs);
            EXPECT_EQ(outputs, expected);
        });
    }
    EXPECT_GT(clipped_count, 0U);
}

TEST(CrossbarArithmetic, VariationIsLogNormalAroundLevelPlusOffConductance) {
    const CrossbarDesign design{.rows = 200, .columns = 100, .weight_bits = 2};
    const auto cells =
        program_cells(design, {.sigma = 0.2, .on_off_ratio = 10}, make_constant_weights(design, -2), 3);
    Moments positive, negative;
    for (size_t cell = 0; cell < cells.values.size(); ++cell)
        (cell % 2 == 0 ? positive : negative).add_value(std::log(cells.values[cell]));
    EXPECT_NEAR(positive.mean(), std::log(3.0 / 9), 0.005);
    EXPECT_NEAR(negative.mean(), std::log(2 + 3.0 / 9), 0.005);
    EXPECT_NEAR(positive.stddev(), 0.2, 0.004);
    EXPECT_NEAR(negative.stddev(), 0.2, 0.004);
}

TEST(CrossbarArithmetic, StuckAtFaultsOccurAtConfiguredRates) {
    const CrossbarDesign design{.rows = 200, .columns = 100, .weight_bits = 2};
    const auto cells =
        program_cells(design, {.sigma = 0.01, .on_off_ratio = 4, .stuck_on = 0.03, .stuck_off = 0.1},
                      make_constant_weights(design, 1), 3);
    EXPECT_NEAR(std::ranges::count(cells.values, 4.0) / 40000.0, 0.03, 0.003);
    EXPECT_NEAR(std::ranges::count(cells.values, 1.0) / 40000.0, 0.1, 0.005);
}

TEST(CrossbarArithmetic, DriftFollowsPowerLawForSameSeed) {
    const CrossbarDesign design{.rows = 100, .columns = 100, .weight_bits = 2};
    CrossbarDevice device{.sigma = 0.3, .drift_exponent = 0.05, .drift_spread = 0.01};
    const auto initial = program_cells(design, device, make_constant_weights(design, 3), 4);
    device.age_s = 1e6;
    const auto aged = program_cells(design, device, make_constant_weights(design, 3), 4);
    Moments exponent;
    for (size_t cell = 0; cell < aged.values.size(); ++cell)
        exponent.add_value(std::log(initial.values[cell] / aged.values[cell]) / std::log(1e6));
    EXPECT_NEAR(exponent.mean(), 0.05, 0.0003);
    EXPECT_NEAR(exponent.stddev(), 0.01, 0.0003);
}

TEST(CrossbarArithmetic, ReadNoiseAddsTheVarianceOfEachCell) {
    const CrossbarDesign design{.rows = 64,
                                .columns = 2,
                                .weight_bits = 4,
                                .cell_bits = 4,
                                .input_bits = 2,
                                .dac_bits = 2,
                                .adc_bits = 16};
    CrossbarReader reader(
        {design, {.sigma = 0, .on_off_ratio = 4, .read_noise = 0.1}, make_constant_weights(design, 10), 5});
    const std::vector<uint8_t> inputs(64, 3);
    std::vector<int32_t> outputs(2);
    Moments first, difference;
    for (uint64_t product_index = 0; product_index < 10000; ++product_index) {
        reader.multiply(inputs, product_index, CrossbarReadout::make_unit_step(design), outputs);
        first.add_value(outputs[0]);
        difference.add_value(outputs[0] - outputs[1]);
    }
    // The off conductance is 5 levels, so the cells of a pair have conductances of 15 and 5 levels.
    const double deviation = 3 * 0.1 * std::sqrt(64 * (15 * 15 + 5 * 5));
    EXPECT_NEAR(first.mean(), 64 * 3 * 10, 1.2);
    EXPECT_NEAR(first.stddev() / deviation, 1, 0.025);
    EXPECT_NEAR(difference.stddev() / deviation, std::sqrt(2), 0.035);
}

TEST(CrossbarArithmetic, IrDropAgreesWithANodalSolution) {
    Random random(6);
    for (int trial = 0; trial < 25; ++trial) {
        Matrix<double> cells(1 + random.next_below(9), 1 + random.next_below(9));
        for (double& cell : cells.values) cell = random.next_uniform(1e-6, 1e-4);
        std::vector<double> voltages(cells.rows());
        for (double& voltage : voltages) voltage = random.next_uniform();
        const double wire_resistance = std::pow(10, random.next_uniform(-1, 4));
        const Matrix<double> effective = compute_effective_conductances(cells, wire_resistance);
        const std::vector<double> expected = solve_nodal_currents(cells, wire_resistance, voltages);
        for (size_t column = 0; column < cells.columns; ++column) {
            double current = 0;
            for (size_t row = 0; row < cells.rows(); ++row)
                current += voltages[row] * effective.row(row)[column];
            EXPECT_NEAR(current / expected[column], 1, 1e-9);
        }
    }
}

TEST(CrossbarArithmetic, IrDropIsComputedPerTile) {
    const CrossbarDesign design{.rows = 8,
                                .columns = 4,
                                .tile_rows = 4,
                                .tile_pairs = 2,
                                .weight_bits = 8,
                                .cell_bits = 8,
                                .input_bits = 1,
                                .adc_bits = 16};
    const CrossbarDevice device{.sigma = 0, .on_off_ratio = 256, .wire_ohms = 300, .on_ohms = 1e4};
    CrossbarReader reader({design, device, make_constant_weights(design, 255), 1});
    std::vector<int32_t> outputs(4);
    reader.multiply(std::vector<uint8_t>(8, 1), 0, CrossbarReadout::make_unit_step(design), outputs);

    constexpr double level = 1e-4 / 256;
    Matrix<double> tile(4, 4);
    for (size_t cell = 0; cell < 16; ++cell) tile.values[cell] = cell % 2 == 0 ? 1e-4 : level;
    const auto currents = solve_nodal_currents(tile, 300, std::vector(4, 1.0));
    for (size_t column = 0; column < 4; ++column) {
        EXPECT_NEAR(outputs[column], 2 * (currents[column % 2 * 2] - currents[column % 2 * 2 + 1]) / level,
                    1.1);
        EXPECT_LT(outputs[column], 0.8 * 8 * 255);
    }
}

}  // namespace
}  // namespace nearsim
