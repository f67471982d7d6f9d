#pragma once

#include "nearsim/algorithms/hdc/bit_matrix.h"

namespace nearsim {

/// Computes the Hamming distance from `query` to each row of `vectors`. The widths must be equal.
void compute_hamming_distances(const BitMatrix& vectors, BitRow query, std::span<uint32_t> distances);

/// Adds `step` to each saturating counter where `sample` has a 1 and subtracts it where it has a 0. Then sets
/// each bit of `signs` to counter > 0. `counters` has one element per bit of a padded row; the padding of
/// `signs` is cleared.
void accumulate_signs(BitRow sample, int16_t step, size_t dimensions, std::span<int16_t> counters,
                      std::span<uint64_t> signs);

}  // namespace nearsim
