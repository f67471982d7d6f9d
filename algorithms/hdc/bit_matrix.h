#pragma once

#include <cstdint>
#include <span>

#include "nearsim/algorithms/cache_aligned_vector.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {

using BitRow = std::span<const uint64_t>;

inline bool test_bit(BitRow row, size_t index) { return (row[index / 64] >> (index % 64) & 1) != 0; }

/// Binary hypervectors, one per row. Bit d is bit d % 64 of word d / 64. Rows are zero-padded to a multiple
/// of `block_bits`.
class BitMatrix {
public:
    static constexpr size_t block_words = 8;
    static constexpr size_t block_bits = 64 * block_words;
    static constexpr size_t get_padded_word_count(size_t bit_count) {
        return ceil_div(bit_count, block_bits) * block_words;
    }

    BitMatrix() = default;
    BitMatrix(size_t rows, size_t bit_count)
        : row_count_(rows), bit_count_(bit_count), words_(rows * get_padded_word_count(bit_count)) {}

    size_t rows() const { return row_count_; }
    size_t get_bit_count() const { return bit_count_; }
    size_t get_row_word_count() const { return get_padded_word_count(bit_count_); }

    std::span<uint64_t> row(size_t index) {
        return {words_.data() + index * get_row_word_count(), get_row_word_count()};
    }
    BitRow row(size_t index) const {
        return {words_.data() + index * get_row_word_count(), get_row_word_count()};
    }

    bool get_bit(size_t index, size_t bit) const { return test_bit(row(index), bit); }
    void flip_bit(size_t index, size_t bit) { row(index)[bit / 64] ^= uint64_t{1} << (bit % 64); }
    void set_bit(size_t index, size_t bit, bool value) {
        if (get_bit(index, bit) != value) flip_bit(index, bit);
    }

    bool operator==(const BitMatrix&) const = default;

private:
    size_t row_count_ = 0;
    size_t bit_count_ = 0;
    CacheAlignedVector<uint64_t> words_;
};

}  // namespace nearsim
