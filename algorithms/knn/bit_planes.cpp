#include "nearsim/algorithms/knn/bit_planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/knn/bit_planes.cpp"
#include <hwy/foreach_target.h>

#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

using ValueTag = hn::RebindToUnsigned<WordTag>;

void values_to_planes(LaneWord& word, unsigned bits) {
    const ValueTag tag;
    for (unsigned bit = 0; bit < bits; ++bit) {
        const auto bit_mask = hn::Set(tag, 1U << bit);
        uint64_t plane = 0;
#pragma GCC unroll 16
        for (size_t first_lane = 0; first_lane < 64; first_lane += word_lanes)
            plane |= get_mask_bits(tag, hn::TestBit(hn::Load(tag, &word.values[first_lane]), bit_mask))
                     << first_lane;
        word.planes[bit] = plane;
    }
}

void planes_to_values(LaneWord& word, unsigned bits) {
    const ValueTag tag;
    for (size_t first_lane = 0; first_lane < 64; first_lane += word_lanes) {
        auto values = hn::Zero(tag);
        auto bit_mask = hn::Set(tag, 1U);
        for (unsigned bit = 0; bit < bits; ++bit, bit_mask = hn::Add(bit_mask, bit_mask)) {
            const uint64_t lanes = word.planes[bit] >> first_lane;
            const auto is_set = hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&lanes));
            values = hn::Or(values, hn::IfThenElseZero(is_set, bit_mask));
        }
        hn::Store(values, tag, &word.values[first_lane]);
    }
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(values_to_planes);
HWY_EXPORT(planes_to_values);

void LaneWord::make_planes(unsigned bits) { HWY_DYNAMIC_DISPATCH(values_to_planes)(*this, bits); }

void LaneWord::make_values(unsigned bits) { HWY_DYNAMIC_DISPATCH(planes_to_values)(*this, bits); }

}  // namespace nearsim
#endif
