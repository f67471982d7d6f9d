// Verification and reporting of ClassifierWorkload.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/algorithms/rows.h"
#include "nearsim/core/error.h"
#include "nearsim/testbench/classify/predictions.h"
#include "nearsim/testbench/hdc/classifier_workload.h"
#include "nearsim/testbench/scenario/verification.h"
#include "nearsim/testbench/system/engine.h"

namespace nearsim {
namespace {

/// About 0.3 s of reference model run time.
constexpr double verification_operation_budget = 4e8;

void compare_memories(const std::string& name, const MemoryImage& expected, const MemoryImage& actual) {
    if (expected == actual) return;
    const size_t byte = std::ranges::mismatch(expected.bytes, actual.bytes).in1 - expected.bytes.begin();
    throw CheckError(fmt::format(
        "training mismatch against the reference model: memory '{}', first differing byte offset {} "
        "(word {})",
        name, byte, 8 * byte / expected.width));
}

}  // namespace

void ClassifierWorkload::score(const Engine& engine, Json& report) {
    Predictions{data_.classes, predicted_, data_.test.labels}.add_to_report(report);
    report["metrics"]["model_bits"] = get_total_bits(deployed_);
    report_costs(engine, report);
    for (const auto& [name, image] : deployed_) report["memory_bits"][name] = image.get_bit_count();
    for (const auto& [name, bits] : flipped_bits_) report["flipped_bits"][name] = bits;
    report["model"] = model_.sizes;
    report_pipeline_metrics(report);
    verify_results(report);
    report["data"] = {{"training_samples", train_.rows()},
                      {"test_samples", test_.rows()},
                      {"features", test_.columns},
                      {"classes", data_.classes.size()}};
}

std::vector<uint32_t> ClassifierWorkload::compute_expected_for_rows(std::span<const size_t> rows) const {
    return compute_expected_classes(deployed_, gather_rows(test_, rows).values);
}

void ClassifierWorkload::verify_results(Json& report) const {
    const bool check_training =
        is_training_verifiable_ && (setting.verify == Verify::full ||
                                    (setting.verify == Verify::automatic &&
                                     estimate_reference_training_cost() <= verification_operation_budget));
    if (check_training) {
        for (const auto& [name, expected] : compute_expected_memories())
            compare_memories(name, expected, model_.memories.at(name));
    }
    const auto checked_rows = select_items_to_verify(
        setting, test_.rows(),
        static_cast<size_t>(verification_operation_budget / estimate_reference_inference_cost()));
    const auto expected =
        checked_rows.empty() ? std::vector<uint32_t>{} : compute_expected_for_rows(checked_rows);
    for (size_t i = 0; i < checked_rows.size(); ++i) {
        if (expected[i] == predicted_[checked_rows[i]]) continue;
        throw CheckError(
            fmt::format("test sample {}: the accelerator returned class {}, the reference model class {}",
                        checked_rows[i], predicted_[checked_rows[i]], expected[i]));
    }
    report["verification"] = {
        {"checked", checked_rows.size()}, {"total", test_.rows()}, {"training_checked", check_training}};
}

void ClassifierWorkload::report_costs(const Engine& engine, Json& report) const {
    Json& metrics = report["metrics"];
    const auto sample_count = static_cast<double>(test_.rows());
    const auto inference_ps = static_cast<double>(engine.blocks.front()->clock().ticks(inference_.cycles));
    metrics["cycles_per_sample"] = static_cast<double>(inference_.cycles) / sample_count;
    metrics["samples_per_s"] = sample_count / inference_ps * 1e12;
    metrics["energy_per_sample_pj"] = inference_.energy.total_pj() / sample_count;
    metrics["inference_power_mw"] = inference_.energy.total_pj() / inference_ps * 1e3;
    metrics["inference_energy_pj"] = inference_.energy.total_pj();
    metrics["training_energy_pj"] = training_.energy.total_pj();
    metrics["training_passes"] = training_passes_;

    std::vector<std::pair<const char*, JobCost>> phases{
        {"training", training_}, {"inference", inference_}, {"model_transfer", model_transfer_}};
    if (latency_probes_.cycles > 0) phases.emplace_back("latency_probes", latency_probes_);
    for (const auto& [name, cost] : phases) {
        report["phases"][name] = {{"cycles", cost.cycles},
                                  {"energy_pj", cost.energy.total_pj()},
                                  {"dynamic_energy_pj", cost.energy.dynamic_pj},
                                  {"leakage_energy_pj", cost.energy.leakage_pj}};
        report["counters"][std::string(name) + "_cycles"] = cost.cycles;
    }
    const uint64_t stall_cycles = engine.sum_counters("memory_stall_cycles");
    report["counters"].update(
        {{"memory_stall_cycles", stall_cycles}, {"training_updates", engine.sum_counters("updates")}});

    // The stages are pipelined, so the one with the longest busy time is the bottleneck. The controller's
    // time includes its memory stalls.
    const auto get_occupied_time = [](Block* block) -> Tick {
        // An item memory runs in lockstep with its encoder and has no counters.
        if (block->counters.empty()) return 0;
        return block->busy + block->clock().ticks(Engine{{block}, {}}.sum_counters("memory_stall_cycles"));
    };
    Block* bottleneck = std::ranges::max(engine.blocks, {}, get_occupied_time);
    const bool is_memory_bound = get_occupied_time(bottleneck) > 2 * bottleneck->busy;
    report["bottleneck"] = fmt::format(
        "{}: busy for {:.0f}% of the cycles", is_memory_bound ? "memory" : bottleneck->name(),
        100 * static_cast<double>(get_occupied_time(bottleneck)) / static_cast<double>(get_kernel_time()));
}

}  // namespace nearsim
