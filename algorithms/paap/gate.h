#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace nearsim {

/// The highest-scoring class (ties go to the lowest index) and its score margin over the runner-up.
struct TopTwoMargin {
    uint32_t best_class;
    uint32_t margin;  ///< With a single class, the margin is score - INT32_MIN.

    static TopTwoMargin from_scores(std::span<const int32_t> scores);
};

/// The results of both paths, crossbar and teacher, for one labelled sample.
struct ValidationSample {
    uint32_t row;
    double confidence;  ///< The crossbar's result is used if confidence > threshold.
    bool paths_agree;
    bool crossbar_correct;
    bool teacher_correct;
};

/// The metrics of one threshold, each as a fraction of the validation samples.
struct GateMetrics {
    double crossbar_fraction = 0;  ///< Fraction of the samples that use the crossbar's result.
    double accuracy = 0;
    double crossbar_accuracy = 0;
    double teacher_accuracy = 0;

    static GateMetrics from_samples(std::span<const ValidationSample> samples, double threshold);
};

/// Returns the lowest threshold at which accuracy >= teacher accuracy - `budget`. A threshold of -infinity
/// sends every sample to the crossbar.
double find_threshold_for_budget(std::vector<ValidationSample> samples, double budget);

/// Returns the threshold that sends the most samples to the crossbar without exceeding `crossbar_fraction`.
double find_threshold_for_fraction(std::vector<ValidationSample> samples, double crossbar_fraction);

/// Returns the probability that a sample on which the paths agree has a higher confidence than one on which
/// they disagree, or nullopt unless both kinds occur.
std::optional<double> compute_agreement_auroc(std::vector<ValidationSample> samples);

}  // namespace nearsim
