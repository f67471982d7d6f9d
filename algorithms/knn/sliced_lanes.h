#pragma once

#include "nearsim/algorithms/cache_aligned_vector.h"
#include "nearsim/algorithms/knn/decoded_batches.h"

namespace nearsim {

/// Low-dimensional points in SIMD layouts: bit planes, bounding boxes and lanes. Unused dimensions are 0.
struct SlicedLanes {
    template <class T>
    struct Coordinates {
        CacheAlignedVector<T> lanes;  ///< [batch][dimension][lane], padded for vector loads past the end
        CacheAlignedVector<T> boxes;  ///< [word][dimension][low, high][batch in the word]
    };

    explicit SlicedLanes(const DecodedBatches& references);

    size_t plane_words;                     ///< size of one plane: [lane word][batch in the word]
    CacheAlignedVector<uint64_t> planes;    ///< [word][level][dimension][plane word]
    CacheAlignedVector<uint64_t> occupied;  ///< [word][plane word]
    Coordinates<uint16_t> coordinates16;    ///< only one of the two widths is populated
    Coordinates<uint32_t> coordinates32;
};

}  // namespace nearsim
