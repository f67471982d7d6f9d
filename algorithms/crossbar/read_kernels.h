#pragma once

#include "nearsim/algorithms/crossbar/design.h"

namespace nearsim::crossbar_kernels {

/// The pair count is padded to a multiple of this value.
constexpr size_t pair_block_size = 32;

/// One tile of rows. The layout of `conductances` is [pair block][row / 2][pair in block][row % 2].
struct Tile {
    const int16_t* conductances;
    size_t rows;   ///< Padded to an even number.
    size_t pairs;  ///< Padded to a multiple of `pair_block_size`.
};

/// Computes `digits` (reads x `tile.rows`) from the first `input_count` inputs, then `currents` (reads x
/// `tile.pairs`).
void read_tile(const CrossbarDesign& design, const Tile& tile, const uint8_t* inputs, size_t input_count,
               int16_t* digits, float* currents);

/// Adds the ADC code of each current, shifted left by read index * dac_bits, to `totals`. code = current *
/// gain of the pair, rounded half to even. Returns the number of clipped codes.
size_t convert_currents(const CrossbarDesign& design, size_t pairs, const float* currents, const float* gains,
                        int32_t* totals);

}  // namespace nearsim::crossbar_kernels
