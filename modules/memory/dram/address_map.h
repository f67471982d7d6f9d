#pragma once

#include <cstddef>
#include <cstdint>

#include "nearsim/modules/memory/dram/config.h"

namespace nearsim::dram {

enum class Row : uint32_t { none = UINT32_MAX };

/// Index of a bank within its channel, ordered by rank and then by bank group.
enum class Bank : uint32_t {};

constexpr size_t to_index(Bank bank) { return static_cast<size_t>(bank); }

struct DecodedAddress {
    uint32_t channel;
    Bank bank;
    Row row;
};

class AddressMap {
public:
    explicit AddressMap(const Config& config);

    /// Returns the index of the burst that contains `address`.
    uint64_t get_burst_index(uint64_t address) const { return address >> burst_bits_; }

    DecodedAddress decode_burst(uint64_t burst) const {
        const uint32_t group = rank_.extract_from(burst) << group_.bits | group_.extract_from(burst);
        return {channel_.extract_from(burst), Bank{group << bank_.bits | bank_.extract_from(burst)},
                Row{row_.extract_from(burst)}};
    }

    /// Consecutive bursts are interleaved across this many rows. A stripe is the bursts of those rows.
    uint64_t get_interleaved_row_count() const { return uint64_t{1} << column_.shift; }
    uint64_t get_bursts_per_stripe() const { return get_interleaved_row_count() << column_.bits; }

private:
    struct Field {
        uint32_t shift = 0, bits = 0, mask = 0;

        uint32_t extract_from(uint64_t burst) const { return static_cast<uint32_t>(burst >> shift) & mask; }
    };

    uint32_t burst_bits_;
    Field channel_, rank_, group_, bank_, row_, column_;
};

}  // namespace nearsim::dram
