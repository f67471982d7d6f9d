#pragma once

#include "nearsim/algorithms/cache_aligned_vector.h"
#include "nearsim/algorithms/knn/scan_levels.h"

namespace nearsim {

/// Stores the most significant bits of each coordinate as a *code*, two or four per 32-bit word, so that a
/// dot product sums a lane's squared gaps. The truncated bound uses 8-bit storage, since its early levels are
/// exact on 7 bits; the interval bound needs 16-bit storage.
struct PackedLanes {
    PackedLanes(const DecodedBatches& references, Bound bound);

    /// Returns the codes of up to 64 lanes of a batch, indexed by [word][lane].
    const int32_t* get_stripe(size_t batch, size_t lane_word) const {
        return &codes[(batch * lane_words + lane_word) * words_per_point * stripe_lanes];
    }
    size_t get_codes_per_word() const { return 4 / code_bytes; }

    unsigned code_bytes;
    unsigned code_bits;
    unsigned dropped_bits;   ///< low-order coordinate bits that a code omits
    size_t words_per_point;  ///< 32-bit words
    size_t lane_words;
    size_t stripe_lanes;
    CacheAlignedVector<int32_t> codes;
};

/// A query's windows and limits in code units, rounded so that a sum never overestimates the lower bound.
struct PackedQuery {
    void set_query(const ScanLevels& levels, const PackedLanes& packed);
    void set_limits(const ScanLevels& levels, const PackedLanes& packed);

    unsigned known_levels = 0;              ///< number of levels that can be evaluated on codes
    std::vector<int32_t> windows;           ///< [level][word][low, high]
    std::vector<int32_t> known_bits_masks;  ///< per level: the known bits of each code in a word
    int32_t active_limit = 0;               ///< a sum <= this is within the threshold
    int32_t candidate_limit = 0;            ///< a sum > this exceeds the k-th distance
};

}  // namespace nearsim
