// Evaluates the coarse levels of LowDimensionalScan on bit planes.
#if defined(NEARSIM_COARSE_LEVELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARSIM_COARSE_LEVELS_INL_H
#undef NEARSIM_COARSE_LEVELS_INL_H
#else
#define NEARSIM_COARSE_LEVELS_INL_H
#endif

#include "nearsim/algorithms/knn/low_dimensional_scan.h"
#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

using BitVectorTag = hn::CappedTag<uint64_t, 8>;
using BitVector = hn::Vec<BitVectorTag>;

/// Lane state across the coarse levels. Each vector element holds up to 64 lanes of one batch.
template <Bound bound>
class CoarseLanes {
public:
    HWY_INLINE CoarseLanes(const uint64_t* planes, size_t plane_words)
        : planes_(planes), plane_words_(plane_words) {
        for (size_t d = 0; d < low_dimension_count; ++d) outside_[d] = was_outside_[d] = hn::Zero(tag);
    }

    /// Evaluates level m and returns the lanes that stop there; the result is meaningful only for active
    /// lanes. Levels m - 2 and m - 1 must have been evaluated first.
    HWY_INLINE BitVector evaluate_level(unsigned m, const LowDimensionalScan::CoarseLevel& query) {
        const auto exceeds_threshold = [&](size_t value)
                                           HWY_ATTR { return hn::Set(tag, query.exceeds_threshold[value]); };
        BitVector stopped_lanes = hn::Zero(tag);
        for (size_t d = 0; d < low_dimension_count; ++d) {
            // The bit of level m - 2 determines on which side of the query's cell an adjacent cell lies.
            const BitVector bordering_half = hn::Xor(was_outside_[d], hn::Set(tag, query.parity[d]));
            was_outside_[d] = outside_[d];
            outside_[d] = hn::Xor(hn::LoadU(tag, planes_ + (m * low_dimension_count + d) * plane_words_),
                                  hn::Set(tag, query.bit[d]));
            // A lane in an adjacent cell stays active only in the half that borders the query's half.
            stopped_lanes =
                hn::Or(stopped_lanes, hn::AndNot(hn::And(outside_[d], bordering_half), was_outside_[d]));
            if (bound == Bound::interval)
                stopped_lanes =
                    hn::OrAnd(stopped_lanes, hn::AndNot(was_outside_[d], outside_[d]), exceeds_threshold(d));
        }
        if (bound == Bound::truncated) return stopped_lanes;
        const BitVector a = outside_[0], b = outside_[1], c = outside_[2];
        const BitVector terms_with_a = hn::OrAnd(hn::And(c, exceeds_threshold(4)), b,
                                                 hn::OrAnd(exceeds_threshold(3), c, exceeds_threshold(6)));
        return hn::OrAnd(hn::OrAnd(stopped_lanes, a, terms_with_a), hn::And(b, c), exceeds_threshold(5));
    }

private:
    static constexpr BitVectorTag tag{};

    const uint64_t* planes_;
    size_t plane_words_;
    /// Whether an active lane's cell differs from the query's, at the last and the second-last evaluated
    /// level.
    BitVector outside_[low_dimension_count], was_outside_[low_dimension_count];
};

/// Evaluates the coarse levels below `end` for the `batches` mask of `word`, and returns the surviving
/// batches. Calls `visit(m, batches, lanes, plane word offset)` once per vector of the survivors of level m.
template <Bound bound, class Visit>
HWY_INLINE uint64_t run_coarse_levels(const LowDimensionalScan& scan, size_t word, uint64_t batches,
                                      unsigned end, Visit visit) {
    const BitVectorTag tag;
    constexpr size_t width = hn::MaxLanes(tag);
    const unsigned begin = scan.get_levels().get_first_selective_level();
    const size_t plane_words = scan.get_sliced_lanes().plane_words;
    const uint64_t* planes =
        &scan.get_sliced_lanes().planes[word * scan.get_levels().size() * low_dimension_count * plane_words];
    const uint64_t* occupied = &scan.get_sliced_lanes().occupied[word * plane_words];
    const LowDimensionalScan::CoarseLevel* query = &scan.get_coarse_level(0);
    uint64_t survivors = 0;
    while (batches != 0) {
        const size_t first = std::countr_zero(batches) & -width;
        const uint64_t selected_batches = batches >> first;
        batches &= ~(make_low_mask(width) << first);
        for (size_t offset = first; offset < plane_words; offset += batches_per_word) {
            BitVector active_lanes =
                hn::IfThenElseZero(hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&selected_batches)),
                                   hn::LoadU(tag, occupied + offset));
            CoarseLanes<bound> lanes(planes + offset, plane_words);
            for (unsigned m = begin - std::min(begin, 2U); m < begin; ++m) lanes.evaluate_level(m, query[m]);
            uint64_t active_batches = selected_batches;
            for (unsigned m = begin; m < end && active_batches != 0; ++m) {
                active_lanes = hn::AndNot(lanes.evaluate_level(m, query[m]), active_lanes);
                active_batches = get_mask_bits(tag, hn::Ne(active_lanes, hn::Zero(tag)));
                visit(m, active_batches << first, active_lanes, offset);
            }
            survivors |= active_batches << first;
        }
    }
    return survivors;
}

/// `end` must be greater than the first selective level.
template <class Visit>
HWY_INLINE uint64_t find_coarse_survivors(const LowDimensionalScan& scan, size_t word, uint64_t batches,
                                          unsigned end, Visit visit) {
    return scan.get_levels().get_bound() == Bound::truncated
               ? run_coarse_levels<Bound::truncated>(scan, word, batches, end, visit)
               : run_coarse_levels<Bound::interval>(scan, word, batches, end, visit);
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
