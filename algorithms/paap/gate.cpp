#include "nearsim/algorithms/paap/gate.h"

#include <algorithm>
#include <cmath>

#include "nearsim/algorithms/hdc/decision.h"

namespace nearsim {

TopTwoMargin TopTwoMargin::from_scores(std::span<const int32_t> scores) {
    const size_t best = find_best_class(scores), runner_up = find_runner_up(scores, best);
    return {
        static_cast<uint32_t>(best),
        static_cast<uint32_t>(int64_t{scores[best]} - (runner_up == best ? INT32_MIN : scores[runner_up]))};
}

GateMetrics GateMetrics::from_samples(std::span<const ValidationSample> samples, double threshold) {
    const auto compute_fraction = [&](auto predicate) {
        return static_cast<double>(std::ranges::count_if(samples, predicate)) /
               std::max<size_t>(samples.size(), 1);
    };
    return {compute_fraction([&](const ValidationSample& sample) { return sample.confidence > threshold; }),
            compute_fraction([&](const ValidationSample& sample) {
                return sample.confidence > threshold ? sample.crossbar_correct : sample.teacher_correct;
            }),
            compute_fraction([](const ValidationSample& sample) { return sample.crossbar_correct; }),
            compute_fraction([](const ValidationSample& sample) { return sample.teacher_correct; })};
}

double find_threshold_for_budget(std::vector<ValidationSample> samples, double budget) {
    std::ranges::sort(samples, {}, &ValidationSample::confidence);
    const auto get_accuracy_loss = [](const ValidationSample& sample) {
        return int{sample.teacher_correct} - int{sample.crossbar_correct};
    };
    int64_t loss = 0;
    for (const ValidationSample& sample : samples) loss += get_accuracy_loss(sample);
    double threshold = -HUGE_VAL;
    for (const ValidationSample& sample : samples) {
        if (sample.confidence > threshold && static_cast<double>(loss) <= budget * samples.size()) break;
        threshold = sample.confidence;
        loss -= get_accuracy_loss(sample);
    }
    return threshold;
}

double find_threshold_for_fraction(std::vector<ValidationSample> samples, double crossbar_fraction) {
    if (crossbar_fraction == 0) return HUGE_VAL;
    std::ranges::sort(samples, std::greater{}, &ValidationSample::confidence);
    const auto accepted_count = static_cast<size_t>(crossbar_fraction * samples.size());
    return accepted_count < samples.size() ? samples[accepted_count].confidence : -HUGE_VAL;
}

std::optional<double> compute_agreement_auroc(std::vector<ValidationSample> samples) {
    std::ranges::sort(samples, {}, &ValidationSample::confidence);
    double agree_count = 0, disagree_count = 0, concordant_pairs = 0;
    for (auto first = samples.begin(); first != samples.end();) {
        const auto end = std::ranges::upper_bound(first, samples.end(), first->confidence, {},
                                                  &ValidationSample::confidence);
        const auto tied_agree_count = static_cast<double>(
                       std::ranges::count(first, end, true, &ValidationSample::paths_agree)),
                   tied_disagree_count = static_cast<double>(end - first) - tied_agree_count;
        concordant_pairs += tied_agree_count * (disagree_count + tied_disagree_count / 2);
        agree_count += tied_agree_count;
        disagree_count += tied_disagree_count;
        first = end;
    }
    return agree_count * disagree_count > 0 ? std::optional(concordant_pairs / (agree_count * disagree_count))
                                            : std::nullopt;
}

}  // namespace nearsim
