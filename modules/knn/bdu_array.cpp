#include "nearsim/modules/knn/bdu_array.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto bdu_array_type =
    register_block<BduArray>("bdu_array", "knn", "Lockstep bit-serial distance units with early termination");

}  // namespace

void BduArray::Config::declare(Parameters& parameters) {
    declare_array_shape(shape, parameters);
    declare_bound(bound, parameters);
    parameters.number("stop_latency", stop_latency, {0, 1000}, "cycles",
                      "Latency from the termination of the last lane to the drain");
    parameters.flag("overlap_drain", overlap_drain,
                    "Compute the next batch during a drain, using the threshold from before the drain");
    feed.declare(parameters);
    feed.declare_prefetch(parameters);
}

BduArray::BduArray(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : DistanceArray(name, context,
                    {config.shape, config.feed, BitPlaneFetchUnit::FetchGranularity::per_plane, config.bound,
                     config.overlap_drain}),
      config_(config) {}

void BduArray::run_batches(size_t first, size_t end) {
    run_in_lockstep(first, end, [this](size_t segment_first, size_t segment_end, bool last_has_candidates) {
        run_segment(segment_first, segment_end, last_has_candidates);
    });
}

void BduArray::run_segment(size_t first, size_t end, bool last_has_candidates) {
    const bool drains_overlap =
        config_.overlap_drain && (config_.shape.drain == Drain::all || is_drain_pending());
    const bool in_closed_form = fetch_unit.is_uniform() && !drains_overlap && !force_traced_batches_ &&
                                get_observer().get_trace_start_time() == invalid_tick;
    while (first < end) {
        const size_t word = first / batches_per_word;
        const size_t chunk_end = std::min(end, (word + 1) * batches_per_word);
        const bool chunk_has_candidates = last_has_candidates && chunk_end == end;

        LevelActivity activity;
        for (const Column* column : columns_) column->scan->count_activity(first, chunk_end, activity);
        count_activity(activity);
        if (in_closed_form) {
            const uint64_t candidate_batch_lanes =
                chunk_has_candidates ? references_.count_occupied_lanes(end - 1) : 0;
            account_batches(activity,
                            references_.count_occupied_lanes(word, make_batch_mask(first, chunk_end)) -
                                candidate_batch_lanes);
            if (chunk_has_candidates) start_drain(end - 1, true);
        } else {
            step_batches(activity, first, chunk_end, chunk_has_candidates);
        }
        first = chunk_end;
    }
}

void BduArray::count_activity(const LevelActivity& activity) {
    uint64_t plane_count = 0;
    uint64_t lane_planes = 0;
    for (unsigned level = 0; activity.batches[level] != 0; ++level) {
        const uint64_t level_planes = layout_.count_planes(level + 1) - layout_.count_planes(level);
        plane_count += level_planes * std::popcount(activity.batches[level]);
        lane_planes += level_planes * activity.lanes[level];
        if (level_planes > 0) level_checks += activity.lanes[level];
    }
    compute_cycles += plane_count;
    used_bytes += plane_count * layout_.get_plane_bytes();
    column_steps += plane_count * columns_.size();
    lane_bit_cycles += lane_planes;
    bit_steps += lane_planes;
}

/// Advances time analytically by the batches in `activity`, including the drain of `lanes_without_candidates`
/// lanes.
void BduArray::account_batches(const LevelActivity& activity, uint64_t lanes_without_candidates) {
    Tick duration = 0;
    uint64_t plane_count = 0;
    for (unsigned depth = 1; activity.batches[depth - 1] != 0; ++depth) {
        const uint64_t batch_count = std::popcount(activity.batches[depth - 1] ^ activity.batches[depth]);
        duration += fetch_unit.account_batches(depth, batch_count);
        plane_count += batch_count * layout_.count_planes(depth);
    }
    now_ += clock().ticks(plane_count);
    advance_until(now_ + duration - clock().ticks(plane_count), stalled, memory_stall_cycles);
    const uint64_t total_batches = std::popcount(activity.batches[0]);
    advance_cycles(total_batches * config_.stop_latency, stalled, pipeline_stall_cycles);
    if (config_.shape.drain == Drain::filtered) return;
    lane_drains += lanes_without_candidates * columns_.size();
    advance_cycles(lanes_without_candidates, draining, drain_cycles);
}

void BduArray::step_batches(const LevelActivity& activity, size_t first, size_t end,
                            bool last_has_candidates) {
    std::array<uint8_t, batches_per_word> depths{};
    for (unsigned depth = 1; activity.batches[depth - 1] != 0; ++depth) {
        for_each_bit(activity.batches[depth - 1] ^ activity.batches[depth],
                     [&](unsigned batch) { depths[batch] = depth; });
    }
    const bool may_trace = force_traced_batches_ || get_observer().get_trace_start_time() != invalid_tick;
    BitPlaneFetchUnit::LevelStarts starts;
    const bool drains_every_batch = config_.shape.drain == Drain::all || config_.overlap_drain;
    Tick stall_time = 0;
    for (size_t batch = first; batch < end; ++batch) {
        const unsigned depth = depths[batch % batches_per_word];
        const Tick batch_end = may_trace ? run_batch_traced(batch, depth, starts)
                                         : fetch_unit.run_batch(batch, depth, now_, nullptr);
        stall_time += batch_end - now_ - clock().ticks(layout_.count_planes(depth));
        now_ = batch_end;
        advance_cycles(config_.stop_latency, stalled, pipeline_stall_cycles);
        const bool has_candidates = last_has_candidates && batch + 1 == end;
        if (has_candidates || drains_every_batch) start_drain(batch, has_candidates);
    }
    memory_stall_cycles += clock().cycles(stall_time);
}

Tick BduArray::run_batch_traced(size_t batch, unsigned depth, BitPlaneFetchUnit::LevelStarts& starts) {
    const Tick end = fetch_unit.run_batch(batch, depth, now_, &starts);
    batch_.set(now_, batch);
    if (end < get_observer().get_trace_start_time()) return end;

    state_.set(now_, stalled);
    for (unsigned level = 0; level < depth; ++level) {
        Tick time = starts[level];
        level_.set(time, level + 1);
        state_.set(time, computing);
        plane_read_.set(time, 1);
        for (uint64_t plane = layout_.count_planes(level); plane < layout_.count_planes(level + 1); ++plane) {
            plane_address_.set(time, fetch_unit.get_batch_address(batch) + plane * layout_.get_plane_bytes());
            time += clock().period;
        }
        state_.set(time, stalled);
        plane_read_.set(time, 0);
    }
    level_.set(end, 0);
    for (Column* column : columns_) {
        LevelActivity activity;
        column->scan->count_activity(batch, batch + 1, activity);
        for (unsigned level = 0; level < depth; ++level)
            column->active_lanes.set(starts[level], activity.lanes[level]);
        column->active_lanes.set(end, 0);
    }
    return end;
}

Bill BduArray::inventory() const {
    Bill bill = cost_.inventory;
    const KnnWidths widths(config_.shape);
    if (config_.overlap_drain)
        bill.push_back({"register_bit", widths.lanes * widths.columns * (widths.distance + 1)});
    bill.push_back({"register_bit", widths.columns * config_.stop_latency});
    bill.push_back(fetch_unit.get_buffer_item());
    return bill;
}

}  // namespace nearsim
