// SIMD kernels of HighDimensionalScan.
#include <algorithm>

#include "nearsim/algorithms/knn/high_dimensional_scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/knn/high_dimensional_kernel.cpp"
#include <hwy/foreach_target.h>

#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {
namespace {

using UnresolvedLanes = HighDimensionalScan::UnresolvedLanes;
using StopRecorder = HighDimensionalScan::StopRecorder;

/// Masks of up to 64 lanes: those whose sum exceeds the candidate limit, and those that may exceed the
/// threshold.
struct BoundResult {
    uint64_t rejected = 0;
    uint64_t may_stop = 0;
};

/// Adds the squared gaps between the codes of each word and their windows.
template <size_t code_bytes>
HWY_INLINE WordVector add_squared_gaps(WordVector sum, WordVector codes, WordVector low, WordVector high) {
#if HWY_TARGET == HWY_SCALAR
    for (unsigned shift = 0; shift < 32; shift += 8 * code_bytes) {
        const auto code = [&](WordVector word) {
            return word.raw >> shift & (code_bytes == 1 ? 0xff : 0xffff);
        };
        const int32_t gap = std::max(code(codes), code(low)) - std::min(code(codes), code(high));
        sum.raw += gap * gap;
    }
    return sum;
#else
    const hn::Repartition<hwy::UnsignedFromSize<code_bytes>, WordTag> tag;
    const auto cells = hn::BitCast(tag, codes);
    const WordVector gaps = hn::BitCast(WordTag(), hn::Or(hn::SaturatedSub(cells, hn::BitCast(tag, high)),
                                                          hn::SaturatedSub(hn::BitCast(tag, low), cells)));
    if constexpr (code_bytes == 2 || HWY_TARGET == HWY_AVX3_DL)
        return add_products<code_bytes>(sum, gaps, gaps);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    WordVector pairs;
    asm("vpmaddubsw %1, %1, %0" : "=v"(pairs.raw) : "v"(gaps.raw));
    return add_products<2>(sum, pairs, hn::Set(WordTag(), 0x10001));
#else
    const WordVector even = hn::And(gaps, hn::Set(WordTag(), 0xff00ff));
    const WordVector odd = hn::And(hn::ShiftRight<8>(gaps), hn::Set(WordTag(), 0xff00ff));
    return add_products<2>(add_products<2>(sum, even, even), odd, odd);
#endif
#endif
}

/// Evaluates one level's lower bound for a stripe of lanes.
template <size_t code_bytes>
class BoundEvaluator {
public:
    HWY_INLINE BoundEvaluator(const PackedLanes& packed, const PackedQuery& query, unsigned m,
                              const int32_t*& prefetch_address)
        : prefetch_address_(prefetch_address),
          words_(packed.words_per_point),
          lanes_(packed.stripe_lanes),
          windows_(&query.windows[m * words_ * 2]),
          has_one_limit_(query.candidate_limit == query.active_limit),
          known_bits_mask_(hn::Set(tag, query.known_bits_masks[m])),
          candidate_limit_(hn::Set(tag, query.candidate_limit)),
          active_limit_(hn::Set(tag, query.active_limit)) {}

    HWY_INLINE BoundResult operator()(const int32_t* codes, uint64_t active_lanes) const {
        constexpr size_t group_lanes = 4 * word_lanes;
        // With few words per point, selecting the active vectors costs more than evaluating all of them.
        const bool in_groups = lanes_ == 64 && (words_ < 16 || hwy::PopCount(active_lanes) > 8);
        BoundResult result;
        if (in_groups) {
            for (size_t first = 0; first < 64; first += group_lanes) {
                if ((active_lanes >> first & make_low_mask(group_lanes)) != 0)
                    evaluate_vectors<4, 1>(codes, 64, first, result);
            }
        }
        while (!in_groups && active_lanes != 0) {
            const size_t first = std::countr_zero(active_lanes) & -word_lanes;
            evaluate_vectors<1, 4>(codes, lanes_, first, result);
            active_lanes &= ~(make_low_mask(word_lanes) << first);
        }
        if (has_one_limit_) result.may_stop = result.rejected;
        return result;
    }

private:
    static constexpr WordTag tag{};

    /// Evaluates `vectors` vectors of lanes, starting at lane `first`. Each vector uses `chains` independent
    /// accumulators to hide the multiply latency.
    template <size_t vectors, size_t chains>
    HWY_INLINE void evaluate_vectors(const int32_t* codes, size_t stride, size_t first,
                                     BoundResult& result) const {
        WordVector sums[chains][vectors];
        for (auto& chain : sums) std::fill_n(chain, vectors, hn::Zero(tag));
        const int32_t* prefetch_address = prefetch_address_;
        const auto accumulate_word = [&](WordVector* chain, size_t word) HWY_ATTR {
            for (size_t line = 0; line < (vectors * word_lanes + 31) / 32; ++line, prefetch_address += 16)
                __builtin_prefetch(prefetch_address, 0, 2);
            const WordVector low = hn::Set(tag, windows_[2 * word]);
            const WordVector high = hn::Set(tag, windows_[2 * word + 1]);
            for (size_t v = 0; v < vectors; ++v) {
                const WordVector cells =
                    hn::And(hn::LoadU(tag, codes + word * stride + first + v * word_lanes), known_bits_mask_);
                chain[v] = add_squared_gaps<code_bytes>(chain[v], cells, low, high);
            }
        };
        size_t word = 0;
        for (; word + chains <= words_; word += chains) {
            for (size_t chain = 0; chain < chains; ++chain) accumulate_word(sums[chain], word + chain);
        }
        for (; word < words_; ++word) accumulate_word(sums[0], word);
        prefetch_address_ = prefetch_address;
        for (size_t v = 0; v < vectors; ++v) {
            for (size_t chain = 1; chain < chains; ++chain) sums[0][v] = hn::Add(sums[0][v], sums[chain][v]);
        }
        const auto get_lanes_above = [&](WordVector limit) HWY_ATTR {
            uint64_t bits = 0;
            for (size_t v = 0; v < vectors; ++v)
                bits |= get_mask_bits(tag, hn::Gt(sums[0][v], limit)) << v * word_lanes;
            return bits << first;
        };
        result.rejected |= get_lanes_above(candidate_limit_);
        if (!has_one_limit_) result.may_stop |= get_lanes_above(active_limit_);
    }

    const int32_t*& prefetch_address_;  ///< next codes to prefetch for later calls
    size_t words_;
    size_t lanes_;
    const int32_t* windows_;
    bool has_one_limit_;
    WordVector known_bits_mask_, candidate_limit_, active_limit_;
};

/// Iterates over levels in the outer loop, so that no branch depends on a result that is still in flight.
template <size_t code_bytes>
HWY_INLINE void evaluate_batches(const HighDimensionalScan& scan, size_t first, size_t end,
                                 StopRecorder recorder, std::vector<UnresolvedLanes>& unresolved) {
    const ScanLevels& levels = scan.get_levels();
    const size_t base = first - first % batches_per_word;
    const size_t batch_words = scan.get_packed_lanes().lane_words * scan.get_packed_lanes().words_per_point *
                               scan.get_packed_lanes().stripe_lanes;
    std::array<uint64_t, batches_per_word> active_lanes;
    const int32_t* prefetch_address =
        scan.get_packed_lanes().get_stripe(base, 0) + (end - base) * batch_words;
    for (size_t w = 0; w < recorder.lane_words; ++w) {
        const int32_t* codes = scan.get_packed_lanes().get_stripe(base, w);
        std::fill_n(&active_lanes[first - base], end - first,
                    levels.get_references().get_occupied_mask(first, w));
        active_lanes[end - 1 - base] = levels.get_references().get_occupied_mask(end - 1, w);
        uint64_t active_batches = make_batch_mask(first, active_lanes[end - 1 - base] != 0 ? end : end - 1);
        unsigned m = levels.get_first_selective_level();
        for (; active_batches != 0 && m < scan.get_packed_query().known_levels; ++m) {
            const BoundEvaluator<code_bytes> evaluate_stripe(scan.get_packed_lanes(), scan.get_packed_query(),
                                                             m, prefetch_address);
            const uint64_t must_stop = m + 1 == levels.size() ? ~uint64_t{0} : 0;
            recorder.counts.reached[m] |= active_batches;
            uint64_t surviving_batches = 0;
            for (; active_batches != 0; active_batches &= active_batches - 1) {
                const size_t index = std::countr_zero(active_batches);
                const uint64_t lanes = active_lanes[index];
                const BoundResult result = evaluate_stripe(codes + index * batch_words, lanes);
                const uint64_t surviving_lanes = lanes & ~(result.may_stop | must_stop);
                const uint64_t unresolved_lanes = lanes & ~surviving_lanes & ~result.rejected;
                recorder.record_stops(index, w, m, lanes & result.rejected);
                if (HWY_UNLIKELY(unresolved_lanes != 0))
                    unresolved.push_back({base + index, w, m, unresolved_lanes});
                active_lanes[index] = surviving_lanes;
                surviving_batches |= uint64_t{surviving_lanes != 0} << index;
            }
            active_batches = surviving_batches;
        }
        for_each_bit(active_batches, [&](unsigned index) {
            unresolved.push_back({base + index, w, m, active_lanes[index]});
        });
    }
}

}  // namespace

HWY_FLATTEN void evaluate_code_bounds(const HighDimensionalScan& scan, size_t first, size_t end,
                                      const StopRecorder& recorder,
                                      std::vector<UnresolvedLanes>& unresolved) {
    scan.get_packed_lanes().code_bytes == 1 ? evaluate_batches<1>(scan, first, end, recorder, unresolved)
                                            : evaluate_batches<2>(scan, first, end, recorder, unresolved);
}

/// The compiler vectorises this for each target.
HWY_FLATTEN uint128 compute_point_value(const ScanLevels& levels, size_t point, unsigned m) {
    const size_t dimensions = levels.get_references().dimensions;
    return levels.get_references().visit_coordinates([&](const auto& coordinates) {
        return levels[m].compute_value(std::span(&coordinates[point * dimensions], dimensions));
    });
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(evaluate_code_bounds);
HWY_EXPORT(compute_point_value);

void HighDimensionalScan::evaluate_bounds(size_t first, size_t end, const StopRecorder& recorder) {
    HWY_DYNAMIC_DISPATCH(evaluate_code_bounds)(*this, first, end, recorder, unresolved_);
}

uint128 HighDimensionalScan::compute_value(size_t point, unsigned m) const {
    return HWY_DYNAMIC_DISPATCH(compute_point_value)(levels_, point, m);
}

}  // namespace nearsim
#endif
