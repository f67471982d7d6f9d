#include "nearsim/testbench/knn/predict/predictor.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "nearsim/core/error.h"
#include "nearsim/testbench/classify/predictions.h"
#include "nearsim/testbench/results/result_folder.h"

namespace nearsim {
namespace {

/// APE excludes targets equal to 0. R2 is undefined when all targets are equal.
void report_errors(std::span<const double> predicted, std::span<const double> actual, Json& metrics) {
    const auto count = static_cast<double>(actual.size());
    const double mean = std::accumulate(actual.begin(), actual.end(), 0.0) / count;
    double relative_error_sum = 0, residual_sum_of_squares = 0, total_sum_of_squares = 0;
    size_t zero_count = 0;
    for (size_t i = 0; i < actual.size(); ++i) {
        const double error = predicted[i] - actual[i];
        residual_sum_of_squares += error * error;
        total_sum_of_squares += (actual[i] - mean) * (actual[i] - mean);
        relative_error_sum += actual[i] == 0 ? 0 : std::abs(error / actual[i]);
        zero_count += actual[i] == 0 ? 1 : 0;
    }
    if (zero_count < actual.size()) metrics["ape_percent"] = 100 * relative_error_sum / (count - zero_count);
    if (zero_count > 0) metrics["zero_targets"] = zero_count;
    metrics["mse"] = residual_sum_of_squares / count;
    if (std::ranges::min(actual) < std::ranges::max(actual))
        metrics["r2"] = 1 - residual_sum_of_squares / total_sum_of_squares;
}

}  // namespace

bool is_correct_prediction(KnnTask task, VoteWeights weights, std::span<const NeighborVote> votes,
                           double prediction) {
    const bool any_at_zero = std::ranges::count(votes, 0.0, &NeighborVote::distance) > 0;
    std::map<double, double> weight_by_value;
    for (const NeighborVote& vote : votes) {
        if (weights == VoteWeights::uniform || vote.distance == 0) {
            weight_by_value[vote.value] += 1;
        } else if (!any_at_zero) {
            weight_by_value[vote.value] += 1 / std::sqrt(vote.distance);
        }
    }
    if (task == KnnTask::classify)
        return std::ranges::max_element(weight_by_value, {}, [](auto entry) {
                   return entry.second;
               })->first == prediction;
    long double total_weight = 0, sum = 0, magnitude = 0;
    for (const auto& [value, weight] : weight_by_value) {
        total_weight += weight;
        sum += static_cast<long double>(weight) * value;
        magnitude += static_cast<long double>(weight) * std::abs(value);
    }
    return std::abs(sum / total_weight - prediction) <= 1e-10 * magnitude / total_weight;
}

void Predictor::set_references(const Dataset& references) {
    values = references.targets;
    if (task != KnnTask::classify) return;
    classes_ = ClassLabels(references.labels);
    const std::vector<uint32_t> class_indices = classes_.get_class_indices(references.labels);
    values.assign(class_indices.begin(), class_indices.end());
}

std::vector<uint32_t> Predictor::get_predicted_classes() const {
    std::vector<uint32_t> class_indices(predictions.size());
    std::ranges::transform(predictions, class_indices.begin(),
                           [](double prediction) { return std::llround(prediction); });
    return class_indices;
}

void Predictor::write(ResultFiles& files, const Dataset& queries) const {
    if (task == KnnTask::classify) {
        std::vector<std::string> actual = queries.labels;
        actual.resize(predictions.size());
        Predictions{classes_, get_predicted_classes(), actual, queries.source_indices}.write(files);
    }
    if (task != KnnTask::regress) return;
    OutputFile file = files.open("predictions.csv");
    file.print("sample,predicted,actual\n");
    for (size_t query = 0; query < predictions.size(); ++query) {
        file.print(FMT_COMPILE("{},{},{}\n"), queries.get_source_index(query), predictions[query],
                   queries.targets.empty() ? "" : fmt::to_string(queries.targets[query]));
    }
    file.close();
}

void Predictor::check_predictions(const Dataset& queries, size_t k, const VoteSource& fill_votes) const {
    std::vector<NeighborVote> votes(k);
    for (size_t query = 0; query < predictions.size(); ++query) {
        fill_votes(query, votes);
        if (is_correct_prediction(task, weights, votes, predictions[query])) continue;
        throw CheckError(
            fmt::format("scoreboard: query {}: prediction {} does not match the neighbours' votes",
                        queries.get_source_index(query), predictions[query]));
    }
}

void Predictor::add_to_report(const Dataset& queries, Json& report) const {
    if (task == KnnTask::classify && !queries.labels.empty())
        Predictions{classes_, get_predicted_classes(), queries.labels}.add_to_report(report);
    if (task == KnnTask::regress && !queries.targets.empty())
        report_errors(predictions, queries.targets, report["metrics"]);
}

}  // namespace nearsim
