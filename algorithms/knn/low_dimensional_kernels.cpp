// SIMD kernels of LowDimensionalScan.
#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/knn/low_dimensional_kernels.cpp"
#include <hwy/foreach_target.h>

#include "nearsim/algorithms/knn/coarse_levels-inl.h"
#include "nearsim/algorithms/knn/level_check-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

/// Adds to `activity` the survivors of each coarse level except the last. On return, `active_batches` and
/// `lanes` hold the batch mask and the lane count of the last level's survivors.
HWY_INLINE void count_coarse_levels(const LowDimensionalScan& scan, size_t word, uint64_t& active_batches,
                                    uint64_t& lanes, LevelActivity& activity) {
    const BitVectorTag tag;
    const unsigned begin = scan.get_levels().get_first_selective_level();
    const unsigned end = scan.get_coarse_level_count();
    BitVector counts[max_bits];
    std::fill(counts + begin, counts + end, hn::Zero(tag));
    active_batches = find_coarse_survivors(
        scan, word, active_batches, end,
        [&](unsigned m, uint64_t batches, BitVector active_lanes, size_t /*at*/) HWY_ATTR {
            activity.batches[m + 1] |= batches;
            counts[m] = hn::Add(counts[m], hn::PopulationCount(active_lanes));
        });
    for (unsigned m = begin; m < end && lanes != 0; ++m) {
        lanes = hn::GetLane(hn::SumOfLanes(tag, counts[m]));
        if (m + 1 < end) activity.lanes[m + 1] += lanes;
    }
}

/// At least `completing_lanes` lanes are known to run every level. Once only those remain, the tests are
/// skipped.
HWY_FLATTEN void count_level_activity(const LowDimensionalScan& scan, size_t word, uint64_t active_batches,
                                      uint64_t completing_lanes, LevelActivity& activity) {
    const ScanLevels& levels = scan.get_levels();
    const DecodedBatches& references = levels.get_references();
    uint64_t lanes = references.count_occupied_lanes(word, active_batches);
    for (unsigned m = 0; active_batches != 0; ++m) {
        activity.batches[m] |= active_batches;
        activity.lanes[m] += lanes;
        if (m + 1 == levels.size()) return;
        if (m < levels.get_first_selective_level() || lanes == completing_lanes) continue;
        if (m < scan.get_coarse_level_count()) {
            count_coarse_levels(scan, word, active_batches, lanes, activity);
            m = scan.get_coarse_level_count() - 1;
            continue;
        }
        dispatch_level_check(scan, m, levels.get_threshold(), [&](const auto& check) {
            const auto boxes = check.test_boxes(word, active_batches);
            active_batches = boxes.all_within;
            lanes = references.count_occupied_lanes(word, active_batches);
            for (uint64_t unresolved_batches = boxes.any_within & ~boxes.all_within; unresolved_batches != 0;
                 unresolved_batches &= unresolved_batches - 1) {
                const int batch = std::countr_zero(unresolved_batches);
                uint64_t survivors = 0;
                check.test_lanes(word * batches_per_word + batch,
                                 [&](size_t /*first*/, auto /*threshold*/, auto within) {
                                     survivors += hwy::PopCount(within());
                                 });
                lanes += survivors;
                active_batches |= uint64_t{survivors != 0} << batch;
            }
        });
    }
}

/// Calls `visit(first lane, mask)` with the lanes that become candidates at this level unless they stopped
/// earlier. Returns whether any lane stays active.
template <class Check, class Visit>
HWY_INLINE bool visit_candidate_lanes(const Check& check, size_t batch, bool is_final_level, Visit visit) {
    uint64_t any_active = 0;
    check.test_lanes(batch, [&](size_t first, auto within_threshold, auto within_kth_distance) {
        const uint64_t active_lane_masks = is_final_level ? 0 : within_threshold();
        visit(first, within_kth_distance() & ~active_lane_masks);
        any_active |= active_lane_masks;
    });
    return any_active != 0;
}

/// Returns the first batch in `mask` that has a candidate lane, or batches_per_word if none has.
HWY_FLATTEN size_t find_candidate_batch_in_word(const LowDimensionalScan& scan, size_t word, uint64_t mask) {
    const ScanLevels& levels = scan.get_levels();
    size_t first_found = batches_per_word;
    for (unsigned m = scan.get_first_candidate_level(); m < levels.size() && mask != 0; ++m) {
        const bool is_final_level = m + 1 == levels.size();
        dispatch_level_check(scan, m, levels.get_kth_distance(), [&](const auto& check) {
            const auto boxes = check.test_boxes(word, mask);
            mask = boxes.any_within;
            // When the box test leaves many batches unresolved, as with unordered points, the coarse levels
            // are cheaper than per-lane tests.
            if (m == scan.get_first_candidate_level() && hwy::PopCount(mask) > 8 &&
                levels.get_first_selective_level() < scan.get_levels_without_candidates())
                mask = find_coarse_survivors(scan, word, mask, scan.get_levels_without_candidates(),
                                             [](unsigned, uint64_t, BitVector, size_t) HWY_ATTR {});
            for (uint64_t unresolved_batches = is_final_level ? mask : mask & ~boxes.all_within;
                 unresolved_batches != 0; unresolved_batches &= unresolved_batches - 1) {
                const size_t batch = std::countr_zero(unresolved_batches);
                uint64_t candidates = 0;
                const bool has_active_lanes =
                    visit_candidate_lanes(check, word * batches_per_word + batch, is_final_level,
                                          [&](size_t /*first*/, uint64_t bits) { candidates |= bits; });
                mask &= ~(uint64_t{!has_active_lanes} << batch);
                if (candidates == 0) continue;
                first_found = batch;
                mask &= make_low_mask(batch);
                break;
            }
        });
    }
    return first_found;
}

HWY_FLATTEN void mark_candidates(const LowDimensionalScan& scan, size_t batch, CandidateLanes& candidates) {
    const ScanLevels& levels = scan.get_levels();
    bool has_active_lanes = true;
    for (unsigned m = scan.get_first_candidate_level(); has_active_lanes; ++m) {
        dispatch_level_check(scan, m, levels.get_kth_distance(), [&](const auto& check) {
            has_active_lanes =
                visit_candidate_lanes(check, batch, m + 1 == levels.size(), [&](size_t first, uint64_t bits) {
                    uint64_t& candidate_mask = candidates.masks[first / 64];
                    for_each_bit(bits & ~(candidate_mask >> first % 64), [&](unsigned bit) {
                        candidates.values[first + bit] = check.compute_value(batch, first + bit);
                    });
                    candidate_mask |= bits << first % 64;
                });
        });
    }
}

/// Fills `survivors`[level][plane word] with the lanes that survive each coarse level, until no lane
/// survives.
HWY_FLATTEN void trace_coarse_levels(const LowDimensionalScan& scan, size_t word, uint64_t batches,
                                     uint64_t* survivors) {
    find_coarse_survivors(scan, word, batches, scan.get_coarse_level_count(),
                          [&](unsigned m, uint64_t /*batches*/, BitVector lanes, size_t offset) HWY_ATTR {
                              hn::StoreU(lanes, BitVectorTag(),
                                         survivors + m * scan.get_sliced_lanes().plane_words + offset);
                          });
}

HWY_FLATTEN unsigned trace_lanes(const LowDimensionalScan& scan, size_t batch, const uint64_t* coarse,
                                 uint64_t* active_lane_masks) {
    const ScanLevels& levels = scan.get_levels();
    const size_t words = levels.get_references().get_lane_word_count();
    for (size_t w = 0; w < words; ++w)
        active_lane_masks[w] = levels.get_references().get_occupied_mask(batch, w);
    for (unsigned m = 0;; ++m) {
        uint64_t* next = active_lane_masks + (m + 1) * words;
        uint64_t any_active = 0;
        if (m < std::max(levels.get_first_selective_level(), scan.get_coarse_level_count())) {
            const uint64_t* survivors =
                coarse + m * scan.get_sliced_lanes().plane_words + batch % batches_per_word;
            for (size_t w = 0; w < words; ++w)
                any_active |= next[w] =
                    active_lane_masks[m * words + w] &
                    (m < levels.get_first_selective_level() ? ~uint64_t{0} : survivors[w * batches_per_word]);
            if (any_active == 0) return m + 1;
            continue;
        }
        std::fill_n(next, words, 0);
        if (m + 1 == levels.size()) return m + 1;
        dispatch_level_check(scan, m, levels.get_threshold(), [&](const auto& check) {
            check.test_lanes(batch, [&](size_t first, auto /*threshold*/, auto within) {
                any_active |= next[first / 64] |= within() << first % 64;
            });
        });
        if (any_active == 0) return m + 1;
    }
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(count_level_activity);
HWY_EXPORT(find_candidate_batch_in_word);
HWY_EXPORT(mark_candidates);
HWY_EXPORT(trace_coarse_levels);
HWY_EXPORT(trace_lanes);

void LowDimensionalScan::count_activity(size_t first, size_t end, LevelActivity& activity) {
    uint64_t completing_lanes = 0;
    if (first <= found_batch_ && found_batch_ < end)
        get_candidates(found_batch_).for_each([&](size_t /*lane*/, const uint128& value) {
            completing_lanes += value <= levels_.get_threshold() ? 1 : 0;
        });
    HWY_DYNAMIC_DISPATCH(count_level_activity)(*this, first / batches_per_word, make_batch_mask(first, end),
                                               completing_lanes, activity);
}

size_t LowDimensionalScan::find_next_candidate_batch(size_t from, size_t end) {
    // Candidates are clustered, so the search that follows a candidate starts with a short range.
    for (size_t search_length = from == 0 ? batches_per_word : 2; from < end;
         search_length = std::min(8 * search_length, batches_per_word)) {
        const size_t word = from / batches_per_word;
        const size_t range_end = std::min({end, from + search_length, (word + 1) * batches_per_word});
        const size_t found =
            HWY_DYNAMIC_DISPATCH(find_candidate_batch_in_word)(*this, word, make_batch_mask(from, range_end));
        if (found < batches_per_word) return found_batch_ = word * batches_per_word + found;
        from = range_end;
    }
    return end;
}

unsigned LowDimensionalScan::trace_batch(size_t batch, std::span<uint64_t> active_lane_masks) {
    coarse_lanes_.resize(levels_.size() * sliced_->plane_words);
    if (levels_.get_first_selective_level() < coarse_level_count_ &&
        (batch < traced_first_ || batch >= traced_end_)) {
        // Trace at most 16 batches at once, because set_limits() invalidates the results.
        traced_first_ = batch;
        traced_end_ = std::min(round_up(batch + 1, 16), levels_.get_references().batch_count);
        HWY_DYNAMIC_DISPATCH(trace_coarse_levels)
        (*this, batch / batches_per_word, make_batch_mask(batch, traced_end_), coarse_lanes_.data());
    }
    return HWY_DYNAMIC_DISPATCH(trace_lanes)(*this, batch, coarse_lanes_.data(), active_lane_masks.data());
}

const CandidateLanes& LowDimensionalScan::get_candidates(size_t batch) {
    if (std::exchange(cached_batch_, batch) == batch) return candidates_;
    candidates_.clear(levels_.get_references().lanes);
    HWY_DYNAMIC_DISPATCH(mark_candidates)(*this, batch, candidates_);
    return candidates_;
}

}  // namespace nearsim
#endif
