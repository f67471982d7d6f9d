#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "nearsim/algorithms/integers.h"

namespace nearsim {

/// A data field of a stream: the port `<stream>_<name>`, with `count` elements. Element 0 is in the LSBs.
struct Field {
    std::string name;
    unsigned width = 1;  ///< bits per element, at most 128
    size_t count = 1;
    size_t offset = 0;       ///< bit offset in the beat; set by the Interface constructor
    bool unchecked = false;  ///< an output field that is excluded from the comparison

    size_t get_bit_count() const { return width * count; }
};

/// A data channel with the handshake signals `<name>_valid` and `<name>_ready`.
struct Stream {
    enum Direction { in, out };

    std::string name;
    Direction direction;
    std::vector<Field> fields;
    size_t first_word = 0;  ///< index in the input or output vector; set by the Interface constructor
    size_t word_count = 0;

    std::string get_port_name(const std::string& suffix) const { return name + "_" + suffix; }
};

/// The parameters and ports of a SystemVerilog module, which also has `clk` and a synchronous `reset`.
///
/// The ports are packed into an input and an output vector of 64-bit words. In word 0, bit i is the valid or
/// ready signal of stream i, and input bit 63 is the reset. The data of each stream is word-aligned.
struct Interface {
    using ParameterList = std::vector<std::pair<std::string, uint64_t>>;
    static constexpr unsigned reset_bit = 63;

    Interface(std::string module_name, ParameterList parameter_values, std::vector<Stream> stream_list);

    std::string module;
    ParameterList parameters;
    std::vector<Stream> streams;
    size_t input_words = 2;  ///< at least 2: Verilator stores a port of up to 64 bits as a scalar
    size_t output_words = 2;
};

void put_bits(std::span<uint64_t> words, size_t offset, unsigned width, uint128 value);
uint128 get_bits(std::span<const uint64_t> words, size_t offset, unsigned width);

/// One transfer on a stream. In an expected beat, only the bits that were set are compared.
struct Beat {
    /// Sets one element of the field with index `field`. `value` is truncated to the element width.
    Beat& set(size_t field, size_t element, uint128 value) {
        const Field& field_layout = stream->fields[field];
        if (field_layout.unchecked) return *this;
        put_bits(data, field_layout.offset + element * field_layout.width, field_layout.width, value);
        if (!compare_mask.empty())
            put_bits(compare_mask, field_layout.offset + element * field_layout.width, field_layout.width,
                     ~uint128{0});
        return *this;
    }
    Beat& set(size_t field, uint128 value) { return set(field, 0, value); }
    /// Sets element i to values[i] wherever enabled[i] != 0. The field must be an unset field of an expected
    /// beat.
    Beat& set_enabled_elements(size_t field, std::span<const uint128> values,
                               std::span<const uint8_t> enabled);
    /// Copies `count` bits of `bits`, starting at bit `first_bit`, into a field of an input beat.
    Beat& copy_bits(size_t field, std::span<const uint64_t> bits, size_t first_bit, size_t count);

    const Stream* stream = nullptr;
    std::vector<uint64_t> data, compare_mask;
    uint64_t cycle = 0;                 ///< cycle of the transfer in the reference model
    uint64_t preceding_beat_count = 0;  ///< number of earlier beats in the opposite direction
    /// If set, ready is held low until `cycle`, and valid may be asserted from this cycle on.
    std::optional<uint64_t> earliest_valid_cycle;
};

/// Returns min(value, 2^width - 1).
inline uint128 saturate_to_width(uint128 value, unsigned width) {
    return std::min(value, (uint128{1} << width) - 1);
}

}  // namespace nearsim
