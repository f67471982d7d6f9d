#pragma once

#include "nearsim/algorithms/distrihd/shape.h"
#include "nearsim/algorithms/hdc/bit_matrix.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {

/// The selected patterns, and the pattern bits (taps) that form each table address.
struct Wiring {
    std::vector<uint32_t> patterns;
    /// Indexed by [pattern][row][address bit], least significant address bit first.
    std::vector<uint32_t> taps;

    /// Returns a wiring of all patterns, with `address_bits` distinct random taps for each row.
    static Wiring make_random(const PatternShape& shape, size_t rows, size_t address_bits, Random& random);

    /// Feature-wise sparsification: returns the wiring of the patterns at `indices`.
    Wiring select_patterns(std::span<const uint32_t> indices) const;

    bool operator==(const Wiring&) const = default;
};

/// Gathers the wired bits of a thermometer code into an address for each table.
class AddressEncoder {
public:
    AddressEncoder(const PatternShape& shape, const Wiring& wiring, size_t address_bits);

    size_t get_table_count() const { return table_count_; }
    void encode(BitRow code, std::span<uint32_t> addresses) const;

    /// One permute, which yields one address bit for each table (SIMD lane) whose tap lies in a vector-wide
    /// window of the code.
    struct PermuteStep {
        uint32_t window;  ///< Offset into the code, in 32-bit words.
        uint32_t address_bit;
    };

private:
    void add_permute_steps(std::span<const size_t> code_bits, size_t code_words, uint32_t address_bit);

    size_t table_count_;
    size_t lane_count_;
    std::vector<PermuteStep> steps_;
    /// For each step: each lane's word index in the window, then each lane's bit mask (0 for an unused lane).
    CacheAlignedVector<uint32_t> selectors_;
    /// End index in `steps_` for each SIMD vector of tables.
    std::vector<uint32_t> step_ends_;
};

}  // namespace nearsim
