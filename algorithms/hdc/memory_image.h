#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "nearsim/algorithms/hdc/bit_matrix.h"
#include "nearsim/algorithms/integers.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {

/// Contents of a model memory: `words` words of `width` bits, densely packed, least significant bit first.
struct MemoryImage {
    size_t words = 0;
    size_t width = 0;
    std::vector<uint8_t> bytes;

    MemoryImage() = default;
    MemoryImage(size_t word_count, size_t word_width)
        : words(word_count), width(word_width), bytes(ceil_div(word_count * word_width, 8)) {}
    explicit MemoryImage(const BitMatrix& vectors);

    template <class T>
    static MemoryImage from_values(const std::vector<T>& values, size_t width) {
        MemoryImage image(values.size(), width);
        for (size_t word = 0; word < values.size(); ++word) image.set_bits(word, 0, width, values[word]);
        return image;
    }

    size_t get_bit_count() const { return words * width; }

    /// Returns `bit_count` <= 32 bits of a word, starting at `first_bit`.
    uint32_t get_bits(size_t word, size_t first_bit, size_t bit_count) const;
    uint32_t get_bits(size_t word) const { return get_bits(word, 0, width); }
    void set_bits(size_t word, size_t first_bit, size_t bit_count, uint32_t value);

    BitMatrix to_bit_matrix() const;

    /// Flips each bit with probability `rate`, and returns the number of flipped bits.
    size_t inject_errors(double rate, Random& random);

    bool operator==(const MemoryImage&) const = default;
};

/// The memory images of a model, keyed by memory name.
using MemoryImages = std::map<std::string, MemoryImage>;

size_t get_total_bits(const MemoryImages& images);

}  // namespace nearsim
