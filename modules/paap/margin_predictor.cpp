#include "nearsim/modules/paap/margin_predictor.h"

#include "nearsim/algorithms/paap/gate.h"
#include "nearsim/core/registry.h"
#include "nearsim/modules/hdc/components.h"

namespace nearsim {
namespace {

const auto margin_predictor_type = register_block<MarginPredictor>(
    "margin_predictor", "hdc",
    "Finds the highest crossbar score and accepts it if its margin reaches a threshold");

}  // namespace

void MarginPredictor::Config::declare(Parameters& parameters) { parameters.derived("classes", classes); }

MarginPredictor::MarginPredictor(const sc_core::sc_module_name& name, const Config& config,
                                 const Context& context)
    : Block(name, context),
      in(*this, {"in", MarginLink::protocol, "From the router"},
         {[this](Payload& payload, Tick start) { return handle_transaction(payload, start); }}),
      classes_(config.classes) {}

Tick MarginPredictor::handle_transaction(Payload& payload, Tick start) {
    start = std::max(clock().edge(start), busy_until_);
    switch (get_opcode(payload)) {
        case make_write_opcode(MarginLink::threshold):
            threshold_ = get_records<uint32_t>(payload, 1, 1)[0];
            return busy_until_ = work(start, 1);
        case make_write_opcode(MarginLink::scores):
            return busy_until_ = evaluate_scores(get_records<int32_t>(payload, classes_, classes_), start);
        case make_read_opcode(MarginLink::decision):
            get_records<MarginLink::Decision>(payload, 1, 1)[0] = decision_;
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick MarginPredictor::evaluate_scores(std::span<const int32_t> scores, Tick start) {
    const TopTwoMargin top_two = TopTwoMargin::from_scores(scores);
    decision_ = {top_two.best_class, top_two.margin, top_two.margin >= threshold_ ? 1U : 0U};
    ranks_ += classes_;
    decisions_ += 1;
    const Tick end = work(start, classes_ + 1);
    if (end < get_observer().get_trace_start_time()) return end;
    for (size_t score_count = 1; score_count <= classes_; ++score_count)
        winner_probe_.set(start + clock().ticks(score_count),
                          TopTwoMargin::from_scores(scores.first(score_count)).best_class);
    margin_probe_.set(end, decision_.margin);
    accepted_probe_.set(end, decision_.accepted);
    return end;
}

Bill MarginPredictor::inventory() const {
    Bill bill{{"register_bit", 32}};
    append_items(bill, top_two_logic_);
    append_items(bill, threshold_logic_);
    return bill;
}

}  // namespace nearsim
