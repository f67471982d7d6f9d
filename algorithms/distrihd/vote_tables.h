#pragma once

#include <array>

#include "nearsim/algorithms/distrihd/shape.h"
#include "nearsim/algorithms/hdc/bit_matrix.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {

/// Returns the bitwise OR of all `addresses`.
uint32_t compute_bitwise_or(std::span<const uint32_t> addresses);

/// The class hypervectors, stored by address. A class gets a pattern's vote when all its addressed bits
/// are 1.
class VoteTables {
public:
    /// Number of classes per storage word, one bit each.
    static constexpr size_t group_size = 16;

    VoteTables() = default;
    explicit VoteTables(const TableShape& shape);

    const TableShape& get_shape() const { return shape_; }
    size_t get_group_count() const { return ceil_div(shape_.classes, group_size); }

    uint16_t& get_group(size_t entry, size_t group_index) {
        return bits_[group_index * shape_.get_entry_count() + entry];
    }
    uint16_t get_group(size_t entry, size_t group_index) const {
        return bits_[group_index * shape_.get_entry_count() + entry];
    }

    bool get_bit(size_t entry, size_t label) const {
        return (get_group(entry, label / group_size) >> label % group_size & 1) != 0;
    }
    void set_bit(size_t entry, size_t label, bool value) {
        uint16_t& bits = get_group(entry, label / group_size);
        bits = (bits & ~(1U << label % group_size)) | static_cast<unsigned>(value) << label % group_size;
    }

    /// `addresses` has one address per table. Writes one vote count per class to `votes`.
    void count_votes(std::span<const uint32_t> addresses, std::span<int32_t> votes) const;

    /// Adds `steps` to the saturating weights of group `group_index` at each address, and sets each bit to
    /// weight >= 0.
    void update_weights(std::span<const uint32_t> addresses, size_t group_index,
                        const std::array<int8_t, group_size>& steps, std::span<int8_t> weights);

    bool operator==(const VoteTables&) const = default;

private:
    TableShape shape_;
    std::vector<uint16_t> bits_;
};

}  // namespace nearsim
