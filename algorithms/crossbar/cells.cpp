#include "nearsim/algorithms/crossbar/cells.h"

#include "nearsim/algorithms/crossbar/wires.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {
namespace {

constexpr uint64_t first_cell_stream = 0xce110;

/// Returns the conductance of level 0, in cell levels.
double get_off_conductance(const CrossbarDesign& design, const CrossbarDevice& device) {
    return design.get_max_level() / (device.on_off_ratio - 1);
}

void apply_ir_drop(const CrossbarDesign& design, const CrossbarDevice& device, Matrix<double>& cells) {
    const double wire_resistance =
        device.wire_ohms / device.on_ohms / (design.get_max_level() + get_off_conductance(design, device));
    for (size_t first_row = 0; first_row < design.rows; first_row += design.tile_rows) {
        for (size_t first_column = 0; first_column < cells.columns; first_column += 2 * design.tile_pairs) {
            Matrix<double> tile(design.get_tile_row_count(first_row / design.tile_rows),
                                std::min(2 * design.tile_pairs, cells.columns - first_column));
            for (size_t row = 0; row < tile.rows(); ++row)
                std::copy_n(&cells.row(first_row + row)[first_column], tile.columns, tile.row(row).begin());
            tile = compute_effective_conductances(tile, wire_resistance);
            for (size_t row = 0; row < tile.rows(); ++row)
                std::ranges::copy(tile.row(row), &cells.row(first_row + row)[first_column]);
        }
    }
}

}  // namespace

Matrix<double> program_cells(const CrossbarDesign& design, const CrossbarDevice& device,
                             const Matrix<int16_t>& weights, uint64_t seed) {
    Random variation(seed, first_cell_stream), faults(seed, first_cell_stream + 1),
        drift(seed, first_cell_stream + 2);
    const double off_conductance = get_off_conductance(design, device), log_age = std::log(device.age_s);
    Matrix<double> cells(design.rows, 2 * design.get_pair_count());
    for (size_t row = 0; row < design.rows; ++row) {
        for (size_t cell = 0; cell < cells.columns; ++cell) {
            const size_t pair = cell / 2, slice = pair / design.columns;
            const int weight = weights.row(row)[pair % design.columns];
            const int level = std::max(cell % 2 == 0 ? weight : -weight, 0) >> (slice * design.cell_bits) &
                              design.get_max_level();
            double exponent = device.sigma > 0 ? device.sigma * variation.next_normal() : 0;
            if (log_age > 0)
                exponent -= log_age *
                            std::max(0.0, device.drift_exponent + device.drift_spread * drift.next_normal());
            const double fault_sample = faults.next_uniform();
            cells.row(row)[cell] = fault_sample < device.stuck_on ? design.get_max_level() + off_conductance
                                   : 1 - fault_sample <= device.stuck_off
                                       ? off_conductance
                                       : (level + off_conductance) * std::exp(exponent);
        }
    }
    return cells;
}

ProgrammedArray::ProgrammedArray(const CrossbarDesign& array_design, const CrossbarDevice& device,
                                 const Matrix<int16_t>& weights, uint64_t chip_seed)
    : design(array_design), seed(chip_seed), differences(design.rows, design.get_pair_count()) {
    Matrix<double> cells = program_cells(design, device, weights, seed);
    if (device.wire_ohms > 0) apply_ir_drop(design, device, cells);
    const auto get_difference = [&](size_t pair) {
        return cells.values[2 * pair] - cells.values[2 * pair + 1];
    };

    double max_difference = 1;
    for (size_t pair = 0; pair < differences.values.size(); ++pair)
        max_difference = std::max(max_difference, std::abs(get_difference(pair)));
    // The sum over a tile column must fit in 32 bits.
    const double max_fixed_point_value = std::min<double>(
        INT16_MAX, std::floor(INT32_MAX / static_cast<double>(design.tile_rows * design.get_max_digit())));
    level_scale = std::ldexp(1.0F, std::ilogb(max_fixed_point_value / max_difference));
    for (size_t pair = 0; pair < differences.values.size(); ++pair)
        differences.values[pair] = static_cast<int16_t>(std::lround(get_difference(pair) * level_scale));

    if (device.read_noise == 0) return;
    variances = Matrix<float>(design.rows, design.get_pair_count());
    for (size_t pair = 0; pair < variances.values.size(); ++pair) {
        const double positive = device.read_noise * cells.values[2 * pair],
                     negative = device.read_noise * cells.values[2 * pair + 1];
        variances.values[pair] = static_cast<float>(positive * positive + negative * negative);
    }
}

}  // namespace nearsim
