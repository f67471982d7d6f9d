#include "nearsim/modules/knn/controller.h"

#include <fmt/format.h>

#include <numeric>

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto knn_controller_type = register_block<KnnController>(
    "knn_controller", "knn", "The registers, DMA and sequencer of a kNN engine");

/// Host memory limits: the array model stores all references, and the index builder all points that it sorts.
constexpr uint64_t max_reference_values = 1 << 30;
constexpr uint64_t max_sorted_values = 1 << 28;

}  // namespace

void KnnController::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.choice(
        "dataflow", dataflow, {"queries_outermost", "tiles_outermost"},
        "Dataflow when the references exceed the scratchpad: keep their most significant planes resident "
        "(queries_outermost), or run all queries on one tile at a time (tiles_outermost)");
    parameters.number("transfer_width", transfer_width, {1, 4096}, "B",
                      "Query or result bytes transferred per cycle");
    parameters.import_optional("local.size", scratchpad_bytes);
    parameters.export_value("dataflow", dataflow);
}

KnnController::KnnController(const sc_core::sc_module_name& name, const Config& config,
                             const Context& context)
    : DmaController(name, context, config.transfer_width), config_(config) {
    // A fill overlaps the scans and runs in the DMA's thread, so it needs non-blocking transport.
    fill.timing = Timing::at;

    set_id(1, 1);
    const KnnShape& shape = config.shape;
    add_parameter_register("k", shape.k, "Neighbours per query");
    add_parameter_register("dimensions", shape.dimensions, "Coordinates per point");
    add_parameter_register("bits", shape.bits, "Bits per coordinate");
    add_parameter_register("lanes", shape.lanes, "References per batch");
    add_parameter_register("most_references", shape.references,
                           "Reference count that the engine is sized for");
    add_parameter_register("dimension_wise", shape.encoding == Encoding::dimension_wise ? 1 : 0,
                           "1 if each dimension has its own number of planes");
    add_parameter_register("sorts_references", shape.order != Order::file ? 1 : 0,
                           "1 if the index builder writes the planes, 0 if software does");
    add_parameter_register("sorts_queries", shape.query_order != Order::file ? 1 : 0,
                           "1 if the index builder reorders the queries");
    add_counter_registers({"compute_cycles", "drain_cycles", "cache_cycles", "skip_cycles", "vote_cycles",
                           "transfer_cycles", "index_build_cycles", "memory_stall_cycles",
                           "fill_stall_cycles", "topk_stall_cycles", "lane_bit_cycles", "fetched_bytes"});
}

void KnnController::check_job() const {
    const KnnShape& shape = config_.shape;
    if (reference_count.value < shape.k || reference_count.value > uint64_t{1} << shape.get_index_bits()) {
        throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE,
                       fmt::format("reference_count={} is out of range [k={}, 2^{}]", reference_count.value,
                                   shape.k, shape.get_index_bits()));
    }
    require(reference_count.value * shape.dimensions <= max_reference_values,
            fmt::format("reference_count={} * dimensions={} exceeds 2^30", reference_count.value,
                        shape.dimensions));
    require(query_count.value <= UINT32_MAX,
            fmt::format("query_count={} must be less than 2^32", query_count.value));
    require(shape.query_order == Order::file || query_count.value * shape.dimensions <= max_sorted_values,
            fmt::format("query_count={} * dimensions={} exceeds the query sorting limit of 2^28",
                        query_count.value, shape.dimensions));
    require(predictions_address.value == 0 || vote.is_bound(),
            fmt::format("predictions_address={:#x} requires a vote unit", predictions_address.value));
}

Tick KnnController::run_job(Tick start) {
    check_job();
    now_ = start;
    tiles_ = plan_tiles(read_layout());
    if (index.is_bound()) build_index();
    const auto start_fill = [&](size_t tile) -> Initiator::PendingTransaction {
        if (tile == tiles_.size() || tiles_[tile].copy.row_bytes == 0) return {};
        return fill.start(tlm::TLM_WRITE_COMMAND, 0, &tiles_[tile].copy, sizeof(DmaCopy), now_);
    };

    // Double buffering: the next tile is copied into one half while the array scans the other.
    Initiator::PendingTransaction next_fill = start_fill(0);
    for (size_t tile = 0; tile < tiles_.size(); ++tile) {
        set_state(filling);
        const Tick fill_end = clock().edge(fill.finish(next_fill, now_));
        fill_stall_cycles += clock().cycles(fill_end - now_);
        now_ = array.write(ArrayLink::region, std::span(&tiles_[tile].region, 1), fill_end);
        next_fill = start_fill(tile + 1);
        run_tile(tile, tiles_.size());
    }
    set_state(idle);
    return now_;
}

PlaneLayout KnnController::read_layout() {
    const KnnShape& shape = config_.shape;
    std::vector<uint8_t> widths(shape.dimensions, shape.bits);
    if (shape.encoding == Encoding::dimension_wise) {
        transfer_data(tlm::TLM_READ_COMMAND, widths_address.value, std::as_writable_bytes(std::span(widths)));
        const auto widest = std::ranges::max_element(widths);
        require(*widest <= shape.bits,
                fmt::format("widths[{}]={} exceeds bits={}", widest - widths.begin(), *widest, shape.bits));
    }
    if (shape.order != Order::file) {
        if (index_ready.value == 0) built_index_ = {planes_address.value, widths};
        require(built_index_.planes != planes_address.value || built_index_.widths == widths,
                "index_ready is set, but the widths differ from those used to build the index");
    }
    now_ = array.write(ArrayLink::widths, widths, now_);
    if (index.is_bound()) now_ = index.write(IndexLink::widths, widths, now_);
    return {shape.lanes, shape.bits, widths};
}

void KnnController::build_index() {
    set_state(indexing);
    const std::array references{IndexLink::Job{points_address.value, reference_count.value,
                                               work_address.value, indices_address.value,
                                               planes_address.value, boxes_address.value}};
    if (index_ready.value == 0) now_ = index.write(IndexLink::references, references, now_);
    if (config_.shape.query_order == Order::file || query_count.value == 0) return;
    const std::array queries{IndexLink::Job{queries_address.value, query_count.value, work_address.value,
                                            query_order_address.value}};
    now_ = index.write(IndexLink::queries, queries, now_);
}

std::vector<KnnController::Tile> KnnController::plan_tiles(const PlaneLayout& layout) const {
    const uint64_t batch_count = layout.count_batches(reference_count.value);
    const uint64_t capacity = config_.scratchpad_bytes == 0 ? UINT64_MAX : config_.scratchpad_bytes;
    unsigned resident_levels = fill.is_bound() ? layout.get_bits() : 0;
    uint64_t tile_batches = batch_count;
    if (config_.dataflow == Dataflow::tiles_outermost &&
        batch_count * layout.count_bytes(resident_levels) > capacity) {
        tile_batches = capacity / 2 / layout.get_batch_bytes();
        require(tile_batches > 0,
                fmt::format("dataflow=tiles_outermost requires a scratchpad of at least 2 batches ({} B); "
                            "its size is {} B",
                            2 * layout.get_batch_bytes(), capacity));
    }
    while (tile_batches * layout.count_bytes(resident_levels) > capacity) --resident_levels;

    std::vector<Tile> tiles;
    for (uint64_t first_batch = 0; first_batch < batch_count; first_batch += tile_batches) {
        const Address planes = planes_address.value + first_batch * layout.get_batch_bytes();
        const Address local_address = tiles.size() % 2 * tile_batches * layout.get_batch_bytes();
        const uint64_t first_index = first_batch * layout.get_lane_count();
        const uint64_t point_count =
            std::min(tile_batches * layout.get_lane_count(), reference_count.value - first_index);
        DmaCopy copy{planes, local_address, layout.count_bytes(resident_levels),
                     layout.count_batches(point_count), layout.get_batch_bytes()};
        if (resident_levels == layout.get_bits()) copy.row_bytes *= std::exchange(copy.rows, 1);
        tiles.push_back({{planes, first_index, point_count, local_address, resident_levels,
                          indices_address.value, boxes_address.value},
                         copy});
    }
    return tiles;
}

void KnnController::run_tile(size_t tile, size_t tile_count) {
    if (cache.is_bound()) now_ = cache.write(CacheLink::restart, std::span(&points_address.value, 1), now_);
    if (mean.is_bound()) now_ = mean.write(MeanLink::restart, strobe, now_);
    const uint64_t total_queries = query_count.value;
    const auto get_progress = [&](uint64_t completed_count) {
        return static_cast<double>(tile * total_queries + completed_count) /
               static_cast<double>(std::max<uint64_t>(tile_count * total_queries, 1));
    };
    end_items(now_, get_progress(0));
    for (uint64_t first_query = 0; first_query < total_queries; first_query += config_.shape.columns) {
        const size_t group_size = std::min<uint64_t>(config_.shape.columns, total_queries - first_query);
        begin_items(first_query, group_size);
        run_group(first_query, group_size, tile > 0);
        if (tile + 1 == tile_count && vote.is_bound() && predictions_address.value != 0)
            predict_group(first_query, group_size);
        end_items(now_, get_progress(first_query + group_size));
    }
}

/// If `resume` is set, the TopK is initialised from the results of the previous tile.
void KnnController::run_group(uint64_t first_query, size_t group_size, bool resume) {
    const KnnShape& shape = config_.shape;
    packed_queries_.resize(group_size * shape.get_point_bytes());
    queries_.resize(group_size * shape.dimensions);
    entries_.resize(group_size * shape.k);
    kth_distances_.resize(group_size);

    const auto entry_bytes = std::as_writable_bytes(std::span(entries_));

    set_state(fetching);
    read_query_rows(first_query, group_size);
    query_.set(now_, query_rows_[0]);
    transfer_rows(tlm::TLM_READ_COMMAND, queries_address.value, packed_queries_);
    unpack_coordinates(packed_queries_, shape.bits, queries_);
    if (resume) transfer_rows(tlm::TLM_READ_COMMAND, results_address.value, entry_bytes);
    now_ = resume ? topk.write(TopKLink::entries, entries_, now_) : topk.write(TopKLink::clear, strobe, now_);
    if (mean.is_bound()) {
        now_ = array.write(ArrayLink::caps, kth_distances_, mean.read(MeanLink::caps, kth_distances_, now_));
        if (cache.is_bound()) now_ = cache.write(CacheLink::caps, kth_distances_, now_);
    }

    set_state(seeding);
    if (cache.is_bound()) now_ = cache.write(CacheLink::seed, queries_, now_);
    set_state(scanning);
    now_ = array.write(ArrayLink::scan, queries_, now_);

    // Synchronise with the kernel, so that a pending fill reaches the memory before the write-back reserves
    // it for a later time.
    if (tiles_.size() > 1) wait(get_delay_until(now_));
    set_state(writing_back);
    now_ = topk.read(TopKLink::entries, entries_, now_);
    transfer_rows(tlm::TLM_WRITE_COMMAND, results_address.value, entry_bytes);
    if (cache.is_bound()) now_ = cache.write(CacheLink::store_neighbors, entries_, now_);
    if (!mean.is_bound()) return;
    for (size_t column = 0; column < group_size; ++column)
        kth_distances_[column] = entries_[(column + 1) * shape.k - 1].get_distance();
    now_ = mean.write(MeanLink::record, kth_distances_, now_);
}

void KnnController::predict_group(uint64_t first_query, size_t group_size) {
    set_state(voting);
    predictions_.resize(group_size);
    if (first_query == 0) now_ = vote.write(VoteLink::values, std::span(&values_address.value, 1), now_);
    now_ = vote.read(VoteLink::predictions, predictions_, vote.write(VoteLink::predict, entries_, now_));
    transfer_rows(tlm::TLM_WRITE_COMMAND, predictions_address.value,
                  std::as_writable_bytes(std::span(predictions_)));
}

void KnnController::read_query_rows(uint64_t first_query, size_t group_size) {
    query_rows_.resize(group_size);
    if (config_.shape.query_order == Order::file)
        return std::iota(query_rows_.begin(), query_rows_.end(), first_query);
    transfer_data(tlm::TLM_READ_COMMAND, query_order_address.value + first_query * sizeof(uint32_t),
                  std::as_writable_bytes(std::span(query_rows_)));
}

void KnnController::transfer_rows(tlm::tlm_command command, Address table_address,
                                  std::span<std::byte> data) {
    const size_t row_bytes = data.size() / query_rows_.size();
    if (config_.shape.query_order == Order::file)
        return transfer_data(command, table_address + query_rows_[0] * row_bytes, data);
    for (size_t column = 0; column < query_rows_.size(); ++column)
        transfer_data(command, table_address + query_rows_[column] * row_bytes,
                      data.subspan(column * row_bytes, row_bytes));
}

}  // namespace nearsim
