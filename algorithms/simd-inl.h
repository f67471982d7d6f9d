// SIMD helpers that Highway 1.0 does not provide. A kernel includes this file once per SIMD target.
#if defined(NEARSIM_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARSIM_SIMD_INL_H
#undef NEARSIM_SIMD_INL_H
#else
#define NEARSIM_SIMD_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<int32_t, 16>;
using WordVector = hn::Vec<WordTag>;
inline constexpr size_t word_lanes = hn::MaxLanes(WordTag());

template <class D>
HWY_INLINE uint64_t get_mask_bits(D tag, hn::Mask<D> mask) {
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
    return bits;
}

/// Adds the dot product of the codes in each 32-bit word to `sum`. 8-bit codes (unsigned in `references`,
/// signed in `query`) require the AVX3_DL target.
template <size_t CodeBytes>
HWY_INLINE WordVector add_products(WordVector sum, WordVector references, WordVector query) {
#if HWY_TARGET == HWY_AVX3_DL
    // This target implies VNNI, for which Highway 1.0 has no operations.
    if constexpr (CodeBytes == 1) {
        asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(references.raw), "v"(query.raw));
    } else {
        asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(references.raw), "v"(query.raw));
    }
#elif HWY_TARGET == HWY_SCALAR
    sum.raw += (references.raw & 0xffff) * (query.raw & 0xffff) + (references.raw >> 16) * (query.raw >> 16);
#else
    const hn::Repartition<int16_t, WordTag> int16_tag;
    WordVector odd = hn::Zero(WordTag());
    const WordVector even = hn::ReorderWidenMulAccumulate(WordTag(), hn::BitCast(int16_tag, references),
                                                          hn::BitCast(int16_tag, query), odd, odd);
    sum = hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
#endif
    return sum;
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
