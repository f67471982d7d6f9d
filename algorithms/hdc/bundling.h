#pragma once

#include <bit>

#include "nearsim/algorithms/hdc/bit_matrix.h"

// SIMD kernel of IdLevelEncoder. It counts the ones among a sample's bound vectors in bit-sliced form: plane
// p holds bit p of every dimension's count.
//
// The counts are initialised to those of a sample with all features at level 0, so features at level 0 cost
// nothing. Two other features with the same level change a count by 2 * (t - 1), where t is 1 in the
// dimensions in which that level's vector equals that of level 0, and otherwise the number of zeros in their
// two bound vectors at level 0. An unpaired feature is paired with itself at half weight.

namespace nearsim::bundling {

constexpr size_t small_plane_count = 12;
constexpr size_t max_planes = 22;

/// Word offsets into an ItemMemoryBlock.
struct FeaturePair {
    uint32_t level = 0;
    uint32_t first = 0;
    uint32_t second = 0;
};

/// A sample's features that are not at level 0. Both lists are padded to a multiple of 4.
struct FeaturePairs {
    std::vector<FeaturePair> full_weight;
    std::vector<FeaturePair> half_weight;

    void assign(std::span<const uint8_t> sample, size_t level_count);
    /// Returns the constant by which the counts in the planes exceed the true counts.
    size_t get_count_offset() const { return 2 * full_weight.size() + half_weight.size(); }
};

/// 512 dimensions of the item memories.
struct ItemMemoryBlock {
    const uint64_t* unbound;    ///< Per feature: the complement of its bound vector at level 0.
    const uint64_t* unchanged;  ///< Per level: a mask of the bits that equal those of level 0.
    const uint64_t* base;       ///< The planes of a sample with all features at level 0.
    size_t feature_count;

    static size_t get_plane_count(size_t feature_count) {
        return 2 * feature_count + 32 < 1 << small_plane_count ? small_plane_count : max_planes;
    }
};

void compute_majority(const ItemMemoryBlock& block, const FeaturePairs& pairs, uint64_t* result);

/// Computes count of ones - count of zeros for the block's first `result.size()` dimensions.
void compute_sums(const ItemMemoryBlock& block, const FeaturePairs& pairs, std::span<int32_t> result);

}  // namespace nearsim::bundling
