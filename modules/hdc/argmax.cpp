#include "nearsim/modules/hdc/argmax.h"

#include "nearsim/algorithms/hdc/decision.h"
#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto argmax_type = register_block<Argmax>("argmax", "hdc", "Selects the class with the highest score");

}  // namespace

void Argmax::Config::declare(Parameters& parameters) {
    parameters.number("lanes", lanes, {1, 1024}, "", "Scores compared per cycle");
    parameters.derived("classes", classes);
    parameters.derived("score_bits", score_bits);
}

Argmax::Argmax(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Stage(name, context,
            {config.classes * config.score_bits, ceil_div(uint64_t{config.lanes} * config.score_bits, 64)}),
      config_(config) {
    in.formats = {{StageLink::class_scores, sizeof(int32_t) * config.classes}};
    out.formats = {{StageLink::class_index, sizeof(uint32_t)}};
}

Stage::SampleResult Argmax::process_sample(Command command, const Payload& input) {
    if (command.operation != StageLink::infer) return pass_through(input);
    best_class_ = find_best_class(get_records<int32_t>(input, config_.classes, config_.classes));
    buffer_.record_writes(config_.classes * config_.score_bits);
    buffer_.record_reads(config_.classes * config_.score_bits);
    compares_ += config_.classes;
    return {cycles_, std::as_bytes(std::span(&best_class_, 1))};
}

void Argmax::update_probes(Command command, const Payload& input, Tick begin) {
    if (command.operation != StageLink::infer) return;
    const auto scores = get_records<int32_t>(input, config_.classes, config_.classes);
    for (uint64_t cycle = 1; cycle <= cycles_; ++cycle) {
        const size_t best = find_best_class(scores.first(std::min(scores.size(), cycle * config_.lanes)));
        class_probe_.set(begin + clock().ticks(cycle), best);
        score_probe_.set(begin + clock().ticks(cycle), static_cast<uint32_t>(scores[best]));
    }
}

Bill Argmax::get_logic_inventory() const {
    Bill bill{{"register_bit", 2 * entry_bits_}};
    append_items(bill, {{"comparator", 1, score_bits_}, {"mux_bit", entry_bits_}}, config_.lanes);
    return bill;
}

Bill Argmax::critical_path() const {
    Bill path{{"register_bit"}};
    append_items(path, {{"comparator", 1, score_bits_}, {"mux_bit"}}, 1 + ceil_log2(config_.lanes));
    return path;
}

}  // namespace nearsim
