#include "nearsim/algorithms/knn/high_dimensional_scan.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace nearsim {
namespace {

/// Counts beyond this many consecutive words without a candidate are recomputed instead of cached.
constexpr size_t max_cached_words = 256;

}  // namespace

HighDimensionalScan::HighDimensionalScan(const DecodedBatches& references,
                                         std::shared_ptr<const PackedLanes> packed, Bound bound)
    : Scan(references, bound), packed_(std::move(packed)) {}

void HighDimensionalScan::set_query(std::span<const uint32_t> query) {
    levels_.set_query(query);
    query_.set_query(levels_, *packed_);
}

void HighDimensionalScan::set_limits(uint128 threshold, uint128 kth_distance) {
    levels_.set_limits(threshold, kth_distance);
    query_.set_limits(levels_, *packed_);
    cached_end_ = 0;
    candidate_batch_ = SIZE_MAX;
}

unsigned HighDimensionalScan::resolve_lane(size_t batch, size_t lane, unsigned level_index) {
    const size_t lanes = levels_.get_references().lanes;
    const unsigned final_level = levels_.size() - 1;
    const uint128 distance = compute_value(batch * lanes + lane, final_level);
    uint128 final_value = distance;
    if (distance <= levels_.get_threshold()) level_index = final_level;
    while (level_index < final_level &&
           (final_value = compute_value(batch * lanes + lane, level_index)) <= levels_.get_threshold())
        ++level_index;
    if (level_index == final_level) final_value = distance;
    if (final_value <= levels_.get_kth_distance()) {
        if (std::exchange(candidate_batch_, batch) != batch) candidates_.clear(lanes);
        candidates_.masks[lane / 64] |= uint64_t{1} << lane % 64;
        candidates_.values[lane] = final_value;
    }
    return level_index;
}

size_t HighDimensionalScan::scan_batches(size_t first, size_t end, WordCounts& counts, uint64_t* stopped) {
    const StopRecorder recorder{counts, stopped, packed_->lane_words};
    // Each level rereads the batches, so limit the stride to what fits in the L1 cache.
    const size_t max_stride =
        std::max<size_t>(1, 4096 / (packed_->lane_words * packed_->words_per_point * packed_->stripe_lanes));
    candidate_batch_ = SIZE_MAX;
    for (uint64_t& batches : std::span(counts.reached).first(levels_.size()))
        batches &= ~make_batch_mask(first, end);
    for (unsigned level_index = levels_.get_first_selective_level(); level_index < levels_.size();
         ++level_index)
        std::fill_n(&counts.stops[level_index][first % batches_per_word], end - first, 0);
    while (first < end) {
        const size_t range_end = std::min(end, first + stride_);
        unresolved_.clear();
        evaluate_bounds(first, range_end, recorder);
        std::ranges::sort(unresolved_, {}, &UnresolvedLanes::batch);

        for (const UnresolvedLanes& unresolved : unresolved_) {
            if (unresolved.batch > candidate_batch_) break;
            for_each_bit(unresolved.lanes, [&](unsigned bit) {
                const unsigned level =
                    resolve_lane(unresolved.batch, 64 * unresolved.lane_word + bit, unresolved.level);
                recorder.record_stops(unresolved.batch, unresolved.lane_word, level, uint64_t{1} << bit);
                counts.reached[level] |= make_batch_mask(unresolved.batch, unresolved.batch + 1);
            });
        }
        if (candidate_batch_ != SIZE_MAX) {
            stride_ = ceil_div(stride_, 2);
            return candidate_batch_;
        }
        stride_ = std::min(stride_ + 2, max_stride);
        first = range_end;
    }
    return end;
}

size_t HighDimensionalScan::find_next_candidate_batch(size_t from, size_t end) {
    cached_first_ = cached_end_ = from;
    for (size_t cache_index = 0; from < end; ++cache_index) {
        const size_t range_end = std::min(end, round_up(from + 1, batches_per_word));
        const bool use_cache = cache_index < max_cached_words;
        if (use_cache && cache_index == cached_counts_.size()) cached_counts_.emplace_back();
        const size_t found =
            scan_batches(from, range_end, use_cache ? cached_counts_[cache_index] : scratch_counts_);
        if (use_cache) cached_end_ = std::min(found + 1, range_end);
        if (found < range_end) return found;
        from = range_end;
    }
    return end;
}

const CandidateLanes& HighDimensionalScan::get_candidates(size_t batch) {
    if (candidate_batch_ != batch && scan_batches(batch, batch + 1, scratch_counts_) != batch)
        candidates_.clear(levels_.get_references().lanes);
    return candidates_;
}

void HighDimensionalScan::count_activity(size_t first, size_t end, LevelActivity& activity) {
    const bool is_cached = cached_first_ <= first && end <= cached_end_;
    for (size_t from = first; !is_cached && from < end;) from = scan_batches(from, end, scratch_counts_) + 1;
    const WordCounts& counts =
        is_cached ? cached_counts_[first / batches_per_word - cached_first_ / batches_per_word]
                  : scratch_counts_;

    uint64_t batches = 0;
    uint64_t lanes = 0;
    for (unsigned level_index = levels_.size(); level_index-- > 0;) {
        batches |= counts.reached[level_index] & make_batch_mask(first, end);
        if (batches != 0 && level_index >= levels_.get_first_selective_level()) {
            const uint32_t* stops = &counts.stops[level_index][first % batches_per_word];
            lanes += std::accumulate(stops, stops + (end - first), 0U);
        }
        activity.batches[level_index] |= batches;
        activity.lanes[level_index] += lanes;
    }
}

unsigned HighDimensionalScan::trace_batch(size_t batch, std::span<uint64_t> active_lane_masks) {
    const size_t words = levels_.get_references().get_lane_word_count();
    std::fill_n(active_lane_masks.begin(), (levels_.size() + 1) * words, 0);
    scan_batches(batch, batch + 1, scratch_counts_, active_lane_masks.data());
    unsigned depth = levels_.size();
    while ((scratch_counts_.reached[depth - 1] & make_batch_mask(batch, batch + 1)) == 0) --depth;
    for (size_t i = depth * words; i-- > 0;) active_lane_masks[i] |= active_lane_masks[i + words];
    return depth;
}

}  // namespace nearsim
