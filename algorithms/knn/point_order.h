#pragma once

#include <cstdint>
#include <vector>

#include "nearsim/algorithms/matrix.h"

// Locality-preserving point orders. Each function returns a permutation of the rows, stable for equal points.
namespace nearsim {

inline constexpr unsigned morton_key_bits = 32;

/// Sorts by a Morton key of the 32 most significant bit planes that are nonzero in at least one point.
std::vector<uint32_t> compute_morton_order(const Matrix<uint32_t>& points);

/// Returns how many of `count` points go to the lower side of a kd split: 2^n full leaves, so that every
/// aligned group of 2^n leaves is a subtree.
size_t compute_kd_split(size_t count, size_t leaf_size);

/// Splits along the widest dimension until at most `leaf_size` points remain. Each leaf stays in file order.
std::vector<uint32_t> compute_kd_order(const Matrix<uint32_t>& points, size_t leaf_size);

}  // namespace nearsim
