// The operations of a VoteMemory that change its tables.
#include "nearsim/modules/hdc/vote_memory.h"

namespace nearsim {

Tick VoteMemory::handle_control_command(Command command, Payload& payload, Tick begin) {
    if (command.operation == StageLink::reset_training) begin = work(begin, reset_training());
    if (command.operation != StageLink::select) return Stage::handle_control_command(command, payload, begin);
    return work(begin, select_patterns(get_records<uint32_t>(payload, tables_.patterns, tables_.patterns)));
}

/// Each bank clears one word per cycle.
uint64_t VoteMemory::reset_training() {
    require_valid_command(shape_.counts || shape_.adapts, unsupported_operation_message);
    model_ = OnlineTables(tables_);
    model_dirty_ = true;
    masked_ = false;
    uint64_t bits = table_memory_.image.get_bit_count();
    table_memory_.record_writes(bits);
    if (shape_.adapts) weight_memory_.record_writes(bits *= 8);
    if (shape_.counts) {
        counts_.emplace(shape_.get_candidate_shape());
        bits = shape_.count_bits * shape_.get_candidate_shape().get_entry_count() * tables_.classes;
        count_memory_.record_writes(bits);
    }
    return ceil_div(bits, 64 * banks_);
}

void VoteMemory::throw_counts_unavailable() const {
    throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE, shape_.counts
                                                        ? "accumulate and select require a 'forget' job first"
                                                        : unsupported_operation_message);
}

uint64_t VoteMemory::accumulate_counts(const Payload& input, size_t label) {
    if (!counts_) throw_counts_unavailable();
    const TableShape candidate_shape = shape_.get_candidate_shape();
    counts_->add_sample(get_addresses(input, candidate_shape), label);
    buffer_.record_writes(candidate_shape.get_table_count() * candidate_shape.address_bits);
    buffer_.record_reads(candidate_shape.get_table_count() * candidate_shape.address_bits);
    count_memory_.record_reads(shape_.count_bits, candidate_shape.get_table_count());
    count_memory_.record_writes(shape_.count_bits, candidate_shape.get_table_count());
    increments_ += candidate_shape.get_table_count();
    return ceil_div(candidate_shape.patterns, lanes_) + latency;
}

/// Latency: a vote, one cycle per class to find the runner-up and, on an update, one pass over the tables for
/// each of the two classes.
uint64_t VoteMemory::adapt_weights(const Payload& input, size_t label) {
    require_valid_command(shape_.adapts, unsupported_operation_message);
    masked_ = false;
    model_dirty_ = true;
    const uint64_t cycles = count_votes() + tables_.classes;
    compares_ += tables_.classes;
    if (!model_.train_on_sample(get_addresses(input, tables_), label)) return cycles;

    const size_t changes = 2 * tables_.get_table_count();
    updates += 1;
    buffer_.record_reads(tables_.get_table_count() * tables_.address_bits, 2);
    weight_memory_.record_reads(8, changes);
    weight_memory_.record_writes(8, changes);
    table_memory_.record_writes(1, changes);
    weight_updates_ += changes;
    return cycles + 2 * steps_ + latency;
}

/// Latency: one cycle per count to score the patterns, K scans of the scores, and one cycle per selected
/// count.
uint64_t VoteMemory::select_patterns(std::span<uint32_t> selected_patterns) {
    if (!counts_) throw_counts_unavailable();
    std::ranges::copy(counts_->select_patterns(selected_patterns.size()), selected_patterns.begin());
    model_ = OnlineTables(
        counts_->make_tables(selected_patterns, {shape_.least_count, shape_.share_percent / 100.0}));
    model_dirty_ = true;
    masked_ = false;

    const uint64_t selected_cells = tables_.get_entry_count() * tables_.classes;
    const uint64_t cells = shape_.get_candidate_shape().get_entry_count() * tables_.classes + selected_cells;
    const uint64_t scans = tables_.patterns * shape_.features.get_pattern_count();
    count_memory_.record_reads(cells * shape_.count_bits + 32 * scans);
    scores_ += cells;
    compares_ += scans;
    table_memory_.record_writes(selected_cells);
    if (shape_.adapts) weight_memory_.record_writes(8 * selected_cells);
    return cells + scans;
}

Bill VoteMemory::get_training_logic() const {
    const auto banks = static_cast<double>(banks_);
    Bill bill{weight_memory_.get_item(), count_memory_.get_item()};
    if (shape_.adapts || shape_.counts) append_items(bill, {{"comparator", 1, 32}, {"register_bit", 64}});
    if (shape_.adapts) append_items(bill, {{"adder", 1, 8}, {"register_bit", 8}}, banks);
    if (!shape_.counts) return bill;
    append_items(bill, {{"adder", 1, count_bits_}, {"register_bit", count_bits_}}, banks);
    append_items(bill, {{"sram", 1, 2048},
                        {"sram", 1, 4.0 * static_cast<double>(shape_.features.get_pattern_count())},
                        {"multiplier", 1, 32},
                        {"adder", 2, 32}});
    return bill;
}

}  // namespace nearsim
