#include "nearsim/testbench/knn/nvm/trials.h"

#include <nlohmann/json.hpp>

#include "nearsim/testbench/results/result_folder.h"

namespace nearsim {
namespace {

using TrialMetric = double StageTrial::*;

constexpr std::array<std::pair<const char*, TrialMetric>, 10> trial_metrics{
    {{"accuracy", &StageTrial::accuracy},
     {"examples", &StageTrial::examples},
     {"query_energy_pj", &StageTrial::query_energy_pj},
     {"query_time_ns", &StageTrial::query_time_ns},
     {"learn_energy_pj", &StageTrial::learn_energy_pj},
     {"learn_time_ns", &StageTrial::learn_time_ns},
     {"learn_macs", &StageTrial::learn_macs},
     {"written_bytes", &StageTrial::written_bytes},
     {"erases", &StageTrial::erases},
     {"wear", &StageTrial::wear}}};

double compute_mean(std::span<const StageTrial> trials, TrialMetric metric) {
    double sum = 0;
    for (const StageTrial& trial : trials) sum += trial.*metric;
    return sum / static_cast<double>(trials.size());
}

/// Returns the sample standard deviation as a CSV cell, which is empty for fewer than two trials.
std::string format_standard_deviation(std::span<const StageTrial> trials, TrialMetric metric) {
    if (trials.size() < 2) return "";
    const double mean = compute_mean(trials, metric);
    double squared_deviations = 0;
    for (const StageTrial& trial : trials)
        squared_deviations += (trial.*metric - mean) * (trial.*metric - mean);
    return fmt::format("{:.6g}", std::sqrt(squared_deviations / static_cast<double>(trials.size() - 1)));
}

}  // namespace

void TrialTable::write(ResultFiles& files) const {
    OutputFile trials_file = files.open("trials.csv"),
               means_file = files.open(is_pairs_experiment ? "pairs.csv" : "incremental.csv");
    const char* const names =
        is_pairs_experiment ? "sample_size,first_class,second_class" : "capacity_bytes,class_order,classes";
    trials_file.print("storage,bits,k,{},repeat", names);
    means_file.print("storage,bits,k,{},repeats", names);
    for (const auto& [name, metric] : trial_metrics) {
        trials_file.print(",{}", name);
        means_file.print(",{0}_mean,{0}_std", name);
    }
    for (const auto& [key, repeats] : trials_) {
        const NvmPlan::Design& design = designs[key.design];
        const std::string cells = fmt::format(
            "{},{},{},{},{}{}", design.get_storage_name(), design.format.bits, design.k, design.size,
            sequences[key.sequence].csv_cells, is_pairs_experiment ? "" : fmt::format(",{}", key.classes));
        for (size_t repeat = 0; repeat < repeats.size(); ++repeat) {
            trials_file.print("\n{},{}", cells, repeat);
            for (const auto& [name, metric] : trial_metrics)
                trials_file.print(",{:.10g}", repeats[repeat].*metric);
        }
        means_file.print("\n{},{}", cells, repeats.size());
        for (const auto& [name, metric] : trial_metrics)
            means_file.print(",{:.10g},{}", compute_mean(repeats, metric),
                             format_standard_deviation(repeats, metric));
    }
    for (OutputFile* file : {&trials_file, &means_file}) {
        file->print("\n");
        file->close();
    }
}

void TrialTable::add_to_report(Json& report) const {
    std::vector<std::vector<StageTrial>> last_stages(designs.size());
    double wear = 0;
    for (const auto& [key, repeats] : trials_) {
        if (key.classes < sequences[key.sequence].classes.size()) continue;
        std::ranges::copy(repeats, std::back_inserter(last_stages[key.design]));
        wear = std::max(wear, std::ranges::max(repeats, {}, &StageTrial::wear).wear);
    }
    report["metrics"] = {{"highest_wear", wear}};
    for (size_t index = 0; index < designs.size(); ++index) {
        const NvmPlan::Design& design = designs[index];
        Json row{{"storage", design.get_storage_name()},
                 {"bits", design.format.bits},
                 {"k", design.k},
                 {is_pairs_experiment ? "sample_size" : "capacity_bytes", design.size}};
        // With several designs, the metrics of each are nested under a key that names the design.
        Json& metrics = designs.size() == 1
                            ? report["metrics"]
                            : report["metrics"][fmt::format("{}_{}_{}_{}", design.get_storage_name(),
                                                            design.format.bits, design.k, design.size)];
        for (const auto& [name, metric] : trial_metrics)
            metrics[name] = row[name] = compute_mean(last_stages[index], metric);
        report["designs"].push_back(row);
    }
}

}  // namespace nearsim
