#include "nearsim/algorithms/crossbar/read_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/crossbar/read_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearsim::crossbar_kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<int32_t, pair_block_size / 2> sums_tag;
constexpr hn::RebindToFloat<decltype(sums_tag)> floats_tag;

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
using Sums = hn::Vec<decltype(sums_tag)>;

/// Accumulates two rows into each lane. On x86, Highway's widening multiply is one instruction that sums
/// adjacent products.
HWY_INLINE Sums add_rows(Sums sums, const int16_t* conductances, int32_t digits) {
    const hn::Repartition<int16_t, decltype(sums_tag)> int16_tag;
    Sums unused = hn::Zero(sums_tag);
    return hn::ReorderWidenMulAccumulate(sums_tag, hn::Load(int16_tag, conductances),
                                         hn::BitCast(int16_tag, hn::Set(sums_tag, digits)), sums, unused);
}
#else
template <class Sums>
HWY_INLINE Sums add_rows(Sums sums, const int16_t* conductances, int32_t digits) {
    const auto packed_rows = hn::Load(sums_tag, reinterpret_cast<const int32_t*>(conductances));
    const auto first =
        hn::Mul(hn::ShiftRight<16>(hn::ShiftLeft<16>(packed_rows)), hn::Set(sums_tag, digits & 0xffff));
    return hn::Add(hn::Add(sums, first),
                   hn::Mul(hn::ShiftRight<16>(packed_rows), hn::Set(sums_tag, digits >> 16)));
}
#endif

/// Computes the currents of `reads` reads, two vectors of pairs at a time.
template <size_t reads>
HWY_INLINE void sum_currents(const Tile& tile, const int16_t* digits, float* currents) {
    const size_t lanes = hn::Lanes(sums_tag);
    for (size_t pair = 0; pair < tile.pairs; pair += 2 * lanes) {
        const int16_t* cells = tile.conductances + pair / pair_block_size * pair_block_size * tile.rows +
                               pair % pair_block_size * 2;
        hn::Vec<decltype(sums_tag)> sums[2 * reads];
        for (auto& sum : sums) sum = hn::Zero(sums_tag);
        for (size_t row = 0; row < tile.rows; row += 2, cells += 2 * pair_block_size) {
            HWY_UNROLL(8)
            for (size_t i = 0; i < 2 * reads; ++i) {
                int32_t packed_rows = 0;
                hwy::CopyBytes<sizeof packed_rows>(digits + i / 2 * tile.rows + row, &packed_rows);
                sums[i] = add_rows(sums[i], cells + i % 2 * 2 * lanes, packed_rows);
            }
        }
        for (size_t i = 0; i < 2 * reads; ++i)
            hn::Store(hn::ConvertTo(floats_tag, sums[i]), floats_tag,
                      currents + i / 2 * tile.pairs + pair + i % 2 * lanes);
    }
}

void read_tile_kernel(const CrossbarDesign& design, const Tile& tile, const uint8_t* HWY_RESTRICT inputs,
                      size_t input_count, int16_t* HWY_RESTRICT digits, float* currents) {
    const size_t reads = design.get_read_count();
    for (size_t read = 0; read < reads; ++read) {
        const unsigned shift = read * design.dac_bits,
                       mask = design.get_max_digit() & design.get_max_input() >> shift;
        for (size_t row = 0; row < input_count; ++row)
            digits[read * tile.rows + row] = static_cast<int16_t>(inputs[row] >> shift & mask);
    }
    size_t read = 0;
    for (; read + 4 <= reads; read += 4)
        sum_currents<4>(tile, digits + read * tile.rows, currents + read * tile.pairs);
    for (; read < reads; ++read)
        sum_currents<1>(tile, digits + read * tile.rows, currents + read * tile.pairs);
}

size_t convert_currents_kernel(const CrossbarDesign& design, size_t pairs, const float* currents,
                               const float* gains, int32_t* totals) {
    const auto max_code = hn::Set(sums_tag, design.get_max_code());
    const size_t reads = design.get_read_count();
    size_t clipped_count = 0;
    for (size_t pair = 0; pair < pairs; pair += hn::Lanes(sums_tag)) {
        auto total = hn::Load(sums_tag, totals + pair);
        for (size_t read = 0; read < reads; ++read) {
            const auto rounded = hn::NearestInt(hn::Mul(hn::Load(floats_tag, currents + read * pairs + pair),
                                                        hn::Load(floats_tag, gains + pair)));
            const auto code = hn::Min(hn::Max(rounded, hn::Neg(max_code)), max_code);
            clipped_count += hn::CountTrue(sums_tag, hn::Ne(code, rounded));
            total = hn::Add(total, hn::ShiftLeftSame(code, static_cast<int>(read * design.dac_bits)));
        }
        hn::Store(total, sums_tag, totals + pair);
    }
    return clipped_count;
}

}  // namespace nearsim::crossbar_kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim::crossbar_kernels {

HWY_EXPORT(read_tile_kernel);
HWY_EXPORT(convert_currents_kernel);

void read_tile(const CrossbarDesign& design, const Tile& tile, const uint8_t* inputs, size_t input_count,
               int16_t* digits, float* currents) {
    HWY_DYNAMIC_DISPATCH(read_tile_kernel)(design, tile, inputs, input_count, digits, currents);
}

size_t convert_currents(const CrossbarDesign& design, size_t pairs, const float* currents, const float* gains,
                        int32_t* totals) {
    return HWY_DYNAMIC_DISPATCH(convert_currents_kernel)(design, pairs, currents, gains, totals);
}

}  // namespace nearsim::crossbar_kernels
#endif
