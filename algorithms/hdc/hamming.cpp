#include "nearsim/algorithms/hdc/hamming.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/hdc/hamming.cpp"
#include <hwy/foreach_target.h>

#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

void compute_distances_kernel(const uint64_t* vectors, size_t row_count, size_t word_count,
                              const uint64_t* query, uint32_t* distances) {
    const hn::CappedTag<uint64_t, BitMatrix::block_words> tag;
    // Two rows share a reduction, one in each half of a lane.
    for (size_t row = 0; row < row_count; row += 2) {
        const size_t next_row = std::min(row + 1, row_count - 1);
        auto first_sum = hn::Zero(tag), second_sum = first_sum;
        for (size_t word = 0; word < word_count; word += hn::Lanes(tag)) {
            const auto bits = hn::LoadU(tag, query + word);
            first_sum =
                hn::Add(first_sum,
                        hn::PopulationCount(hn::Xor(bits, hn::Load(tag, vectors + row * word_count + word))));
            second_sum = hn::Add(
                second_sum,
                hn::PopulationCount(hn::Xor(bits, hn::Load(tag, vectors + next_row * word_count + word))));
        }
        const uint64_t packed_distances =
            hn::GetLane(hn::SumOfLanes(tag, hn::Add(first_sum, hn::ShiftLeft<32>(second_sum))));
        distances[row] = static_cast<uint32_t>(packed_distances);
        distances[next_row] = static_cast<uint32_t>(packed_distances >> 32);
    }
}

void accumulate_signs_kernel(const uint64_t* sample, size_t word_count, int16_t step, int16_t* counters,
                             uint64_t* signs) {
    const hn::CappedTag<int16_t, 64> tag;
    const auto increment = hn::Set(tag, step), decrement = hn::Neg(increment);
    for (size_t word = 0; word < word_count; ++word) {
        uint64_t positive = 0;
        for (size_t bit = 0; bit < 64; bit += hn::Lanes(tag), counters += hn::Lanes(tag)) {
            uint64_t bits = sample[word] >> bit;
            const auto ones = hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&bits));
            const auto sum =
                hn::SaturatedAdd(hn::LoadU(tag, counters), hn::IfThenElse(ones, increment, decrement));
            hn::StoreU(sum, tag, counters);
            positive |= get_mask_bits(tag, hn::Gt(sum, hn::Zero(tag))) << bit;
        }
        signs[word] = positive;
    }
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(compute_distances_kernel);
HWY_EXPORT(accumulate_signs_kernel);

void compute_hamming_distances(const BitMatrix& vectors, BitRow query, std::span<uint32_t> distances) {
    HWY_DYNAMIC_DISPATCH(compute_distances_kernel)
    (vectors.row(0).data(), vectors.rows(), vectors.get_row_word_count(), query.data(), distances.data());
}

void accumulate_signs(BitRow sample, int16_t step, size_t dimensions, std::span<int16_t> counters,
                      std::span<uint64_t> signs) {
    const size_t word_count = ceil_div(dimensions, 64);
    HWY_DYNAMIC_DISPATCH(accumulate_signs_kernel)(sample.data(), word_count, step, counters.data(),
                                                  signs.data());
    signs[word_count - 1] &= ~uint64_t{0} >> (word_count * 64 - dimensions);
}

}  // namespace nearsim
#endif
