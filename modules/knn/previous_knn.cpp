#include "nearsim/modules/knn/previous_knn.h"

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto previous_knn_type = register_block<PreviousKnn>(
    "previous_knn", "knn", "Seeds the TopK with the previous query's neighbours; results stay exact");

}  // namespace

PreviousKnn::PreviousKnn(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      shape_(config.shape),
      control(*this, {"control", CacheLink::protocol, "From the controller"},
              {.step = [this](Payload& payload, Tick start) { return serve_request(payload, start); },
               .needs_thread = true}),
      cached_points_(shape_.columns),
      caps_(shape_.columns, infinite_distance) {}

Tick PreviousKnn::serve_request(Payload& payload, Tick start) {
    const size_t columns = shape_.columns;
    switch (get_opcode(payload)) {
        case make_write_opcode(CacheLink::restart):
            points_address_ = get_records<Address>(payload, 1, 1)[0];
            std::ranges::fill(cached_points_, CachedPoints{});
            return start;
        case make_write_opcode(CacheLink::store_neighbors):
            return store_neighbors(get_records<Neighbor>(payload, shape_.k, columns * shape_.k), start);
        case make_write_opcode(CacheLink::caps):
            std::ranges::copy(get_records<uint128>(payload, 1, columns), caps_.begin());
            return start;
        case make_write_opcode(CacheLink::seed):
            return seed_topk(get_records<uint32_t>(payload, shape_.dimensions, columns * shape_.dimensions),
                             start);
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick PreviousKnn::store_neighbors(std::span<const Neighbor> entries, Tick start) {
    const size_t k = shape_.k;
    const size_t point_bytes = shape_.get_point_bytes();
    misses_.clear();
    fetch_buffer_.resize(entries.size() * point_bytes);

    for (size_t column = 0; column < entries.size() / k; ++column) {
        const CachedPoints& old_points = cached_points_[column];
        const auto slots = entries.subspan(column * k, k);
        const std::span neighbors(slots.begin(), std::ranges::find(slots, Neighbor::make_sentinel()));
        next_points_.indices.resize(neighbors.size());
        next_points_.row_of_rank.resize(neighbors.size());
        if (next_points_.coordinates.rows() != k) next_points_.coordinates = {k, shape_.dimensions};
        std::ranges::transform(neighbors, next_points_.indices.begin(), &Neighbor::get_index);
        std::ranges::sort(next_points_.indices);
        for (size_t rank = 0; rank < neighbors.size(); ++rank) {
            const uint32_t index = neighbors[rank].get_index();
            const size_t row =
                std::ranges::lower_bound(next_points_.indices, index) - next_points_.indices.begin();
            next_points_.row_of_rank[rank] = row;
            const auto hit = std::ranges::lower_bound(old_points.indices, index);
            if (hit != old_points.indices.end() && *hit == index) {
                std::ranges::copy(old_points.coordinates.row(hit - old_points.indices.begin()),
                                  next_points_.coordinates.row(row).begin());
                continue;
            }
            misses_.push_back({memory.start(tlm::TLM_READ_COMMAND, points_address_ + index * point_bytes,
                                            &fetch_buffer_[misses_.size() * point_bytes], point_bytes, start),
                               next_points_.coordinates.row(row)});
        }
        std::swap(cached_points_[column], next_points_);
    }

    Tick now = start;
    for (size_t i = 0; i < misses_.size(); ++i) {
        now = clock().edge(memory.finish(misses_[i].read, now));
        unpack_coordinates({&fetch_buffer_[i * point_bytes], point_bytes}, shape_.bits,
                           misses_[i].coordinates);
    }
    fills += misses_.size();
    memory_stall_cycles += clock().cycles(now - start);
    return now;
}

Tick PreviousKnn::seed_topk(std::span<const uint32_t> queries, Tick start) {
    candidates_.clear();
    for (size_t column = 0; column < queries.size() / shape_.dimensions; ++column) {
        const CachedPoints& points = cached_points_[column];
        const auto query = queries.subspan(column * shape_.dimensions, shape_.dimensions);
        for (uint64_t rank = 0; const size_t row : points.row_of_rank) {
            const uint128 distance = squared_distance(query, points.coordinates.row(row));
            candidates_.push_back(
                {{distance, points.indices[row], distance <= caps_[column]}, column, rank++});
        }
    }
    if (candidates_.empty()) return start;

    start = start_seeding(queries, caps_, candidates_, start);
    distances += candidates_.size();
    cache_cycles += shape_.k;
    const Tick seed_end = work(start, shape_.k);
    seeding_.set(start, 1);
    seeding_.set(seed_end, 0);
    const Tick insert_end = std::max(seed_end, out.write(CandidateLink::candidates, candidates_, start));
    topk_stall_cycles += clock().cycles(insert_end - seed_end);
    return insert_end;
}

Bill PreviousKnn::make_datapath_bill(double instance_count) const {
    // An absolute difference takes a subtraction and a negation. The squares are summed in the multipliers'
    // adder tree.
    const double dimensions = instance_count * widths_.dimensions;
    return {{"adder", 2 * dimensions, widths_.coordinate + 1},
            {"multiplier", dimensions, widths_.coordinate},
            {"comparator", instance_count, widths_.distance}};
}

Bill PreviousKnn::inventory() const {
    Bill bill = make_datapath_bill(widths_.columns);
    const double query_bits = widths_.dimensions * widths_.coordinate;
    // Registers for the k points, the current candidate's differences, the query and its cap.
    bill.push_back({"register_bit",
                    widths_.columns * ((widths_.k + 1) * get_point_bits() + query_bits + widths_.distance)});
    bill.push_back({"mux_bit", widths_.columns * ((widths_.k - 1) * get_point_bits() + query_bits)});
    return bill;
}

Bill PreviousKnn::critical_path() const {
    // The differences are computed one pipeline stage before their squares.
    return find_slowest_path(
        *this,
        {{{"register_bit"}, {"mux_bit", 1 + std::log2(widths_.k)}, {"adder", 2, widths_.coordinate + 1}},
         {{"register_bit"},
          {"multiplier", 1, widths_.coordinate},
          {"gate", compute_carry_save_depth(2 * widths_.dimensions)},
          {"comparator", 1, widths_.distance}}});
}

}  // namespace nearsim
