#include "nearsim/modules/knn/distance_array.h"

namespace nearsim {
namespace {

Bill make_lane_drain_bill(const KnnWidths& widths) {
    return {{"mux_bit", widths.entry * std::log2(2 * widths.lanes)}, {"comparator", 1, widths.distance}};
}

}  // namespace

DistanceArray::Column::Column(Block& block, size_t column_index, const KnnShape& shape)
    : threshold(block, "column" + std::to_string(column_index) + ".threshold", shape.get_distance_bits() + 13,
                "Early termination threshold; all ones means infinity"),
      active_lanes(block, "column" + std::to_string(column_index) + ".active_lanes", 17,
                   "Number of lanes that have not terminated") {}

DistanceArray::DistanceArray(const sc_core::sc_module_name& name, const Context& context,
                             const Design& design)
    : Block(name, context),
      control(*this, {"control", ArrayLink::protocol, "From the controller or a batch pruner"},
              {.step =
                   [this](Payload& payload, Tick start) {
                       const uint64_t busy_cycles_before = compute_cycles.count + drain_cycles.count;
                       now_ = start;
                       serve_request(payload);
                       state_.set(now_, idle);
                       busy += clock().ticks(compute_cycles.count + drain_cycles.count - busy_cycles_before);
                       return now_;
                   },
               .needs_thread = true}),
      fetch_unit(*this, design.fetch_unit, design.granularity),
      lane_drains(*this, "lane_drain", "Drain one lane's distance from the array",
                  make_lane_drain_bill(KnnWidths(design.shape))),
      design_(design) {
    while (all_columns_.size() < design.shape.columns)
        all_columns_.emplace_back(*this, all_columns_.size(), design.shape);
}

void DistanceArray::serve_request(Payload& payload) {
    const KnnShape& shape = design_.shape;
    switch (get_opcode(payload)) {
        case make_write_opcode(ArrayLink::widths): {
            const auto widths = get_records<uint8_t>(payload, shape.dimensions, shape.dimensions);
            layout_ = PlaneLayout(shape.lanes, shape.bits, {widths.begin(), widths.end()});
            return;
        }
        case make_write_opcode(ArrayLink::region):
            return open_region(get_records<ArrayLink::Region>(payload, 1, 1)[0]);
        case make_write_opcode(ArrayLink::caps):
            for (size_t column = 0; const uint128 cap : get_records<uint128>(payload, 1, shape.columns)) {
                all_columns_[column++].cap = design_.has_early_termination ? cap : infinite_distance;
            }
            return;
        case make_write_opcode(ArrayLink::scan):
            begin_scan(payload);
            run_range(0, references_.batch_count);
            return end_scan();
        case make_write_opcode(ArrayLink::begin_scan):
            return begin_scan(payload);
        case make_write_opcode(ArrayLink::batch): {
            const uint64_t batch = get_records<uint64_t>(payload, 1, 1)[0];
            if (columns_.empty() || batch >= references_.batch_count)
                throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE);
            return run_range(batch, batch + 1);
        }
        case make_write_opcode(ArrayLink::end_scan):
            return end_scan();
        default:
            return serve_extended_operation(payload);
    }
}

void DistanceArray::serve_extended_operation(Payload& /*payload*/) {
    throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

void DistanceArray::open_region(const ArrayLink::Region& region) {
    if (layout_.get_bits() == 0) throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE);
    Tick open_end = now_;
    columns_.clear();
    for (Column& column : all_columns_) column.scan.reset();
    references_ = {};
    references_ = fetch_unit.open_region(layout_, region, open_end);
    advance_until(open_end, stalled, memory_stall_cycles);
    region_ = region;
    auto scans = Scan::make_scans(references_, design_.bound, all_columns_.size());
    for (size_t c = 0; c < scans.size(); ++c) all_columns_[c].scan = std::move(scans[c]);
}

void DistanceArray::begin_scan(const Payload& queries) {
    if (references_.batch_count == 0) throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE);
    const size_t dimensions = design_.shape.dimensions;
    const auto coordinates = get_records<uint32_t>(queries, dimensions, all_columns_.size() * dimensions);
    columns_.resize(coordinates.size() / dimensions);
    kth_distances_.resize(columns_.size());
    pending_drain_.reset();
    indices_batch_ = SIZE_MAX;
    advance_until(out.read(CandidateLink::kth_distance, kth_distances_, now_), stalled, topk_stall_cycles);
    for (size_t c = 0; c < columns_.size(); ++c) {
        columns_[c] = &all_columns_[c];
        columns_[c]->scan->set_query(coordinates.subspan(c * dimensions, dimensions));
        set_limits(*columns_[c], kth_distances_[c]);
    }
    load_queries(coordinates);
}

void DistanceArray::run_range(size_t first, size_t end) {
    range_end_ = end;
    for (Column* column : columns_)
        column->next_candidate_batch = column->scan->find_next_candidate_batch(first, end);
    run_batches(first, end);
}

void DistanceArray::end_scan() {
    advance_until(fetch_unit.flush_requests(now_), stalled, memory_stall_cycles);
    batch_.set(now_, 0);
}

void DistanceArray::set_limits(Column& column, uint128 kth_distance) {
    column.kth_distance = kth_distance;
    column.scan->set_limits(std::min(column.cap, kth_distance), kth_distance);
    column.threshold.set(now_, std::min(column.cap, kth_distance));
}

void DistanceArray::read_limits(size_t batch) {
    advance_until(out.read(CandidateLink::kth_distance, kth_distances_, now_), stalled, topk_stall_cycles);
    for (size_t c = 0; c < columns_.size(); ++c) {
        Column& column = *columns_[c];
        const bool changed = column.kth_distance != kth_distances_[c];
        if (changed) set_limits(column, kth_distances_[c]);
        if (changed || column.next_candidate_batch < batch)
            column.next_candidate_batch = column.scan->find_next_candidate_batch(batch, range_end_);
    }
}

/// The file row indices of reordered references are stored separately from the planes, and are read only for
/// batches with candidates.
void DistanceArray::read_indices(size_t batch) {
    if (design_.shape.order == Order::file || std::exchange(indices_batch_, batch) == batch) return;
    indices_.resize(references_.count_occupied_lanes(batch));
    const Address address =
        region_.indices + (region_.first_index + batch * references_.lanes) * sizeof(uint32_t);
    advance_until(fetch_unit.memory.read(address, indices_, now_), stalled, memory_stall_cycles);
}

void DistanceArray::start_drain(size_t batch, bool has_candidates) {
    const bool drains_all_lanes = design_.shape.drain == Drain::all;
    uint64_t cycles = drains_all_lanes ? references_.count_occupied_lanes(batch) : 0;
    lane_drains += cycles * columns_.size();

    // Collect the candidates before finishing an overlapped drain: this batch ran with the previous limits.
    next_candidates_.clear();
    for (size_t c = 0; has_candidates && c < columns_.size(); ++c) {
        if (columns_[c]->next_candidate_batch != batch) continue;
        uint64_t candidate_count = 0;
        collect_candidates(*columns_[c], [&](size_t lane, Neighbor entry) {
            next_candidates_.emplace_back() = {entry, c, drains_all_lanes ? lane : candidate_count};
            ++candidate_count;
        });
        if (!drains_all_lanes) lane_drains += candidate_count;
        cycles = std::max(cycles, candidate_count);
    }
    if (design_.overlap_drain) finish_drain(batch + 1);

    drain_lanes(next_candidates_, cycles);
    drain_end_ = now_ + clock().ticks(cycles);
    if (has_candidates) {
        std::swap(candidates_, next_candidates_);
        pending_drain_ = out.start(tlm::TLM_WRITE_COMMAND, CandidateLink::candidates, candidates_.data(),
                                   std::span(candidates_).size_bytes(), now_);
    }
    if (!design_.overlap_drain) return finish_drain(batch + 1);
    for (Column* column : columns_) {
        if (column->next_candidate_batch == batch)
            column->next_candidate_batch = column->scan->find_next_candidate_batch(batch + 1, range_end_);
    }
}

void DistanceArray::finish_drain(size_t next_batch) {
    advance_until(drain_end_, draining, drain_cycles);
    if (!pending_drain_) return;
    const Initiator::PendingTransaction pending_write = *pending_drain_;
    pending_drain_.reset();
    advance_until(out.finish(pending_write, now_), stalled, topk_stall_cycles);
    read_limits(next_batch);
}

}  // namespace nearsim
