#include "nearsim/algorithms/hdc/memory_image.h"

#include <algorithm>

namespace nearsim {

MemoryImage::MemoryImage(const BitMatrix& vectors) : MemoryImage(vectors.rows(), vectors.get_bit_count()) {
    for (size_t word = 0; word < words; ++word) {
        for (size_t bit = 0; bit < width; bit += 32) {
            set_bits(word, bit, std::min<size_t>(32, width - bit), vectors.row(word)[bit / 64] >> bit % 64);
        }
    }
}

uint32_t MemoryImage::get_bits(size_t word, size_t first_bit, size_t bit_count) const {
    const size_t start = word * width + first_bit;
    uint64_t window = 0;
    for (size_t byte = ceil_div(start + bit_count, 8); byte > start / 8; --byte)
        window = window << 8 | bytes[byte - 1];
    return window >> start % 8 & ((uint64_t{1} << bit_count) - 1);
}

void MemoryImage::set_bits(size_t word, size_t first_bit, size_t bit_count, uint32_t value) {
    const size_t start = word * width + first_bit;
    uint64_t changed_bits =
        ((get_bits(word, first_bit, bit_count) ^ value) & ((uint64_t{1} << bit_count) - 1)) << start % 8;
    for (size_t byte = start / 8; changed_bits != 0; changed_bits >>= 8) bytes[byte++] ^= changed_bits;
}

BitMatrix MemoryImage::to_bit_matrix() const {
    BitMatrix result(words, width);
    for (size_t word = 0; word < words; ++word) {
        for (size_t bit = 0; bit < width; bit += 32) {
            result.row(word)[bit / 64] |= uint64_t{get_bits(word, bit, std::min<size_t>(32, width - bit))}
                                          << bit % 64;
        }
    }
    return result;
}

size_t MemoryImage::inject_errors(double rate, Random& random) {
    size_t flipped_count = 0;
    for (size_t bit = 0; rate > 0 && bit < get_bit_count(); ++bit) {
        if (random.next_uniform() >= rate) continue;
        bytes[bit / 8] ^= 1U << bit % 8;
        ++flipped_count;
    }
    return flipped_count;
}

size_t get_total_bits(const MemoryImages& images) {
    size_t bits = 0;
    for (const auto& [name, image] : images) bits += image.get_bit_count();
    return bits;
}

}  // namespace nearsim
