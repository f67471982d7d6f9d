#include "nearsim/modules/paap/hdc_predictor.h"

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto hdc_predictor_type = register_block<HdcPredictor>(
    "hdc_predictor", "hdc",
    "Predicts from a sample whether the crossbar will agree with the INT8 classifier");

}  // namespace

// The blocks of an accelerator share parameters by name, so these names differ from the encoder's.
void HdcPredictor::Config::declare(Parameters& parameters) {
    parameters.derived("features", features);
    parameters.number("vector_bits", model.dimensions, {1, 1 << 14}, "", "Dimensions before pruning");
    parameters.number("vector_levels", model.levels, {2, 256}, "",
                      "Number of quantisation levels per feature");
    parameters.number("pruning", model.pruning, {0, 1}, "",
                      "Fraction of dimensions pruned; at least one is kept");
    parameters.number("vector_lanes", lanes.dimension_lanes, {1, 1 << 14}, "",
                      "Dimensions encoded in parallel");
    parameters.number("input_lanes", lanes.feature_lanes, {1, 4096}, "",
                      "Features bound per cycle in each dimension lane");
    parameters.rule(
        "vector_levels", [this] { return std::has_single_bit(model.levels); }, "must be a power of two");
    parameters.export_value("vector_bits", model.dimensions);
    parameters.export_value("vector_levels", model.levels);
    parameters.export_value("vector_lanes", lanes.dimension_lanes);
    parameters.export_value("input_lanes", lanes.feature_lanes);
}

HdcPredictor::HdcPredictor(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      in(*this, {"in", PredictorLink::protocol, "From the router"},
         {[this](Payload& payload, Tick start) { return handle_transaction(payload, start); }}),
      shape_{.features = config.features,
             .dimensions = config.model.get_pruned_dimension_count(),
             .levels = config.model.levels,
             .classes = 2,
             .retraining = {}},
      lanes_(config.lanes.clamp_to(shape_)) {}

Tick HdcPredictor::handle_transaction(Payload& payload, Tick start) {
    start = std::max(clock().edge(start), busy_until_);
    if (payload.get_address() == PredictorLink::ids) return transfer_image(ids_, payload, start);
    if (payload.get_address() == PredictorLink::levels) return transfer_image(levels_, payload, start);
    if (payload.get_address() == PredictorLink::classes) return transfer_image(classes_, payload, start);
    switch (get_opcode(payload)) {
        case make_write_opcode(PredictorLink::threshold):
            threshold_ = get_records<int32_t>(payload, 1, 1)[0];
            return busy_until_ = work(start, 1);
        case make_write_opcode(PredictorLink::sample):
            return busy_until_ = evaluate_sample(
                       get_records<uint8_t>(payload, shape_.features, shape_.features), start);
        case make_read_opcode(PredictorLink::decision):
            get_records<PredictorLink::Decision>(payload, 1, 1)[0] = decision_;
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick HdcPredictor::transfer_image(ModelMemory& memory, Payload& payload, Tick start) {
    scorer_.reset();
    return busy_until_ = work(start, memory.transfer_image(payload));
}

Tick HdcPredictor::evaluate_sample(std::span<const uint8_t> sample, Tick start) {
    if (!scorer_)
        scorer_.emplace(AgreementModel{ids_.image.to_bit_matrix(), levels_.image.to_bit_matrix(),
                                       classes_.image.to_bit_matrix()});
    const int32_t confidence = scorer_->compute_confidence(sample);
    decision_ = {confidence, confidence >= threshold_ ? 1U : 0U};

    buffer_.record_writes(sample_bits_);
    buffer_.record_reads(sample_bits_, slices_);
    for (ModelMemory* items : {&ids_, &levels_}) items->record_reads(shape_.dimensions, shape_.features);
    classes_.record_reads(shape_.dimensions, 2);
    binds_ += shape_.features * shape_.dimensions;
    count_updates_ += ceil_div(shape_.features, lanes_.feature_lanes) * shape_.dimensions;
    majorities_ += shape_.dimensions;
    matches_ += 2 * slices_;

    const Tick end = work(start, lanes_.get_step_count(shape_) + latency);
    if (end < get_observer().get_trace_start_time()) return end;
    for (size_t dimension = 0; dimension < shape_.dimensions; dimension += lanes_.dimension_lanes) {
        dimension_probe_.set(start + clock().period, dimension);
        for (size_t feature = 0; feature < shape_.features; feature += lanes_.feature_lanes)
            feature_probe_.set(start += clock().period, feature);
    }
    confidence_probe_.set(end, static_cast<uint32_t>(confidence));
    accepted_probe_.set(end, decision_.accepted);
    return end;
}

Bill HdcPredictor::inventory() const {
    const auto inputs = static_cast<double>(lanes_.feature_lanes);
    const auto lanes = static_cast<double>(lanes_.dimension_lanes);

    Bill lane = counter_.inventory();
    append_items(lane, {{"gate", 4 * inputs}, comparison_, {"register_bit"}});
    Bill bill{buffer_.get_item(), ids_.get_item(), levels_.get_item(), classes_.get_item()};
    // Registers: the threshold, the running confidence, the decision, and the pipeline's flags and levels.
    append_items(bill, {{"adder", 1, 32},
                        {"comparator", 1, 32},
                        {"register_bit", 3 * 32 + 17 + inputs * ceil_log2(shape_.levels)},
                        {"gate", 2 * (full_adder_gates + half_adder_gates) * (lanes - 1)}});
    append_items(bill, lane, lanes);
    return bill;
}

Bill HdcPredictor::critical_path() const {
    // A slice's matching bits are counted and added to the confidence in one cycle.
    const Bill matching{
        {"register_bit"}, {"gate", 2 + 4.0 * ceil_log2(lanes_.dimension_lanes)}, {"adder", 1, 32}};
    return find_slowest_path(*this, {matching, counter_.critical_path()});
}

}  // namespace nearsim
