// PaapWorkload: verification and metrics.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/algorithms/crossbar/images.h"
#include "nearsim/core/error.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/testbench/paap/reference_paap.h"
#include "nearsim/testbench/paap/workload.h"
#include "nearsim/testbench/system/engine.h"

namespace nearsim {
namespace {

const char* get_path_name(bool on_crossbar) { return on_crossbar ? "crossbar" : "int8"; }

}  // namespace

ProgrammedArray PaapWorkload::make_programmed_array() const {
    return {chip_.design, chip_.device, unpack_weights(chip_.design, deployed_.at("weights")), chip_.seed};
}

std::vector<uint32_t> PaapWorkload::compute_expected_for_rows(std::span<const size_t> rows) const {
    const reference::Paap model(deployed_, make_programmed_array(), shape_.features);
    std::vector<uint32_t> expected;
    uint64_t product_count = 0;
    for (size_t previous_row = 0; const size_t row : rows) {
        // Every sample causes one crossbar product, unless the HDC predictor rejects it.
        for (; previous_row < row; ++previous_row)
            product_count += !predictor_ || on_crossbar_[previous_row] ? 1 : 0;
        const reference::Paap::Prediction prediction = model.classify(test_.row(row), product_count);
        if (prediction.on_crossbar != on_crossbar_[row]) {
            throw CheckError(fmt::format(
                "test sample {}: the accelerator took the {} path, and the reference model the {} path", row,
                get_path_name(on_crossbar_[row]), get_path_name(prediction.on_crossbar)));
        }
        expected.push_back(prediction.label);
    }
    return expected;
}

double PaapWorkload::estimate_reference_inference_cost() const {
    const CrossbarDesign& design = chip_.design;
    const size_t crossbar =
        design.get_read_count() * design.get_pair_count() * (design.rows + 50 * design.get_row_tile_count());
    const size_t predictor = predictor_ ? shape_.features * predictor_->get_pruned_dimension_count() : 0;
    const auto fallbacks = static_cast<double>(std::ranges::count(on_crossbar_, false));
    return static_cast<double>(crossbar + predictor) / 2 +
           IdLevelWorkload::estimate_reference_inference_cost() * fallbacks /
               static_cast<double>(test_.rows());
}

std::vector<Predictions::Column> PaapWorkload::get_extra_columns() const {
    std::vector<Predictions::Column> columns{{"path", {}}, {"latency_ns", {}}, {"energy_pj", {}}};
    for (const bool on_crossbar : on_crossbar_) {
        const PathCost& cost = path_costs_[on_crossbar ? 1 : 0];
        columns[0].cells.emplace_back(get_path_name(on_crossbar));
        columns[1].cells.push_back(cost.latency_ns > 0 ? fmt::format("{}", cost.latency_ns) : "");
        columns[2].cells.push_back(cost.latency_ns > 0 ? fmt::format("{:.1f}", cost.energy_pj) : "");
    }
    return columns;
}

/// Returns the accuracy with every sample routed to the crossbar.
double PaapWorkload::compute_crossbar_accuracy() const {
    CrossbarReader reader(make_programmed_array());
    const CrossbarReadout readout = unpack_readout(chip_.design, deployed_.at("readout"));
    std::vector<uint8_t> inputs(chip_.design.rows);
    std::vector<int32_t> scores(shape_.classes);
    std::vector<uint32_t> predicted_labels(test_.rows());
    for (size_t row = 0; row < test_.rows(); ++row) {
        code_.encode_inputs(test_.row(row), inputs);
        reader.multiply(inputs, row, readout, scores);
        predicted_labels[row] = TopTwoMargin::from_scores(scores).best_class;
    }
    Json report;
    Predictions{data_.classes, predicted_labels, data_.test.labels}.add_to_report(report);
    return report["metrics"]["accuracy"];
}

void PaapWorkload::report_pipeline_metrics(Json& report) const {
    Json& metrics = report["metrics"];
    for (const char* training_metric : {"training_energy_pj", "training_passes"})
        metrics.erase(training_metric);
    const double crossbar_fraction =
        static_cast<double>(std::ranges::count(on_crossbar_, true)) / static_cast<double>(test_.rows());
    metrics["crossbar_share"] = crossbar_fraction;
    metrics["latency_ns"] =
        crossbar_fraction * path_costs_[1].latency_ns + (1 - crossbar_fraction) * path_costs_[0].latency_ns;
    metrics["crossbar_accuracy"] =
        crossbar_fraction == 1 ? metrics["accuracy"].get<double>() : compute_crossbar_accuracy();
    if (held_out_) {
        metrics["held_out_accuracy"] = held_out_->accuracy;
        metrics["held_out_crossbar_share"] = held_out_->crossbar_fraction;
        metrics["held_out_crossbar_accuracy"] = held_out_->crossbar_accuracy;
        metrics["held_out_int8_accuracy"] = held_out_->teacher_accuracy;
        if (auroc_) metrics["held_out_predictor_auroc"] = *auroc_;
    }
    // Inserting a key into `report` invalidates the `metrics` reference; do not use it below.
    for (const bool on_crossbar : {true, false}) {
        const PathCost& cost = path_costs_[on_crossbar ? 1 : 0];
        if (cost.latency_ns > 0)
            report["paths"][get_path_name(on_crossbar)] = {{"latency_ns", cost.latency_ns},
                                                           {"energy_pj", cost.energy_pj}};
    }
    const PaapOptions::Gate defaults;
    if (is_model_loaded() && (paap_.gate.rule != defaults.rule || paap_.gate.budget != defaults.budget ||
                              paap_.gate.share != defaults.share))
        report["warnings"].push_back("'gate' has no effect with model.load: the saved threshold is used");
}

/// Adds `gated_energy_per_sample_pj`: the energy per sample if the INT8 path were power-gated and clock-gated
/// except during the latency of its own samples.
void PaapWorkload::score(const Engine& engine, Json& report) {
    IdLevelWorkload::score(engine, report);
    Json& metrics = report["metrics"];
    const Tick total = engine.blocks.front()->clock().ticks(report["counters"]["inference_cycles"]);
    const auto active_time =
        static_cast<Tick>(1e3 * path_costs_[0].latency_ns) * std::ranges::count(on_crossbar_, false);
    const Tick idle = total - std::min(total, active_time);
    double saved_pj = 0;
    for (Block* block : engine.blocks) {
        if (!std::ranges::find(setting.blocks, block->name(), &BlockSpec::name)
                 ->has_capability(capability::digital_inference))
            continue;
        const Account account(*block);
        saved_pj += account.compute_clock_energy_pj(idle) + account.energy(idle).leakage_pj;
    }
    metrics["gated_energy_per_sample_pj"] =
        metrics["energy_per_sample_pj"].get<double>() - saved_pj / static_cast<double>(test_.rows());
}

void PaapWorkload::compare(Json& report) const {
    const Json baselines = report["baselines"];
    Json& metrics = report["metrics"];
    for (const auto& [name, baseline_metrics] : baselines.items()) {
        for (const char* metric : {"accuracy", "cycles_per_sample", "latency_ns", "energy_per_sample_pj"})
            metrics[name + "_" + metric] = baseline_metrics[metric];
    }
    const auto get_metric = [&](const char* name) { return metrics[name].get<double>(); };
    const auto compute_gain = [&](const char* name) {
        return baselines["int8"][name].get<double>() / get_metric(name);
    };
    const double crossbar_fraction = get_metric("crossbar_share");
    metrics.update(Json{{"throughput_gain", compute_gain("cycles_per_sample")},
                        {"latency_gain", compute_gain("latency_ns")},
                        {"energy_gain", compute_gain("energy_per_sample_pj")}});
    // The baselines have no bit errors, so int8_accuracy does not apply to a fallback path with injected
    // errors.
    if (deployed_ == get_on_chip_memories())
        metrics["random_routing_accuracy"] = crossbar_fraction * get_metric("crossbar_accuracy") +
                                             (1 - crossbar_fraction) * get_metric("int8_accuracy");
}

}  // namespace nearsim
