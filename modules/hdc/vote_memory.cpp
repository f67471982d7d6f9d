#include "nearsim/modules/hdc/vote_memory.h"

#include "nearsim/algorithms/distrihd/packing.h"
#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto vote_memory_type = register_block<VoteMemory>(
    "vote_memory", "hdc", "DistriHD's distributed associative memory, with a vote counter for each class");

size_t get_mask_word_count(const DistriShape& shape) {
    return shape.sparse ? shape.tables.get_entry_count() / get_mask_width(shape.tables) : 0;
}

}  // namespace

void VoteMemory::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.derived("pattern_lanes", lanes);
}

VoteMemory::VoteMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Stage(name, context,
            {(config.shape.counts ? config.shape.get_candidate_shape() : config.shape.tables)
                     .get_table_count() *
                 config.shape.tables.address_bits,
             ceil_div(config.lanes * config.shape.tables.rows * config.shape.tables.address_bits, 64)}),
      shape_(config.shape),
      lanes_(config.lanes),
      table_memory_(add_memory(
          "tables",
          {shape_.table_words != 0 ? shape_.table_words : tables_.get_entry_count(), tables_.classes},
          banks_)),
      mask_(add_memory("mask", {get_mask_word_count(shape_), get_mask_width(tables_)}, banks_)),
      ranks_(
          add_memory("ranks", {get_mask_word_count(shape_), ceil_log2(tables_.get_entry_count())}, banks_)),
      weight_memory_(*this, "weights",
                     {shape_.adapts ? 8 * tables_.get_entry_count() * tables_.classes : 0, banks_}),
      count_memory_(*this, "counts",
                    {shape_.counts ? shape_.count_bits * shape_.get_candidate_shape().get_entry_count() *
                                         tables_.classes
                                   : 0,
                     banks_}),
      votes_(tables_.classes) {
    in.formats = {{StageLink::table_addresses, sizeof(uint32_t) * shape_.tables.get_table_count()}};
    out.formats = {{StageLink::class_scores, sizeof(int32_t) * shape_.tables.classes}};
    for (size_t label = 0; label < std::min<size_t>(tables_.classes, 32); ++label) {
        vote_probes_.emplace_back(*this, "votes.class" + std::to_string(label), counter_.bits,
                                  "Vote count of the class so far");
    }
}

std::span<const uint32_t> VoteMemory::get_addresses(const Payload& input, const TableShape& shape) const {
    const auto addresses = get_records<uint32_t>(input, shape.get_table_count(), shape.get_table_count());
    if (compute_bitwise_or(addresses) >> shape.address_bits != 0)
        throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return addresses;
}

Stage::SampleResult VoteMemory::process_sample(Command command, const Payload& input) {
    check_label(command.argument, tables_.classes);
    switch (command.operation) {
        case StageLink::accumulate:
            return {accumulate_counts(input, command.argument)};
        case StageLink::adapt:
            return {adapt_weights(input, command.argument)};
        case StageLink::infer:
            model_.get_tables().count_votes(get_addresses(input, tables_), votes_);
            return {count_votes(), std::as_bytes(std::span(votes_))};
        default:
            throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE, unsupported_operation_message);
    }
}

uint64_t VoteMemory::count_votes() {
    const size_t lookups = tables_.get_table_count();
    buffer_.record_writes(lookups * tables_.address_bits);
    buffer_.record_reads(lookups * tables_.address_bits);
    table_memory_.record_reads(tables_.classes, lookups);
    pattern_votes_ += tables_.patterns * tables_.classes;
    count_updates_ += steps_ * tables_.classes;
    if (!masked_) return steps_ + latency;
    mask_.record_reads(mask_.image.width, lookups);
    ranks_.record_reads(ranks_.image.width, lookups);
    rank_lookups_ += lookups;
    return steps_ + latency + 1;
}

void VoteMemory::update_probes(Command command, const Payload& input, Tick begin) {
    if (command.operation == StageLink::accumulate) return;
    const auto addresses = get_addresses(input, tables_);
    const Tick first_count_time = begin + clock().ticks(latency + (masked_ ? 2 : 1));
    for (size_t label = 0; label < vote_probes_.size(); ++label) {
        uint64_t votes = 0;
        for (size_t pattern = 0, table = 0; pattern < tables_.patterns; ++pattern) {
            bool all_rows_set = true;
            for (size_t row = 0; row < tables_.rows; ++row, ++table)
                all_rows_set &=
                    model_.get_tables().get_bit(tables_.get_entry_index(table, addresses[table]), label);
            votes += all_rows_set ? 1 : 0;
            if ((pattern + 1) % lanes_ == 0 || pattern + 1 == tables_.patterns)
                vote_probes_[label].set(first_count_time + clock().ticks(pattern / lanes_), votes);
        }
    }
}

void VoteMemory::before_transfer() {
    if (std::exchange(model_dirty_, false))
        table_memory_.image = std::move(pack_tables(model_.get_tables(), false)["tables"]);
}

void VoteMemory::after_load(const ModelMemory& memory) {
    masked_ |= &memory == &mask_;
    MemoryImages images{{"tables", table_memory_.image}};
    if (masked_) images.insert({{"mask", mask_.image}, {"ranks", ranks_.image}});
    model_ = OnlineTables(unpack_tables(tables_, images));
}

Bill VoteMemory::get_logic_inventory() const {
    const auto classes = static_cast<double>(tables_.classes), banks = static_cast<double>(banks_);
    Bill bill = get_training_logic();
    append_items(bill, counter_.inventory(), classes);
    // Per class: AND gates over the banks' bits, and gates that clear the counter for each sample.
    append_items(bill, {{"gate", 2 * (banks + counter_.bits)}, {"register_bit", static_cast<double>(lanes_)}},
                 classes);
    bill.push_back({"register_bit", 6.0 + ceil_log2(steps_)});
    if (shape_.sparse) append_items(bill, get_ranking_logic(), banks);
    return bill;
}

Bill VoteMemory::get_ranking_logic() const {
    const double mask = mask_.image.width;
    return {{"gate", (full_adder_gates + 2) * mask},
            {"mux_bit", mask},
            get_rank_adder(),
            {"register_bit", 1 + std::log2(mask)}};
}

Item VoteMemory::get_rank_adder() const {
    return {"adder", 1, static_cast<double>(ceil_log2(steps_) + tables_.address_bits)};
}

Bill VoteMemory::critical_path() const {
    if (!shape_.sparse) return counter_.critical_path();
    const Bill ranking{
        {"register_bit"}, {"mux_bit", 2}, {"gate", 4.0 * ceil_log2(mask_.image.width)}, get_rank_adder()};
    return find_slowest_path(*this, {counter_.critical_path(), ranking});
}

}  // namespace nearsim
