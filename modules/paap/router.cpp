#include "nearsim/modules/paap/router.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto router_type = register_block<Router>(
    "paap_router", "hdc", "Classifies a sample on the crossbar, or sends it to the INT8 path");

}  // namespace

void Router::Config::declare(Parameters& parameters) {
    parameters.derived("features", features);
    parameters.derived("classes", classes);
    parameters.derived("levels", levels);
    parameters.derived("rows_per_feature", code.rows_per_feature);
    parameters.derived("input_bits", code.input_bits);
}

Router::Router(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Stage(name, context, {8 * config.features, std::min<uint64_t>(8, ceil_div(config.features, 8))}),
      config_(config),
      inputs_(config.features * config.code.rows_per_feature),
      scores_(config.classes) {
    in.formats = {{StageLink::feature_values, config.features}};
    out.formats = {{StageLink::feature_values, config.features}, {StageLink::class_index, sizeof(uint32_t)}};
}

Stage::SampleResult Router::process_sample(Command command, const Payload& input) {
    require_valid_command(command.operation == StageLink::infer, unsupported_operation_message);
    const auto sample = get_records<uint8_t>(input, config_.features, config_.features);
    sample_.assign(sample.begin(), sample.end());
    buffer_.record_writes(8 * sample_.size());

    Tick now = get_sample_start_time();
    const MarginLink::Decision decision =
        run_hdc_predictor(sample_, now) ? run_crossbar(sample_, now) : MarginLink::Decision{};
    set_response_time(now);
    const uint64_t cycles = clock().cycles(now - get_sample_start_time()) + 1;
    path_probe_.set(get_sample_start_time() + clock().ticks(cycles), decision.accepted);
    if (decision.accepted != 0) {
        crossbar_samples += 1;
        results_ += 1;
        result_ = decision.best_class | from_crossbar;
        return {cycles, std::as_bytes(std::span(&result_, 1)), true};
    }
    fallback_samples += 1;
    buffer_.record_reads(8 * sample_.size());
    to_levels(sample_, config_.levels, sample_);
    return {cycles, std::as_bytes(std::span(sample_))};
}

bool Router::run_hdc_predictor(std::span<const uint8_t> sample, Tick& now) {
    if (!predictor.is_bound()) return true;
    buffer_.record_reads(8 * sample.size());
    PredictorLink::Decision decision{};
    now = predictor.write(PredictorLink::sample, sample, now);
    now = predictor.read(PredictorLink::decision, std::span(&decision, 1), now);
    return decision.accepted != 0;
}

MarginLink::Decision Router::run_crossbar(std::span<const uint8_t> sample, Tick& now) {
    buffer_.record_reads(8 * sample.size());
    config_.code.encode_inputs(sample, inputs_);
    if (ramp_lanes_ > 0) ramps_ += inputs_.size();
    MarginLink::Decision decision{};
    now = crossbar.write(CrossbarLink::inputs, inputs_, now);
    now = crossbar.read(CrossbarLink::outputs, scores_, now);
    now = margin.write(MarginLink::scores, scores_, now);
    now = margin.read(MarginLink::decision, std::span(&decision, 1), now);
    return decision;
}

Tick Router::handle_control_command(Command command, Payload& payload, Tick begin) {
    const std::tuple<const char*, Initiator*, Address> memories[] = {
        {"weights", &crossbar, CrossbarLink::weights},
        {"readout", &crossbar, CrossbarLink::readout},
        {"margin", &margin, MarginLink::threshold},
        {"predictor_ids", &predictor, PredictorLink::ids},
        {"predictor_levels", &predictor, PredictorLink::levels},
        {"predictor_classes", &predictor, PredictorLink::classes},
        {"predictor_threshold", &predictor, PredictorLink::threshold}};
    const bool is_transfer = command.operation == StageLink::load || command.operation == StageLink::store;
    for (const auto& [memory, link, address] : memories) {
        if (is_transfer && command.argument == get_model_memory_index(memory) && link->is_bound())
            return forward_transaction(*link, address, payload, begin);
    }
    return Stage::handle_control_command(command, payload, begin);
}

Bill Router::get_logic_inventory() const {
    Bill bill{{"register_bit", 32}};
    append_items(bill, ramp_, ramp_lanes_);
    return bill;
}

}  // namespace nearsim
