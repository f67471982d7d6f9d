// Prefix filtering of batches on the BDU array. Each lane processes the common most significant bits of one
// batch's points, which gives a lower bound for all of them. The batch is pruned if the bound exceeds the
// k-th distance, and survives if the prefix ends first.
#include "nearsim/modules/knn/bdu_array.h"

namespace nearsim {

void BduArray::serve_extended_operation(Payload& payload) {
    const size_t prefix_words = config_.shape.dimensions + 1;
    switch (get_opcode(payload)) {
        case make_write_opcode(ArrayLink::prefixes):
            return test_prefixes(
                get_records<uint32_t>(payload, prefix_words, prefix_words * config_.shape.lanes));
        case make_read_opcode(ArrayLink::survivors):
            std::ranges::copy(survivors_,
                              get_records<uint8_t>(payload, survivors_.size(), survivors_.size()).begin());
            return;
        default:
            return DistanceArray::serve_extended_operation(payload);
    }
}

void BduArray::test_prefixes(std::span<const uint32_t> prefixes) {
    const size_t dimensions = config_.shape.dimensions;
    survivors_.assign(prefixes.size() / (dimensions + 1), 0);
    unsigned max_depth = 0;
    uint64_t lane_planes = 0;
    uint64_t levels_run = 0;
    for (size_t lane = 0; lane < survivors_.size(); ++lane) {
        const auto prefix = prefixes.subspan(lane * (dimensions + 1), dimensions + 1);
        const unsigned prefix_length = std::min(prefix[0], config_.shape.bits);
        for (const Column* column : columns_) {
            const unsigned stop_level = column->scan->find_rejection_level(prefix.subspan(1), prefix_length);
            const unsigned levels = std::min(stop_level, prefix_length);
            survivors_[lane] |= stop_level > prefix_length ? 1 : 0;
            max_depth = std::max(max_depth, levels);
            lane_planes += layout_.count_planes(levels);
            levels_run += levels;
        }
    }
    lane_bit_cycles += lane_planes;
    bit_steps += lane_planes;
    level_checks += levels_run;
    column_steps += layout_.count_planes(max_depth) * columns_.size();
    advance_cycles(layout_.count_planes(max_depth), computing, compute_cycles);
    advance_cycles(config_.stop_latency, stalled, pipeline_stall_cycles);
}

}  // namespace nearsim
