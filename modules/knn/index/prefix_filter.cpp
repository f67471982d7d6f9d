#include "nearsim/modules/knn/index/prefix_filter.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto prefix_filter_type = register_block<PrefixFilter>(
    "prefix_filter", "knn", "Prunes batches by testing their common bit prefixes on the BDU array");

/// A prefix is stored as a point and a one-byte length.
uint64_t get_prefix_bytes(const KnnShape& shape) { return shape.get_point_bytes() + 1; }

}  // namespace

PrefixFilter::PrefixFilter(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : BatchPruner(name, context, config.shape,
                  ceil_div(config.shape.references, config.shape.lanes) * get_prefix_bytes(config.shape),
                  ceil_div(config.shape.lanes, 8)) {}

uint64_t PrefixFilter::load_boxes(BoundingBoxes boxes) {
    prefixes_ = {boxes.rows(), shape_.dimensions + size_t{1}};
    for (size_t box = 0; box < boxes.rows(); ++box) {
        prefixes_.row(box)[0] = boxes.count_shared_bits(box, shape_.bits);
        std::ranges::copy(boxes.get_min_corner(box), &prefixes_.row(box)[1]);
    }
    store.record_accesses(boxes.rows() * get_prefix_bytes(shape_), true);
    return boxes.rows() * shape_.dimensions;
}

void PrefixFilter::scan_batches(std::span<const uint32_t> /*queries*/) {
    for (size_t first = 0; first < prefixes_.rows(); first += shape_.lanes) {
        survivors_.resize(std::min<size_t>(shape_.lanes, prefixes_.rows() - first));
        const std::span group(prefixes_.row(first).data(), survivors_.size() * prefixes_.columns);
        const Tick start = now_;
        now_ = array.read(ArrayLink::survivors, survivors_, array.write(ArrayLink::prefixes, group, now_));
        // SRAM reads: the prefix lengths, and one plane per array cycle.
        store.record_accesses(survivors_.size(), false);
        store.record_accesses(ceil_div(survivors_.size(), 8), false, clock().cycles(now_ - start));
        for (size_t lane = 0; lane < survivors_.size(); ++lane) {
            if (survivors_[lane] == 0) continue;
            advance_selection_cycles(1);
            run_batch(first + lane);
        }
    }
}

Bill PrefixFilter::inventory() const {
    // Per lane: a length register, a length/level comparator, a survivor bit, and an array input multiplexer.
    const double lanes = shape_.lanes;
    return {store.macro, {"register_bit", 7 * lanes}, {"comparator", lanes, 6}, {"mux_bit", 2 * lanes}};
}

}  // namespace nearsim
