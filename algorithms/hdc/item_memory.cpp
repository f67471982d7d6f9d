#include "nearsim/algorithms/hdc/item_memory.h"

#include <algorithm>

#include "nearsim/algorithms/rows.h"

namespace nearsim {

BitMatrix make_random_vectors(size_t row_count, size_t dimensions, Random& random) {
    BitMatrix vectors(row_count, dimensions);
    for (size_t row = 0; row < row_count; ++row) {
        for (size_t bit = 0; bit < dimensions; bit += 64) {
            vectors.row(row)[bit / 64] =
                random.next_uint64() >> (64 - std::min<size_t>(64, dimensions - bit));
        }
    }
    return vectors;
}

BitMatrix make_level_vectors(size_t level_count, size_t dimensions, double span, Random& random) {
    BitMatrix vectors(level_count, dimensions);
    std::ranges::copy(make_random_vectors(1, dimensions, random).row(0), vectors.row(0).begin());
    std::vector<uint32_t> order = make_indices(dimensions);
    random.shuffle(std::span(order));

    const auto total_flips = static_cast<size_t>(std::llround(span * dimensions));
    size_t flip_count = 0;
    for (size_t level = 1; level < level_count; ++level) {
        std::ranges::copy(vectors.row(level - 1), vectors.row(level).begin());
        for (; flip_count < total_flips * level / (level_count - 1); ++flip_count)
            vectors.flip_bit(level, order[flip_count]);
    }
    return vectors;
}

BitMatrix make_rotated_vectors(const BitMatrix& base, size_t row_count) {
    const size_t dimensions = base.get_bit_count();
    BitMatrix vectors(row_count, dimensions);
    std::ranges::copy(base.row(0), vectors.row(0).begin());
    for (size_t row = 1; row < row_count; ++row) {
        const BitRow previous_row = vectors.row(row - 1);
        uint64_t carry = test_bit(previous_row, dimensions - 1) ? 1 : 0;
        for (size_t word = 0; word < previous_row.size(); ++word) {
            vectors.row(row)[word] = previous_row[word] << 1 | carry;
            carry = previous_row[word] >> 63;
        }
        if (dimensions % BitMatrix::block_bits != 0) vectors.set_bit(row, dimensions, false);
    }
    return vectors;
}

}  // namespace nearsim
