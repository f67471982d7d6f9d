#pragma once

#include "nearsim/algorithms/hdc/bit_matrix.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {

/// Returns independent uniform random bits: one ID vector per feature, or the base vector of rotated IDs.
BitMatrix make_random_vectors(size_t row_count, size_t dimensions, Random& random);

/// Each level flips an equal number of additional bits of level 0. The last level differs from level 0 in
/// `span` * `dimensions` bits.
BitMatrix make_level_vectors(size_t level_count, size_t dimensions, double span, Random& random);

/// Row f is the first row of `base` rotated towards higher bits by f.
BitMatrix make_rotated_vectors(const BitMatrix& base, size_t row_count);

}  // namespace nearsim
