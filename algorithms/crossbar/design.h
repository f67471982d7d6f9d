#pragma once

#include <algorithm>

#include "nearsim/algorithms/integers.h"

namespace nearsim {

/// Mapping of a signed matrix onto a crossbar, and its readout resolution. A weight's magnitude is split into
/// slices. Each slice is a pair of adjacent cells, and the sign selects the cell that stores it.
struct CrossbarDesign {
    size_t rows = 128;
    size_t columns = 16;
    size_t tile_rows = 128;
    size_t tile_pairs = 64;
    unsigned weight_bits = 8;  ///< Magnitude bits, excluding the sign.
    unsigned cell_bits = 2;
    unsigned input_bits = 8;
    unsigned dac_bits = 1;
    unsigned adc_bits = 8;

    /// An ADC step is an integer multiple of 1/16 of the current of one cell level.
    static constexpr unsigned step_fraction_bits = 4;
    static constexpr uint32_t unit_step = 1 << step_fraction_bits;

    size_t get_slice_count() const { return ceil_div(weight_bits, cell_bits); }
    /// Returns the array reads per product: one per input digit, least significant first.
    size_t get_read_count() const { return ceil_div(input_bits, dac_bits); }
    /// Returns the cell pairs per row. Pair `slice * columns + column` stores that slice of that column;
    /// slice 0 is the least significant.
    size_t get_pair_count() const { return get_slice_count() * columns; }
    size_t get_row_tile_count() const { return ceil_div(rows, tile_rows); }
    size_t get_column_tile_count() const { return ceil_div(get_pair_count(), tile_pairs); }
    size_t get_tile_row_count(size_t row_tile) const {
        return std::min(tile_rows, rows - row_tile * tile_rows);
    }

    int32_t get_max_weight() const { return (1 << weight_bits) - 1; }
    int32_t get_max_level() const { return (1 << cell_bits) - 1; }
    int32_t get_max_input() const { return (1 << input_bits) - 1; }
    int32_t get_max_digit() const { return (1 << dac_bits) - 1; }
    int32_t get_max_code() const { return (1 << (adc_bits - 1)) - 1; }
};

/// Non-idealities of the cells and wires.
struct CrossbarDevice {
    double sigma = 0.02;  ///< Programmed conductance = target * exp(sigma * N(0, 1)).
    double on_off_ratio = 100;
    double read_noise = 0;  ///< Standard deviation of a cell read, as a fraction of its conductance.
    double stuck_on = 0;
    double stuck_off = 0;
    /// Conductance scales as age_s^-exponent from 1 s on; each cell has its own random exponent.
    double drift_exponent = 0;
    double drift_spread = 0;
    double age_s = 1;
    double wire_ohms = 0;  ///< Wire resistance between adjacent cells.
    double on_ohms = 1e5;
};

}  // namespace nearsim
