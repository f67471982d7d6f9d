#include "nearsim/modules/knn/index/index_builder.h"

#include "nearsim/algorithms/knn/boxes.h"
#include "nearsim/algorithms/knn/point_order.h"
#include "nearsim/algorithms/rows.h"
#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto index_builder_type = register_block<IndexBuilder>(
    "index_builder", "knn", "Sorts references and queries, and writes each batch's bounding box");

}  // namespace

void IndexBuilder::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.choice("order", shape.order, {"file", "morton", "kd"}, "Storage order of the references");
    parameters.choice("query_order", shape.query_order, {"file", "morton"},
                      "Processing order of the queries; results stay in the original order");
    parameters.number("width", width, {1, 64}, "",
                      "Records processed per cycle, each with its own histogram");
    parameters.number("buffer", buffer, {bucket_count * bucket_bytes, 1 << 24}, "B",
                      "Size of the SRAM for on-chip kd subtree partitioning and radix sort bucket buffering");
    parameters.export_value("order", shape.order);
    parameters.export_value("query_order", shape.query_order);
}

IndexBuilder::IndexBuilder(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      config_(config),
      control(*this, {"control", IndexLink::protocol, "From the controller"},
              {.step =
                   [this](Payload& payload, Tick start) {
                       now_ = start;
                       serve_request(payload);
                       index_build_cycles += clock().cycles(now_ - start);
                       return now_;
                   },
               .needs_thread = true}),
      zeros_(2 * burst_bytes),
      sink_(2 * burst_bytes) {}

void IndexBuilder::serve_request(Payload& payload) {
    const KnnShape& shape = config_.shape;
    switch (get_opcode(payload)) {
        case make_write_opcode(IndexLink::widths): {
            const auto widths = get_records<uint8_t>(payload, shape.dimensions, shape.dimensions);
            layout_ = PlaneLayout(shape.lanes, shape.bits, {widths.begin(), widths.end()});
            return;
        }
        case make_write_opcode(IndexLink::references):
        case make_write_opcode(IndexLink::queries):
            return build_index(get_records<IndexLink::Job>(payload, 1, 1)[0],
                               payload.get_address() == IndexLink::references);
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

void IndexBuilder::build_index(const IndexLink::Job& job, bool is_reference_job) {
    const KnnShape& shape = config_.shape;
    if (job.point_count == 0 || job.point_count > UINT32_MAX || layout_.get_bits() == 0)
        throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE);
    const Order sort_order = is_reference_job ? shape.order : shape.query_order;
    const uint64_t bytes = job.point_count * record_bytes_;
    Address source = job.workspace;
    Address destination = job.workspace + round_up(bytes, bucket_bytes);

    // The first pass assigns the point indices and computes the coordinate range.
    std::vector<std::byte> packed(job.point_count * shape.get_point_bytes());
    run_pass(job.point_count, {job.points, packed.size(), packed.data()},
             {{source, sort_order == Order::file ? 0 : bytes}});
    Matrix<uint32_t> points(job.point_count, shape.dimensions);
    unpack_coordinates(packed, shape.bits, points.values);

    if (sort_order == Order::file) {
        auto boxes =
            BoundingBoxes::from_points(points, make_indices(job.point_count), shape.lanes).pack(shape.bits);
        return run_pass(ceil_div(job.point_count, shape.lanes), {},
                        {{job.boxes, boxes.size(), boxes.data()}});
    }
    std::vector<uint32_t> order =
        sort_order == Order::kd ? compute_kd_order(points, shape.lanes) : compute_morton_order(points);
    sort_order == Order::kd ? split_kd_node(job.point_count, source, destination, false)
                            : sort_by_morton(job.point_count, source, destination);
    if (is_reference_job) return write_batches(job, {source, bytes}, points, order);
    run_pass(job.point_count, {source, bytes},
             {{job.indices, 4 * job.point_count, reinterpret_cast<std::byte*>(order.data())}});
}

void IndexBuilder::write_batches(const IndexLink::Job& job, const Stream& sorted,
                                 const Matrix<uint32_t>& points, std::vector<uint32_t>& order) {
    const Matrix<uint32_t> sorted_points = gather_rows(points, order);
    auto planes = layout_.encode(sorted_points);
    auto boxes =
        BoundingBoxes::from_points(sorted_points, order, config_.shape.lanes).pack(config_.shape.bits);
    run_pass(job.point_count, sorted,
             {{job.planes, planes.size(), planes.data()},
              {job.indices, 4 * job.point_count, reinterpret_cast<std::byte*>(order.data())},
              {job.boxes, boxes.size(), boxes.data()}});
}

/// Radix sort: one counting pass and one scatter pass per key byte.
void IndexBuilder::sort_by_morton(uint64_t record_count, Address& source, Address& destination) {
    const uint64_t bytes = record_count * record_bytes_;
    const uint64_t key_bits = std::min<uint64_t>(morton_key_bits, layout_.count_planes(layout_.get_bits()));
    for (uint64_t digit = 0; digit < ceil_div(key_bits, 8); ++digit) {
        count_digits(record_count, {source, bytes});
        for (const bool write : {false, true}) {
            histogram.record_accesses(4, write, record_count);
            buffer.record_accesses(record_bytes_, write, record_count);
        }
        run_pass(record_count, {source, bytes}, {{destination, bytes, nullptr, true}});
        std::swap(source, destination);
    }
}

/// Splits a kd-tree node recursively. One pass per coordinate byte finds the split value, and one more pass
/// partitions the records and computes both halves' extents. A subtree of at most half the buffer size is
/// read and written only once.
void IndexBuilder::split_kd_node(uint64_t record_count, Address source, Address destination, bool on_chip) {
    const uint64_t bytes = record_count * record_bytes_;
    if (record_count <= config_.shape.lanes) return;
    if (!on_chip && 2 * bytes <= config_.buffer) {
        run_pass(record_count, {source, bytes}, {});
        split_kd_node(record_count, source, destination, true);
        for (const bool write : {false, true}) buffer.record_accesses(record_bytes_, write, record_count);
        return run_pass(record_count, {}, {{source, bytes}});
    }
    const uint64_t digit_count = ceil_div(config_.shape.bits, 8);
    const uint64_t traffic_bytes = on_chip ? 0 : bytes;
    for (uint64_t digit = 0; digit < digit_count; ++digit)
        count_digits(record_count, {source, traffic_bytes});
    run_pass(record_count, {source, traffic_bytes}, {{destination, traffic_bytes}});
    if (on_chip) {
        buffer.record_accesses(record_bytes_, false, (digit_count + 1) * record_count);
        buffer.record_accesses(record_bytes_, true, record_count);
    }
    const uint64_t lower_count = compute_kd_split(record_count, config_.shape.lanes);
    split_kd_node(lower_count, destination, source, on_chip);
    split_kd_node(record_count - lower_count, destination + lower_count * record_bytes_,
                  source + lower_count * record_bytes_, on_chip);
}

void IndexBuilder::count_digits(uint64_t record_count, const Stream& input) {
    run_pass(record_count, input, {});
    // Each record increments a bucket; then every histogram is read and cleared.
    for (const bool write : {false, true})
        histogram.record_accesses(4, write, record_count + config_.width * bucket_count / 2);
    now_ = work(now_, histogram_cycles);
}

/// Per-record datapath: the record register, the digit selection and the running min/max comparators.
Bill IndexBuilder::make_datapath_bill(double instance_count) const {
    const double record_bits = 8.0 * static_cast<double>(record_bytes_);
    return {{"register_bit", instance_count * record_bits},
            {"mux_bit", instance_count * record_bits * std::log2(4.0 * config_.width)},
            {"comparator", instance_count * (2 * widths_.dimensions + 1), widths_.coordinate},
            {"adder", instance_count, 32}};
}

Bill IndexBuilder::inventory() const {
    Bill bill = make_datapath_bill(config_.width);
    const double point_bits = widths_.dimensions * widths_.coordinate;
    // One SRAM buffers the bursts, and another transposes a batch into bit planes.
    bill.insert(bill.end(), {buffer.macro,
                             {"sram", 1.0 * config_.width, histogram.macro.size},
                             {"sram", 1, 2.0 * bursts_in_flight * burst_bytes},
                             {"sram", 1, widths_.lanes * point_bits / 8},
                             {"adder", 8.0 * config_.width, 32},
                             {"register_bit", 4 * point_bits + 8 * 48}});
    return bill;
}

Bill IndexBuilder::critical_path() const {
    return {histogram.macro, {"adder", 1, 32}, {"mux_bit"}, {"register_bit"}};
}

}  // namespace nearsim
