#include "nearsim/modules/knn/index/batch_pruner.h"

namespace nearsim {

BatchPruner::BatchPruner(const sc_core::sc_module_name& name, const Context& context, const KnnShape& shape,
                         uint64_t store_bytes, uint64_t bytes_per_cycle)
    : Block(name, context),
      control(*this, {"control", ArrayLink::protocol, "From the controller"},
              {.step =
                   [this](Payload& payload, Tick start) {
                       now_ = start;
                       serve_request(payload);
                       return now_;
                   },
               .needs_thread = true}),
      store(*this, "store_", store_bytes, ceil_div(bytes_per_cycle, 8)),
      shape_(shape) {}

void BatchPruner::serve_request(Payload& payload) {
    switch (get_opcode(payload)) {
        case make_write_opcode(ArrayLink::widths):
        case make_write_opcode(ArrayLink::caps):
            now_ = array.write(payload.get_address(), get_records<std::byte>(payload), now_);
            return;
        case make_write_opcode(ArrayLink::region):
            return open_region(get_records<ArrayLink::Region>(payload, 1, 1)[0]);
        case make_write_opcode(ArrayLink::scan): {
            const auto queries =
                get_records<uint32_t>(payload, shape_.dimensions, size_t{shape_.columns} * shape_.dimensions);
            now_ = array.write(ArrayLink::begin_scan, queries, now_);
            scan_batches(queries);
            now_ = array.write(ArrayLink::end_scan, strobe, now_);
            return;
        }
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

void BatchPruner::open_region(const ArrayLink::Region& region) {
    const Tick start = array.write(ArrayLink::region, std::span(&region, 1), now_);
    BoundingBoxes boxes(ceil_div(region.point_count, shape_.lanes), shape_.dimensions);
    std::vector<std::byte> packed(boxes.rows() * shape_.get_box_bytes());
    const Address address = region.boxes + region.first_index / shape_.lanes * shape_.get_box_bytes();
    const Tick arrival_time = clock().edge(memory.read(address, packed, start));
    boxes.unpack(packed, shape_.bits);
    now_ = work(arrival_time, load_boxes(std::move(boxes)));
    index_build_cycles += clock().cycles(now_ - start);
}

void BatchPruner::run_batch(uint64_t batch) {
    now_ = array.write(ArrayLink::batch, std::span(&batch, 1), now_);
    batches_run += 1;
}

void BatchPruner::advance_selection_cycles(uint64_t cycles) {
    selecting_.set(now_, 1);
    now_ = work(now_, cycles);
    selecting_.set(now_, 0);
    skip_cycles += cycles;
}

}  // namespace nearsim
