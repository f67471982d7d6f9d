#include "nearsim/algorithms/hdc/bundling.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/hdc/bundling.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearsim::bundling::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t block_words = BitMatrix::block_words;
constexpr hn::CappedTag<uint64_t, block_words> tag;
using WordVector = hn::Vec<hn::CappedTag<uint64_t, block_words>>;

/// Bitwise full adder, given one addend and the XOR of both addends (`differ`). Writes the sum to `total` and
/// returns the carry.
HWY_INLINE WordVector full_add(WordVector& total, WordVector addend, WordVector differ) {
#if HWY_TARGET <= HWY_AVX3  // IfVecThenElse is a bitwise select only on these targets.
    const WordVector carry = hn::IfVecThenElse(differ, total, addend);
#else
    const WordVector carry = hn::Or(hn::And(differ, total), hn::AndNot(differ, addend));
#endif
    total = hn::Xor(total, differ);
    return carry;
}

/// Adds 2^(order - 1) pairs to `order` planes, and returns the carry out of them.
template <size_t order>
HWY_INLINE WordVector add_tree(WordVector* low_planes, const uint64_t* unbound, const uint64_t* unchanged,
                               const FeaturePair* pairs) {
    if constexpr (order == 1) {
        const WordVector first = hn::Load(tag, unbound + pairs->first),
                         second = hn::Load(tag, unbound + pairs->second);
        return full_add(low_planes[0], first,
                        hn::Or(hn::Xor(first, second), hn::Load(tag, unchanged + pairs->level)));
    } else {
        const WordVector first = add_tree<order - 1>(low_planes, unbound, unchanged, pairs);
        const WordVector second =
            add_tree<order - 1>(low_planes, unbound, unchanged, pairs + (1 << (order - 2)));
        return full_add(low_planes[order - 1], first, hn::Xor(first, second));
    }
}

/// Adds complete adder trees of pairs to `depth` planes, and returns the remaining pairs.
template <size_t order, size_t depth>
HWY_INLINE std::span<const FeaturePair> add_trees(const ItemMemoryBlock& block, size_t word,
                                                  std::span<const FeaturePair> pairs, WordVector* planes) {
    constexpr size_t pairs_per_tree = 1 << (order - 1);
    for (; pairs.size() >= pairs_per_tree; pairs = pairs.subspan(pairs_per_tree)) {
        WordVector carry =
            add_tree<order>(planes, block.unbound + word, block.unchanged + word, pairs.data());
        HWY_UNROLL(32)
        for (size_t p = order; p < depth; ++p) {
            const WordVector previous = planes[p];
            planes[p] = hn::Xor(previous, carry);
            carry = hn::And(previous, carry);
        }
    }
    return pairs;
}

/// The depth is a constant so that the planes stay in registers.
template <size_t depth>
void count_planes(const ItemMemoryBlock& block, const FeaturePairs& pairs, uint64_t* counts) {
    for (size_t word = 0; word < block_words; word += hn::Lanes(tag)) {
        WordVector planes[depth];
        HWY_UNROLL(32)
        for (size_t p = 0; p < depth; ++p) planes[p] = hn::Load(tag, block.base + p * block_words + word);
        const auto remaining_pairs = add_trees<5, depth - 1>(block, word, pairs.full_weight, planes + 1);
        add_trees<3, depth - 1>(block, word, remaining_pairs, planes + 1);
        add_trees<3, depth>(block, word, pairs.half_weight, planes);
        HWY_UNROLL(32)
        for (size_t p = 0; p < depth; ++p) hn::Store(planes[p], tag, counts + p * block_words + word);
    }
}

/// Writes the planes to `counts`, and returns the number of planes that can be non-zero.
size_t compute_counts(const ItemMemoryBlock& block, const FeaturePairs& pairs, uint64_t* counts) {
    (ItemMemoryBlock::get_plane_count(block.feature_count) == small_plane_count
         ? count_planes<small_plane_count>
         : count_planes<max_planes>)(block, pairs, counts);
    return std::bit_width(block.feature_count + pairs.get_count_offset());
}

void compute_majority_kernel(const ItemMemoryBlock& block, const FeaturePairs& pairs, uint64_t* result) {
    alignas(64) uint64_t counts[max_planes * block_words];
    const size_t depth = compute_counts(block, pairs, counts),
                 threshold = block.feature_count / 2 + pairs.get_count_offset();
    for (size_t word = 0; word < block_words; word += hn::Lanes(tag)) {
        WordVector above_threshold = hn::Zero(tag);
        for (size_t p = 0; p < depth; ++p) {
            const WordVector plane = hn::Load(tag, counts + p * block_words + word),
                             threshold_bit_clear = hn::Set(tag, (threshold >> p & 1) - 1);
            above_threshold = hn::Or(hn::And(above_threshold, plane),
                                     hn::And(threshold_bit_clear, hn::Or(above_threshold, plane)));
        }
        hn::Store(above_threshold, tag, result + word);
    }
}

void compute_sums_kernel(const ItemMemoryBlock& block, const FeaturePairs& pairs, std::span<int32_t> result) {
    alignas(64) uint64_t counts[max_planes * block_words];
    const size_t depth = compute_counts(block, pairs, counts);
    const hn::CappedTag<uint32_t, 16> uint32_tag;
    const auto lane_bit = hn::Shl(hn::Set(uint32_tag, 1), hn::Iota(uint32_tag, 0));
    alignas(64) uint32_t block_sums[BitMatrix::block_bits];
    for (size_t bit = 0; bit < result.size(); bit += hn::Lanes(uint32_tag)) {
        auto sum =
            hn::Set(uint32_tag, static_cast<uint32_t>(-block.feature_count - 2 * pairs.get_count_offset()));
        for (size_t p = 0; p < depth; ++p) {
            const auto bits =
                hn::Set(uint32_tag, static_cast<uint32_t>(counts[p * block_words + bit / 64] >> bit % 64));
            sum =
                hn::IfThenElse(hn::TestBit(bits, lane_bit), hn::Add(sum, hn::Set(uint32_tag, 2U << p)), sum);
        }
        hn::Store(sum, uint32_tag, block_sums + bit);
    }
    std::copy_n(block_sums, result.size(), result.begin());
}

}  // namespace nearsim::bundling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim::bundling {

HWY_EXPORT(compute_majority_kernel);
HWY_EXPORT(compute_sums_kernel);

void FeaturePairs::assign(std::span<const uint8_t> sample, size_t level_count) {
    constexpr uint32_t no_offset = UINT32_MAX, words_per_block = BitMatrix::block_words;
    uint32_t unpaired_offsets[256];
    std::fill_n(unpaired_offsets, level_count, no_offset);
    full_weight.resize(sample.size() / 2 + 4);
    FeaturePair* next = full_weight.data();
    // Branch-free, because branches on real data would be mispredicted.
    for (uint32_t feature = 0; feature < sample.size(); ++feature) {
        const uint32_t level = sample[feature], previous = unpaired_offsets[level];
        const uint32_t paired = previous != no_offset ? 1 : 0;
        *next = {level * words_per_block, previous, feature * words_per_block};
        next += paired;
        unpaired_offsets[level] = feature * words_per_block | -paired | -static_cast<uint32_t>(level == 0);
    }
    full_weight.resize(next - full_weight.data());
    half_weight.clear();
    for (uint32_t level = 1; level < level_count; ++level) {
        if (unpaired_offsets[level] != no_offset)
            half_weight.push_back(
                {level * words_per_block, unpaired_offsets[level], unpaired_offsets[level]});
    }
    for (auto* list : {&full_weight, &half_weight}) list->resize((list->size() + 3) / 4 * 4);
}

void compute_majority(const ItemMemoryBlock& block, const FeaturePairs& pairs, uint64_t* result) {
    HWY_DYNAMIC_DISPATCH(compute_majority_kernel)(block, pairs, result);
}

void compute_sums(const ItemMemoryBlock& block, const FeaturePairs& pairs, std::span<int32_t> result) {
    HWY_DYNAMIC_DISPATCH(compute_sums_kernel)(block, pairs, result);
}

}  // namespace nearsim::bundling
#endif
