#pragma once

#include "nearsim/algorithms/hdc/binary_classes.h"
#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/algorithms/matrix.h"

namespace nearsim::reference {

// Reference model of ID-level HDC for scoreboards. It stores one byte per bit and calls no SIMD kernel.

using Bits = std::vector<uint8_t>;

Matrix<uint8_t> unpack_bits(const MemoryImage& memory);

class IdLevelModel {
public:
    /// If `ids` has fewer words than `feature_count`, the other IDs are rotations of its first word.
    IdLevelModel(const MemoryImage& ids, const MemoryImage& levels, size_t feature_count);

    /// Returns count of ones - count of zeros among the bound vectors, for each dimension.
    std::vector<int32_t> compute_sums(std::span<const uint8_t> sample) const;
    Bits encode(std::span<const uint8_t> sample) const;

private:
    Matrix<uint8_t> ids_, levels_;
};

/// Returns the class with the smallest Hamming distance. Ties go to the lowest index.
uint32_t find_nearest_class(const Matrix<uint8_t>& classes, const Bits& query);

/// Runs one bundling pass, then `epochs` retraining passes, with the samples in the order given.
Matrix<uint8_t> train_classes(const std::vector<Bits>& samples, std::span<const uint32_t> labels,
                              size_t class_count, size_t epochs, const Retraining& rule);

}  // namespace nearsim::reference
