#include "nearsim/algorithms/distrihd/vote_tables.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/distrihd/vote_tables.cpp"
#include <hwy/foreach_target.h>

#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

constexpr size_t patterns_per_batch = 512;

/// Looks up the vote mask (one bit per class of a group) of each of `count` patterns.
HWY_INLINE void gather_vote_masks(const uint16_t* tables, const uint32_t* addresses, size_t count,
                                  size_t rows, size_t table_size, uint16_t* HWY_RESTRICT vote_masks) {
    const uint16_t* table = tables;
    for (size_t i = 0; i < count; ++i, table += rows * table_size) vote_masks[i] = table[addresses[i * rows]];
    for (size_t row = 1; row < rows; ++row) {
        table = tables + row * table_size;
        for (size_t i = 0; i < count; ++i, table += rows * table_size)
            vote_masks[i] &= table[addresses[i * rows + row]];
    }
}

void count_votes_kernel(const uint16_t* tables, const TableShape& shape, const uint32_t* addresses,
                        std::span<int32_t> votes) {
    const hn::CappedTag<uint16_t, 32> tag;
    alignas(64) uint16_t vote_masks[patterns_per_batch + 32];
    for (size_t first = 0; first < shape.patterns; first += patterns_per_batch) {
        const size_t count = std::min(patterns_per_batch, shape.patterns - first), table = first * shape.rows;
        hn::Store(hn::Zero(tag), tag, vote_masks + count / hn::Lanes(tag) * hn::Lanes(tag));
        gather_vote_masks(tables + shape.get_entry_index(table, 0), addresses + table, count, shape.rows,
                          shape.get_entry_index(1, 0), vote_masks);
        for (size_t label = 0; label < votes.size(); ++label) {
            const auto bit = hn::Set(tag, static_cast<uint16_t>(1U << label));
            size_t sum = 0;
            for (size_t i = 0; i < count; i += hn::Lanes(tag))
                sum += hn::CountTrue(tag, hn::TestBit(hn::Load(tag, vote_masks + i), bit));
            votes[label] += static_cast<int32_t>(sum);
        }
    }
}

void update_weights_kernel(std::span<const uint32_t> addresses, size_t table_size, const int8_t* steps,
                           int8_t* weights, uint16_t* bits) {
    const hn::CappedTag<int8_t, VoteTables::group_size> tag;
    size_t table = 0;
    for (const uint32_t address : addresses) {
        int8_t* const group = weights + (table + address) * VoteTables::group_size;
        uint64_t negative = 0;
        for (size_t i = 0; i < VoteTables::group_size; i += hn::Lanes(tag)) {
            const auto sum = hn::SaturatedAdd(hn::LoadU(tag, group + i), hn::LoadU(tag, steps + i));
            hn::StoreU(sum, tag, group + i);
            negative |= get_mask_bits(tag, hn::Lt(sum, hn::Zero(tag))) << i;
        }
        bits[table + address] = static_cast<uint16_t>(~negative);
        table += table_size;
    }
}

uint32_t compute_bitwise_or_kernel(std::span<const uint32_t> values) {
    uint32_t bits = 0;
    for (const uint32_t value : values) bits |= value;
    return bits;
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(count_votes_kernel);
HWY_EXPORT(update_weights_kernel);
HWY_EXPORT(compute_bitwise_or_kernel);

uint32_t compute_bitwise_or(std::span<const uint32_t> addresses) {
    return HWY_DYNAMIC_DISPATCH(compute_bitwise_or_kernel)(addresses);
}

VoteTables::VoteTables(const TableShape& shape)
    : shape_(shape), bits_(get_group_count() * shape.get_entry_count()) {}

void VoteTables::count_votes(std::span<const uint32_t> addresses, std::span<int32_t> votes) const {
    std::ranges::fill(votes, 0);
    for (size_t first = 0; first < shape_.classes; first += group_size) {
        HWY_DYNAMIC_DISPATCH(count_votes_kernel)
        (&bits_[first / group_size * shape_.get_entry_count()], shape_, addresses.data(),
         votes.subspan(first, std::min(group_size, shape_.classes - first)));
    }
}

void VoteTables::update_weights(std::span<const uint32_t> addresses, size_t group_index,
                                const std::array<int8_t, group_size>& steps, std::span<int8_t> weights) {
    const size_t first = group_index * shape_.get_entry_count();
    HWY_DYNAMIC_DISPATCH(update_weights_kernel)
    (addresses, shape_.get_entry_index(1, 0), steps.data(), &weights[first * group_size], &bits_[first]);
}

}  // namespace nearsim
#endif
