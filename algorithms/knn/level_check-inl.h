// Tests bounding boxes and lanes of low-dimensional points against the limits of one level.
#if defined(NEARSIM_LEVEL_CHECK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARSIM_LEVEL_CHECK_INL_H
#undef NEARSIM_LEVEL_CHECK_INL_H
#else
#define NEARSIM_LEVEL_CHECK_INL_H
#endif

#include "nearsim/algorithms/knn/low_dimensional_scan.h"
#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

/// A limit on one level's sum of squared gaps, as an integer and as conservative float bounds.
struct SumLimit {
    /// Float sums below 2^24 are exact. Above that, a 2^-20 relative margin covers the rounding of the few
    /// terms.
    float get_inner_bound() const { return static_cast<float>(sum) * (sum < 1 << 24 ? 1 : 1 - 0x1p-20F); }
    float get_outer_bound() const {
        return static_cast<float>(sum) * (sum < 1 << 24 ? 1 : sum < INT64_MAX ? 1 + 0x1p-20F : 0x1p10F);
    }

    static SumLimit from_distance(const uint128& value, const ScanLevels::Level& level) {
        const uint128 scaled = value >> level.scale;
        return {scaled > INT64_MAX ? INT64_MAX : static_cast<int64_t>(scaled)};
    }

    int64_t sum;
};

/// Sums in saturating 16-bit lanes: exact for limits below the largest square that fits.
struct Uint16Sums {
    using Stored = uint16_t;
    using Tag = hn::CappedTag<uint16_t, 64>;
    using Cells = hn::Vec<Tag>;
    using Sum = Cells;
    static constexpr bool is_exact = true;
    static constexpr unsigned max_gap = 255;
    static bool is_representable(SumLimit limit) { return limit.sum < int64_t{max_gap} * max_gap; }

    static Cells load(const Stored* source) { return hn::LoadU(Tag(), source); }
    static Cells subtract_saturating(Cells a, Cells b) { return hn::SaturatedSub(a, b); }
    static Sum make_zero() { return hn::Zero(Tag()); }
    static Sum add_square(Sum sum, Cells gap) {
        const Cells capped = hn::Min(gap, hn::Set(Tag(), max_gap));
        return hn::SaturatedAdd(sum, hn::Mul(capped, capped));
    }
    static uint64_t get_definitely_within(Sum sum, SumLimit limit) {
        return get_mask_bits(Tag(), hn::Lt(sum, hn::Set(Tag(), static_cast<uint16_t>(limit.sum + 1))));
    }
    static uint64_t get_possibly_within(Sum sum, SumLimit limit) { return get_definitely_within(sum, limit); }
};

/// Sums in floats, for any limit. Lanes within the rounding error of the limit are recomputed exactly.
template <class T>
struct FloatSums {
    using Stored = T;
    using Tag = hn::CappedTag<uint32_t, 64>;
    using FloatTag = hn::Rebind<float, Tag>;
    using Cells = hn::Vec<Tag>;
    using Sum = hn::Vec<FloatTag>;
    static constexpr bool is_exact = false;

    static Cells load(const uint32_t* source) { return hn::LoadU(Tag(), source); }
    static Cells load(const uint16_t* source) {
        return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<uint16_t, Tag>(), source));
    }
    static Cells subtract_saturating(Cells a, Cells b) { return hn::Sub(hn::Max(a, b), b); }
    static Sum make_zero() { return hn::Zero(FloatTag()); }
    static Sum add_square(Sum sum, Cells gap) {
        const Sum value = sizeof(T) == 2
                              ? hn::ConvertTo(FloatTag(), hn::BitCast(hn::RebindToSigned<Tag>(), gap))
                              : hn::ConvertTo(FloatTag(), gap);
        return hn::MulAdd(value, value, sum);
    }
    static uint64_t get_definitely_within(Sum sum, SumLimit limit) {
        return get_mask_bits(FloatTag(), hn::Le(sum, hn::Set(FloatTag(), limit.get_inner_bound())));
    }
    static uint64_t get_possibly_within(Sum sum, SumLimit limit) {
        return get_mask_bits(FloatTag(), hn::Le(sum, hn::Set(FloatTag(), limit.get_outer_bound())));
    }
};

/// Tests boxes and lanes at one level, with the windows in registers.
template <class Sums>
class LevelCheck {
public:
    using Stored = typename Sums::Stored;
    using Tag = typename Sums::Tag;
    using Cells = typename Sums::Cells;
    using Sum = typename Sums::Sum;

    struct BoxMasks {
        uint64_t any_within = 0;  ///< batches that may have a lane within the outer limit
        uint64_t all_within = 0;  ///< batches with all lanes within the threshold
    };

    /// `outer` is the threshold when counting activity, and the k-th distance when searching for candidates.
    HWY_INLINE LevelCheck(const ScanLevels& levels, unsigned m, const uint128& outer,
                          const SlicedLanes::Coordinates<Stored>& coordinates)
        : references_(levels.get_references()),
          level_(levels[m]),
          threshold_value_(levels.get_threshold()),
          outer_value_(outer),
          threshold_(SumLimit::from_distance(threshold_value_, level_)),
          outer_(SumLimit::from_distance(outer, level_)),
          lanes_(coordinates.lanes.data()),
          boxes_(coordinates.boxes.data()),
          lane_count_(references_.lanes),
          shift_(static_cast<int>(level_.shift)),
          known_bits_mask_(broadcast(level_.known_bits_mask)) {
        for (size_t d = 0; d < low_dimension_count; ++d) {
            low_[d] = broadcast(level_.low[d]);
            high_[d] = broadcast(level_.high[d]);
        }
    }

    HWY_INLINE BoxMasks test_boxes(size_t word, uint64_t mask) const {
        // The box test costs as much as testing one batch's lanes, so skip it for up to two batches.
        if (hwy::PopCount(mask) <= 2) return {mask, 0};
        BoxMasks masks;
        for (size_t first = 0; first < batches_per_word; first += width) {
            if ((mask >> first & make_low_mask(width)) == 0) continue;
            const Stored* box = boxes_ + word * low_dimension_count * 2 * batches_per_word + first;
            Sum min_sum = Sums::make_zero();
            Sum max_sum = Sums::make_zero();
            for (size_t d = 0; d < low_dimension_count; ++d, box += 2 * batches_per_word) {
                const Cells min_cell = load_cells(box);
                const Cells max_cell = load_cells(box + batches_per_word);
                min_sum = Sums::add_square(min_sum, hn::Or(Sums::subtract_saturating(min_cell, high_[d]),
                                                           Sums::subtract_saturating(low_[d], max_cell)));
                max_sum = Sums::add_square(max_sum, hn::Max(Sums::subtract_saturating(max_cell, high_[d]),
                                                            Sums::subtract_saturating(low_[d], min_cell)));
            }
            masks.any_within |= Sums::get_possibly_within(min_sum, outer_) << first;
            masks.all_within |= Sums::get_definitely_within(max_sum, threshold_) << first;
        }
        return {masks.any_within & mask, masks.all_within & mask};
    }

    /// Calls `visit(first lane, within threshold, within outer)` for each vector of a batch's lanes. The last
    /// two arguments are callables that return the lane masks.
    template <class Visit>
    HWY_INLINE void test_lanes(size_t batch, Visit visit) const {
        const size_t occupied = references_.count_occupied_lanes(batch);
        for (size_t first = 0; first < occupied; first += width) {
            Sum sum = Sums::make_zero();
            for (size_t d = 0; d < low_dimension_count; ++d) {
                const Cells cell = load_cells(get_coordinates(batch, d) + first);
                sum = Sums::add_square(sum, hn::Or(Sums::subtract_saturating(cell, high_[d]),
                                                   Sums::subtract_saturating(low_[d], cell)));
            }
            const uint64_t occupied_mask =
                first + width <= occupied ? ~uint64_t{0} : make_low_mask(occupied - first);
            const auto within = [&](SumLimit limit, const uint128& bound) {
                uint64_t within_mask = Sums::get_definitely_within(sum, limit) & occupied_mask;
                if constexpr (Sums::is_exact) return within_mask;
                for_each_bit(Sums::get_possibly_within(sum, limit) & occupied_mask & ~within_mask,
                             [&](unsigned lane) {
                                 within_mask |= uint64_t{compute_value(batch, first + lane) <= bound} << lane;
                             });
                return within_mask;
            };
            visit(
                first, [&] { return within(threshold_, threshold_value_); },
                [&] { return within(outer_, outer_value_); });
        }
    }

    HWY_INLINE uint128 compute_value(size_t batch, size_t lane) const {
        std::array<Stored, low_dimension_count> point{};
        for (size_t d = 0; d < low_dimension_count; ++d) point[d] = get_coordinates(batch, d)[lane];
        return level_.compute_value<Stored>(point);
    }

private:
    static constexpr size_t width = hn::MaxLanes(Tag());

    static Cells broadcast(uint32_t value) { return hn::Set(Tag(), static_cast<hn::TFromD<Tag>>(value)); }

    const Stored* get_coordinates(size_t batch, size_t d) const {
        return lanes_ + (batch * low_dimension_count + d) * lane_count_;
    }
    Cells load_cells(const Stored* source) const {
        return hn::And(hn::ShiftRightSame(Sums::load(source), shift_), known_bits_mask_);
    }

    const DecodedBatches& references_;
    const ScanLevels::Level& level_;
    const uint128& threshold_value_;
    const uint128& outer_value_;
    SumLimit threshold_, outer_;
    const Stored* lanes_;
    const Stored* boxes_;
    size_t lane_count_;

    int shift_;
    Cells known_bits_mask_;
    Cells low_[low_dimension_count];
    Cells high_[low_dimension_count];
};

/// Calls `visit` with the fastest LevelCheck for level m that is exact for values up to `outer`.
template <class Visit>
HWY_INLINE void dispatch_level_check(const LowDimensionalScan& scan, unsigned m, const uint128& outer,
                                     Visit visit) {
    const ScanLevels& levels = scan.get_levels();
    const SlicedLanes& sliced = scan.get_sliced_lanes();
    if (!levels.get_references().is_16_bit())
        return visit(LevelCheck<FloatSums<uint32_t>>(levels, m, outer, sliced.coordinates32));
    if (Uint16Sums::is_representable(SumLimit::from_distance(outer, levels[m])))
        return visit(LevelCheck<Uint16Sums>(levels, m, outer, sliced.coordinates16));
    visit(LevelCheck<FloatSums<uint16_t>>(levels, m, outer, sliced.coordinates16));
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
