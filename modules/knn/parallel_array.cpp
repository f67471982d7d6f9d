#include "nearsim/modules/knn/parallel_array.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto parallel_array_type = register_block<ParallelArray>(
    "parallel_array", "knn", "Bit-parallel distance lanes: one coordinate per cycle, no early termination");

}  // namespace

void ParallelArray::Config::declare(Parameters& parameters) {
    declare_array_shape(shape, parameters);
    feed.declare(parameters);
}

ParallelArray::ParallelArray(const sc_core::sc_module_name& name, const Config& config,
                             const Context& context)
    : DistanceArray(name, context,
                    {.shape = config.shape,
                     .fetch_unit = config.feed,
                     .granularity = BitPlaneFetchUnit::FetchGranularity::per_batch,
                     .has_early_termination = false}) {}

void ParallelArray::run_batches(size_t first, size_t end) {
    const KnnShape& shape = design_.shape;
    Tick buffer_free_time = now_;
    run_in_lockstep(first, end, [&](size_t segment_first, size_t segment_end, bool last_has_candidates) {
        for (size_t batch = segment_first; batch < segment_end; ++batch) {
            advance_until(fetch_unit.run_batch(batch, shape.bits, buffer_free_time, nullptr), stalled,
                          memory_stall_cycles);
            buffer_free_time = now_;
            if (get_observer().is_recording()) {
                batch_.set(now_, batch);
                for (Column* column : columns_) {
                    column->active_lanes.set(now_, references_.count_occupied_lanes(batch));
                    column->active_lanes.set(now_ + clock().ticks(shape.dimensions), 0);
                }
            }
            advance_cycles(shape.dimensions, computing, compute_cycles);
            const bool has_candidates = last_has_candidates && batch + 1 == segment_end;
            if (has_candidates || shape.drain == Drain::all) start_drain(batch, has_candidates);
        }
    });
    const uint64_t point_count = std::min(end * shape.lanes, references_.total_points) - first * shape.lanes;
    loads += point_count;
    steps += point_count * shape.dimensions * columns_.size();
    lane_bit_cycles += point_count * shape.dimensions * columns_.size();
    used_bytes += (end - first) * layout_.get_batch_bytes();
}

Bill ParallelArray::make_lane_bill(double instance_count) const {
    return {{"mux_bit", instance_count * widths_.coordinate * std::log2(2 * widths_.dimensions)},
            {"adder", instance_count, widths_.coordinate + 1},
            {"multiplier", instance_count, widths_.coordinate},
            {"adder", instance_count, widths_.distance},
            {"register_bit", instance_count * widths_.distance}};
}

Bill ParallelArray::inventory() const {
    const double total_lanes = widths_.lanes * widths_.columns;
    const double point_bits = widths_.dimensions * widths_.coordinate;
    Bill bill = make_lane_bill(total_lanes);
    bill.insert(bill.end(), {{"comparator", total_lanes, widths_.distance},
                             {"mux_bit", total_lanes * widths_.distance},
                             {"register_bit", (2 * widths_.lanes + widths_.columns) * point_bits +
                                                  widths_.columns * widths_.distance},
                             fetch_unit.get_buffer_item()});
    return bill;
}

Bill ParallelArray::critical_path() const {
    return {{"register_bit"},
            {"mux_bit"},
            {"adder", 1, widths_.coordinate + 1},
            {"multiplier", 1, widths_.coordinate},
            {"adder", 1, widths_.distance},
            {"comparator", 1, widths_.distance}};
}

}  // namespace nearsim
