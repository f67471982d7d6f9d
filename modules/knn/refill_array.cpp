#include "nearsim/modules/knn/refill_array.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto refill_array_type = register_block<RefillArray>(
    "refill_array", "knn", "Bit-serial distance units that each load a new reference on termination");

}  // namespace

void RefillArray::Config::declare(Parameters& parameters) {
    declare_array_shape(shape, parameters);
    declare_bound(bound, parameters);
    parameters.number("refills", refills, {1, 65536}, "", "Maximum number of lanes refilled per cycle");
    feed.declare(parameters);
    parameters.rule(
        "columns", [this] { return shape.columns == 1; },
        "must be 1: refill_array cannot share a reference between columns");
    parameters.rule(
        "encoding", [this] { return shape.encoding == Encoding::uniform; },
        "must be uniform: refill_array requires the same plane count in every level");
}

RefillArray::RefillArray(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : DistanceArray(
          name, context,
          {config.shape, config.feed, BitPlaneFetchUnit::FetchGranularity::per_batch, config.bound}),
      config_(config) {
    buffer_.active_lane_masks.resize((max_bits + 1) * ceil_div(config.shape.lanes, 64));
    if (config.shape.drain == Drain::all) add_warning("refill_array ignores drain=all");
}

void RefillArray::run_batches(size_t first, size_t end) {
    terminating_lanes_ = {};
    pending_candidates_.clear();
    active_lane_count_ = 0;
    load_batch(first, fetch_unit.run_batch(first, config_.shape.bits, now_, nullptr));
    used_bytes += (end - first) * layout_.get_batch_bytes();
    while (buffer_.batch < end || active_lane_count_ > 0 || !pending_candidates_.empty()) {
        if (active_lane_count_ == 0 && pending_candidates_.empty())
            advance_until(buffer_.arrival, stalled, memory_stall_cycles);
        dispatch_points(end);
        run_step();
    }
    if (std::exchange(limits_are_stale_, false)) read_limits(end);
    columns_[0]->active_lanes.set(now_, 0);
}

void RefillArray::load_batch(size_t batch, Tick arrival) {
    buffer_.batch = batch;
    buffer_.next_lane = 0;
    buffer_.depth = 0;
    buffer_.arrival = arrival;
}

void RefillArray::begin_batch() {
    const size_t batch = buffer_.batch;
    Column& column = *columns_[0];
    if (std::exchange(limits_are_stale_, false) || column.next_candidate_batch < batch) read_limits(batch);
    batch_.set(now_, batch);
    buffer_.depth = column.scan->trace_batch(batch, buffer_.active_lane_masks);
    buffer_.candidates.clear();
    if (column.next_candidate_batch != batch) return;
    collect_candidates(column,
                       [&](size_t lane, Neighbor entry) { buffer_.candidates.emplace_back(lane, entry); });
}

void RefillArray::dispatch_points(size_t end) {
    const uint64_t free_lanes = config_.shape.lanes - active_lane_count_ - pending_candidates_.size();
    uint64_t max_refills = std::min(free_lanes, uint64_t{config_.refills} * config_.shape.dimensions);
    while (max_refills > 0 && buffer_.batch < end && buffer_.arrival <= now_) {
        if (buffer_.depth == 0) {
            begin_batch();
            // The other buffer is now free, so start fetching the next batch.
            if (buffer_.batch + 1 < end)
                next_arrival_ = fetch_unit.run_batch(buffer_.batch + 1, config_.shape.bits, now_, nullptr);
        }
        const size_t remaining_points = references_.count_occupied_lanes(buffer_.batch) - buffer_.next_lane;
        const size_t point_count = std::min({max_refills, remaining_points, 64 - buffer_.next_lane % 64});
        start_lanes(point_count);
        max_refills -= point_count;
        if (point_count == remaining_points) load_batch(buffer_.batch + 1, next_arrival_);
    }
}

/// Starts lanes on the next `point_count` points of the buffer, which must lie in one 64-bit mask word.
void RefillArray::start_lanes(size_t point_count) {
    const size_t word_count = ceil_div(config_.shape.lanes, 64);
    const uint64_t* active_lane_masks = &buffer_.active_lane_masks[buffer_.next_lane / 64];
    const uint64_t started_mask = make_low_mask(point_count) << buffer_.next_lane % 64;
    for (unsigned level = 0; level < buffer_.depth; ++level) {
        get_terminating_lanes(level).lane_count +=
            std::popcount(started_mask & (active_lane_masks[level * word_count] ^
                                          active_lane_masks[(level + 1) * word_count]));
    }
    buffer_.next_lane += point_count;
    for (; !buffer_.candidates.empty() && buffer_.candidates.front().first < buffer_.next_lane;
         buffer_.candidates.pop_front()) {
        const auto& [lane, entry] = buffer_.candidates.front();
        unsigned last_level = 0;
        while ((active_lane_masks[(last_level + 1) * word_count] >> lane % 64 & 1) != 0) ++last_level;
        get_terminating_lanes(last_level).candidates.push_back(entry);
    }
    active_lane_count_ += point_count;
    refills += point_count;
}

/// Runs one level on every active lane, while the TopK accepts pending candidates.
void RefillArray::run_step() {
    const uint64_t cycles = config_.shape.dimensions;
    columns_[0]->active_lanes.set(now_, active_lane_count_);
    Tick insert_end = 0;
    if (!pending_candidates_.empty()) {
        blocked_lane_cycles += pending_candidates_.size() * cycles;
        for (accepted_candidates_.clear();
             !pending_candidates_.empty() && accepted_candidates_.size() < cycles;
             pending_candidates_.pop_front()) {
            accepted_candidates_.push_back({pending_candidates_.front(), 0, accepted_candidates_.size()});
        }
        lane_drains += accepted_candidates_.size();
        insert_end = out.write(CandidateLink::candidates, accepted_candidates_, now_);
        limits_are_stale_ = true;
    }
    active_lane_count_ > 0 ? advance_cycles(cycles, computing, compute_cycles)
                           : advance_cycles(cycles, draining, drain_cycles);
    advance_until(insert_end, stalled, topk_stall_cycles);
    lane_bit_cycles += active_lane_count_ * cycles;
    bit_steps += active_lane_count_ * cycles;
    level_checks += active_lane_count_;

    TerminatingLanes& terminated = get_terminating_lanes(0);
    active_lane_count_ -= std::exchange(terminated.lane_count, 0);
    for (const Neighbor& entry : terminated.candidates) pending_candidates_.push_back(entry);
    terminated.candidates.clear();
    ++step_index_;
}

Bill RefillArray::inventory() const {
    Bill bill = cost_.inventory;
    // Two batch buffers, each lane's point, index and threshold registers, and the buffer-to-lane crossbar.
    const double ports = std::min<double>(config_.refills, widths_.lanes);
    bill.insert(bill.end(), {{"register_bit", widths_.lanes * (3 * point_bits_ + widths_.entry)},
                             {"mux_bit", widths_.lanes * point_bits_ * (ports + 2)},
                             fetch_unit.get_buffer_item()});
    return bill;
}

}  // namespace nearsim
