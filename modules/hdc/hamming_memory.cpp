#include "nearsim/modules/hdc/hamming_memory.h"

#include "nearsim/modules/gates.h"

namespace nearsim {

HammingMemory::HammingMemory(const sc_core::sc_module_name& name, const Config& config,
                             const Context& context)
    : Stage(name, context,
            {config.shape.dimensions, ceil_div(std::min(config.lanes, config.shape.dimensions), 64)}),
      shape_(config.shape),
      lanes_(std::min(config.lanes, shape_.dimensions)),
      vectors_(add_memory("classes", {shape_.classes, shape_.dimensions}, ceil_div(lanes_, 64))),
      counter_memory_(*this, "counters",
                      {shape_.trains ? 16 * vectors_.image.get_bit_count() : 0, ceil_div(16 * lanes_, 64)}),
      scores_(shape_.classes) {
    in.formats = {{StageLink::hypervector, shape_.get_vector_bytes()}};
    out.formats = {{StageLink::class_scores, sizeof(int32_t) * shape_.classes}};
}

BitRow HammingMemory::get_query(const Payload& input) const {
    return get_records<uint64_t>(input, shape_.get_vector_word_count(), shape_.get_vector_word_count());
}

Stage::SampleResult HammingMemory::process_sample(Command command, const Payload& input) {
    if (command.operation == StageLink::encode) return pass_through(input);
    check_label(command.argument, shape_.classes);
    require_valid_command(command.operation == StageLink::infer || shape_.trains,
                          unsupported_operation_message);
    const BitRow query = get_query(input);
    buffer_.record_writes(shape_.dimensions);
    if (command.operation == StageLink::infer) {
        count_matching_bits(classes_.get_vectors(), query, scores_);
        return {record_search(), std::as_bytes(std::span(scores_))};
    }
    if (command.operation == StageLink::accumulate) {
        classes_.bundle_sample(query, command.argument);
        return {record_class_updates(1)};
    }
    if (!classes_.retrain_on_sample(query, command.argument, shape_.retraining)) return {record_search()};
    updates += 1;
    return {record_search() + record_class_updates(2)};
}

uint64_t HammingMemory::record_search() {
    buffer_.record_reads(shape_.dimensions, shape_.classes);
    vectors_.record_reads(shape_.dimensions, shape_.classes);
    matches_ += shape_.classes * shape_.dimensions;
    count_updates_ += shape_.classes * slices_;
    return shape_.classes * slices_ + latency_;
}

uint64_t HammingMemory::record_class_updates(uint64_t count) {
    buffer_.record_reads(shape_.dimensions, count);
    counter_memory_.record_reads(16 * shape_.dimensions, count);
    counter_memory_.record_writes(16 * shape_.dimensions, count);
    vectors_.record_writes(shape_.dimensions, count);
    class_updates_ += count * shape_.dimensions;
    return count * slices_ + 2;
}

void HammingMemory::update_probes(Command command, const Payload& input, Tick begin) {
    if (command.operation != StageLink::infer && command.operation != StageLink::adapt) return;
    const BitRow query = get_query(input);
    Tick time = begin + clock().ticks(latency_);
    for (size_t label = 0; label < shape_.classes; ++label) {
        class_probe_.set(time + clock().period, label);
        uint64_t distance = 0;
        for (size_t bit = 0; bit < shape_.dimensions; ++bit) {
            distance += test_bit(query, bit) != classes_.get_vectors().get_bit(label, bit) ? 1 : 0;
            if ((bit + 1) % lanes_ == 0 || bit + 1 == shape_.dimensions)
                distance_probe_.set(time += clock().period, distance);
        }
    }
}

Tick HammingMemory::handle_control_command(Command command, Payload& payload, Tick begin) {
    if (command.operation != StageLink::reset_training)
        return Stage::handle_control_command(command, payload, begin);
    require_valid_command(shape_.trains, unsupported_operation_message);
    classes_ = BinaryClasses(shape_.classes, shape_.dimensions);
    counter_memory_.record_writes(16 * shape_.dimensions, shape_.classes);
    vectors_.record_writes(shape_.dimensions, shape_.classes);
    return Stage::handle_control_command(command, payload, work(begin, shape_.classes * slices_));
}

Bill HammingMemory::get_logic_inventory() const {
    const auto lanes = static_cast<double>(lanes_), bits = static_cast<double>(counter_.bits);
    Bill bill = counter_.inventory();
    // Per lane: an XOR, a half adder of the tree and a query bit. The tree also has pipeline registers.
    append_items(bill, {{"gate", (4 + half_adder_gates) * lanes},
                        {"register_bit", lanes + 7 * lanes / 64},
                        counter_memory_.get_item()});
    if (shape_.trains)
        append_items(bill, {{"adder", lanes, 16}, {"comparator", 2, bits}, {"register_bit", 3 * bits}});
    return bill;
}

}  // namespace nearsim
