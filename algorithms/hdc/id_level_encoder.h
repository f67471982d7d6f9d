#pragma once

#include "nearsim/algorithms/hdc/bit_matrix.h"

namespace nearsim {

/// Binds each feature's ID vector to its level vector by XOR, and bundles the results. `samples` holds
/// consecutive samples, one level per feature. Batches are faster than single samples.
class IdLevelEncoder {
public:
    IdLevelEncoder(const BitMatrix& ids, const BitMatrix& levels);

    size_t get_feature_count() const { return feature_count_; }
    size_t get_dimension_count() const { return dimension_count_; }

    /// Returns the bitwise majority, one row per sample. A tie gives 0.
    BitMatrix encode(std::span<const uint8_t> samples) const;

    /// Computes count of ones - count of zeros in each dimension, `get_dimension_count()` values per sample.
    /// The majority is `sum > 0`.
    void compute_sums(std::span<const uint8_t> samples, std::span<int32_t> result) const;

private:
    template <class Callback>
    void for_each_block(std::span<const uint8_t> samples, Callback callback) const;

    size_t feature_count_;
    size_t dimension_count_;
    size_t level_count_;
    // The arrays of bundling::ItemMemoryBlock, in block-major order so that a batch stays in the L1 cache.
    CacheAlignedVector<uint64_t> unbound_;
    CacheAlignedVector<uint64_t> unchanged_;
    CacheAlignedVector<uint64_t> base_;
};

}  // namespace nearsim
