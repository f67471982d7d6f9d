#include "nearsim/cosim/interface.h"

#include <algorithm>

namespace nearsim {

Interface::Interface(std::string module_name, ParameterList parameter_values, std::vector<Stream> stream_list)
    : module(std::move(module_name)),
      parameters(std::move(parameter_values)),
      streams(std::move(stream_list)) {
    for (Stream& stream : streams) {
        size_t bits = 0;
        for (Field& field : stream.fields) field.offset = std::exchange(bits, bits + field.get_bit_count());
        size_t& used_words = stream.direction == Stream::in ? input_words : output_words;
        stream.word_count = ceil_div(bits, 64);
        stream.first_word = std::exchange(used_words, used_words + stream.word_count);
    }
}

void put_bits(std::span<uint64_t> words, size_t offset, unsigned width, uint128 value) {
    while (width > 0) {
        const unsigned shift = offset % 64, count = std::min(width, 64 - shift);
        const uint64_t mask = make_low_mask(count) << shift;
        uint64_t& word = words[offset / 64];
        word = (word & ~mask) | (static_cast<uint64_t>(value) << shift & mask);
        value >>= count;
        offset += count;
        width -= count;
    }
}

uint128 get_bits(std::span<const uint64_t> words, size_t offset, unsigned width) {
    uint128 value = 0;
    for (unsigned copied_bits = 0; copied_bits < width;) {
        const unsigned shift = (offset + copied_bits) % 64, count = std::min(width - copied_bits, 64 - shift);
        value |= uint128{words[(offset + copied_bits) / 64] >> shift & make_low_mask(count)} << copied_bits;
        copied_bits += count;
    }
    return value;
}

Beat& Beat::set_enabled_elements(size_t field, std::span<const uint128> values,
                                 std::span<const uint8_t> enabled) {
    const Field& field_layout = stream->fields[field];
    if (field_layout.unchecked) return *this;
    const unsigned width = field_layout.width;
    if (width > 64) {
        for (size_t i = 0; i < values.size(); ++i) {
            if (enabled[i] != 0) set(field, i, values[i]);
        }
        return *this;
    }
    // Accumulate the current word in local variables, so that each word is stored once.
    size_t word = field_layout.offset / 64;
    unsigned shift = field_layout.offset % 64;
    uint64_t bits = 0, masks = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const uint64_t mask = enabled[i] != 0 ? make_low_mask(width) : 0, value = values[i] & mask;
        bits |= value << shift;
        masks |= mask << shift;
        if (shift + width >= 64) {
            data[word] |= std::exchange(bits, value >> 1 >> (63 - shift));
            compare_mask[word++] |= std::exchange(masks, mask >> 1 >> (63 - shift));
        }
        shift = (shift + width) % 64;
    }
    if (shift != 0) {
        data[word] |= bits;
        compare_mask[word] |= masks;
    }
    return *this;
}

Beat& Beat::copy_bits(size_t field, std::span<const uint64_t> bits, size_t first_bit, size_t count) {
    for (size_t copied_bits = 0; copied_bits < count; copied_bits += 64) {
        const auto width = static_cast<unsigned>(std::min<size_t>(64, count - copied_bits));
        put_bits(data, stream->fields[field].offset + copied_bits, width,
                 get_bits(bits, first_bit + copied_bits, width));
    }
    return *this;
}

}  // namespace nearsim
