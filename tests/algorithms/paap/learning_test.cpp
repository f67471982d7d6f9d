#include <gtest/gtest.h>

#include <numeric>

#include "nearsim/algorithms/cosine/classes.h"
#include "nearsim/algorithms/dense/products.h"
#include "nearsim/algorithms/hdc/item_memory.h"
#include "nearsim/algorithms/paap/agreement.h"
#include "nearsim/algorithms/paap/deploy.h"
#include "nearsim/algorithms/paap/input_encoding.h"
#include "support/simd_targets.h"

namespace nearsim {
namespace {

template <class T>
Matrix<T> make_uniform_matrix(size_t rows, size_t columns, double low, double high, Random& random) {
    Matrix<T> matrix(rows, columns);
    for (T& value : matrix.values) value = static_cast<T>(random.next_uniform(low, high));
    return matrix;
}

std::vector<uint32_t> make_row_indices(size_t count) {
    std::vector<uint32_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

double compute_reference_cosine(std::span<const float> first, std::span<const int16_t> second) {
    const auto dot = [](auto a, auto b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); };
    return dot(first, second) / std::sqrt(dot(first, first) * dot(second, second));
}

TEST(CosineHdc, SampleUpdatesClassesOnlyWithinMargin) {
    Matrix<int16_t> vectors(3, 2);
    vectors.values = {10, 0, 0, 10, 3, 4};
    const std::vector<uint32_t> labels{0, 1, 1};
    const auto train = [&](size_t epochs, double margin, size_t averaged_epochs) {
        return train_cosine_classes(vectors, labels, make_row_indices(3), 2,
                                    {epochs, margin, averaged_epochs}, 1)
            .values;
    };
    // (3, 4) has a cosine of 0.908 with its class, (3, 14), and of 0.6 with the other.
    EXPECT_EQ(train(1, 0.30, 0), (std::vector<float>{10, 0, 3, 14}));
    EXPECT_EQ(train(1, 0.31, 0), (std::vector<float>{7, -4, 6, 18}));

    const auto first = train(1, 2, 0), second = train(2, 2, 0), mean = train(2, 2, 2);
    for (size_t i = 0; i < mean.size(); ++i) EXPECT_EQ(mean[i], (first[i] + second[i]) / 2);
}

TEST(CosineHdc, ClassImageScoresMatchCosineSimilarity) {
    Random random(2);
    auto classes = make_uniform_matrix<float>(5, 333, -1, 1, random);
    for (float& value : classes.row(3)) value *= 50;
    const auto query = make_uniform_matrix<int16_t>(1, 333, -127, 127, random).values;
    const double length = std::sqrt(std::inner_product(query.begin(), query.end(), query.begin(), 0.0));
    const auto floats = unpack_class_vectors<float>(make_class_image(classes, Precision::fp32));
    const auto bytes = unpack_class_vectors<int8_t>(make_class_image(classes, Precision::int8));
    EXPECT_EQ(std::max<int>(std::ranges::max(bytes.values), -std::ranges::min(bytes.values)), 127);
    const double scale = 127 / std::max(std::ranges::max(floats.values), -std::ranges::min(floats.values));
    test::for_each_simd_target([&] {
        std::vector<float> exact(5);
        std::vector<int32_t> rounded(5);
        dense::dot_rows(floats, std::vector<float>(query.begin(), query.end()), exact);
        dense::dot_rows(bytes, std::vector<int8_t>(query.begin(), query.end()), rounded);
        for (size_t label = 0; label < 5; ++label) {
            EXPECT_NEAR(exact[label] / length, compute_reference_cosine(classes.row(label), query), 1e-6);
            EXPECT_NEAR(rounded[label] / length / scale, exact[label] / length, 1e-3);
        }
    });
    EXPECT_TRUE(std::ranges::is_sorted(std::vector{NAN, -INFINITY, -2.F, -1.F, 0.F, -0.F, 1e-9F, INFINITY},
                                       {}, to_ordered_int));
}

TEST(CosineHdc, CentredQueriesHaveZeroMeanAndLargeSumsAreShifted) {
    Random random(3);
    const BitMatrix ids = make_random_vectors(30, 70, random);
    const IdLevelEncoder encoder(ids, make_level_vectors(8, 70, 1, random));
    const auto samples = make_uniform_matrix<uint8_t>(100, 30, 0, 3, random);
    const auto vectors = QueryCoder(30, QueryCoder(encoder, samples.values).make_centre_image())
                             .make_training_vectors(encoder, samples.values, false);
    for (size_t d = 0; d < 70; ++d) {
        int sum = 0;
        for (size_t row = 0; row < 100; ++row) sum += vectors.row(row)[d];
        EXPECT_LE(std::abs(sum), 50);
    }
    std::vector<int8_t> query(3);
    QueryCoder(1008, 3).encode_query(std::vector{-900, 101, 900}, query);
    EXPECT_EQ(query, (std::vector<int8_t>{-127, 101, 127}));
    QueryCoder(1009, 3).encode_query(std::vector{-900, 101, 900}, query);
    EXPECT_EQ(query, (std::vector<int8_t>{-127, 50, 127}));
}

/// Inputs and the scores of a teacher model that is linear in them.
struct LinearDataset {
    LinearDataset() {
        for (size_t row = 0; row < inputs.rows(); ++row) {
            for (size_t index = 0; index < weights.values.size(); ++index)
                scores.row(row)[index % 3] += inputs.row(row)[index / 3] * weights.values[index];
        }
    }

    Random random{4};
    Matrix<uint8_t> inputs = make_uniform_matrix<uint8_t>(203, 13, 0, 256, random);
    Matrix<int16_t> weights = make_uniform_matrix<int16_t>(13, 3, -50, 50, random);
    Matrix<int32_t> scores{203, 3};
};

TEST(Distillation, BothLossesRecoverALinearTeacherOnEveryTarget) {
    const LinearDataset dataset;
    std::vector<double> z;
    for (size_t index = 0; index < dataset.scores.values.size(); ++index) {
        const auto row = dataset.scores.row(index / 3);
        z.push_back(row[index % 3] - (row[0] + row[1] + row[2]) / 3.0);
    }
    const double deviation = std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0) / z.size());
    for (const auto loss : {Distillation::Loss::squared_error, Distillation::Loss::cross_entropy}) {
        const auto train = [&] {
            return distil_model(dataset.inputs, 255, dataset.scores, make_row_indices(203), {loss, 1, 0});
        };
        const FusedModel model = train();
        for (size_t index = 0; index < z.size(); ++index)
            EXPECT_NEAR(model.compute_scores(dataset.inputs.row(index / 3), 255)[index % 3],
                        z[index] / deviation, 0.01);
        test::for_each_simd_target([&] { EXPECT_EQ(train().weights, model.weights); });
    }
}

TEST(Distillation, BiasTrimRemovesMeanErrorUnderHighVariation) {
    const LinearDataset dataset;
    const FusedModel model = distil_model(dataset.inputs, 255, dataset.scores, make_row_indices(203),
                                          {Distillation::Loss::squared_error});
    const auto compute_mean_error = [&](bool trim) {
        Deployment deployed(model, {{13, 3}, {.sigma = 0.5}, {.trim = trim}}, dataset.inputs);
        double sum = 0;
        for (size_t row = 0; row < 203; ++row)
            sum += deployed.measure_outputs(dataset.inputs.row(row))[0] / deployed.output_scale -
                   model.compute_scores(dataset.inputs.row(row), 255)[0];
        return std::abs(sum / 203);
    };
    EXPECT_LT(compute_mean_error(true), 1e-3);
    EXPECT_GT(compute_mean_error(false), 0.05);
}

TEST(PaapGate, ThresholdsSatisfyBudgetAndFractionConstraints) {
    Random random(5);
    for (int iteration = 0; iteration < 30; ++iteration) {
        std::vector<ValidationSample> validation_samples(1 + random.next_below(60));
        for (ValidationSample& sample : validation_samples)
            sample = {0, static_cast<double>(random.next_below(12)), random.next_below(2) == 0,
                      random.next_below(3) > 0, random.next_below(5) > 0};
        const double budget = random.next_uniform(0, 0.1), crossbar_fraction = random.next_uniform(),
                     threshold = find_threshold_for_budget(validation_samples, budget);
        for (int candidate = -1; candidate <= std::max(threshold, -1.0); ++candidate) {
            const GateMetrics metrics = GateMetrics::from_samples(validation_samples, candidate);
            EXPECT_EQ(metrics.accuracy >= metrics.teacher_accuracy - budget, candidate >= threshold);
        }
        EXPECT_LE(GateMetrics::from_samples(
                      validation_samples, find_threshold_for_fraction(validation_samples, crossbar_fraction))
                      .crossbar_fraction,
                  crossbar_fraction);
        EXPECT_GT(
            GateMetrics::from_samples(
                validation_samples, find_threshold_for_fraction(validation_samples, crossbar_fraction) - 0.5)
                .crossbar_fraction,
            crossbar_fraction);

        double pair_count = 0, concordant_pairs = 0;
        for (const ValidationSample& positive : validation_samples) {
            for (const ValidationSample& negative : validation_samples) {
                if (!positive.paths_agree || negative.paths_agree) continue;
                pair_count += 1;
                concordant_pairs += positive.confidence == negative.confidence
                                        ? 0.5
                                        : positive.confidence > negative.confidence;
            }
        }
        EXPECT_NEAR(compute_agreement_auroc(validation_samples).value_or(-1),
                    pair_count > 0 ? concordant_pairs / pair_count : -1, 1e-12);
    }
}

TEST(PaapGate, PrunedHdcPredictorLearnsMinorityClass) {
    Random random(6);
    const auto samples = make_uniform_matrix<uint8_t>(1200, 5, 0, 256, random);
    std::vector<ValidationSample> validation_samples;
    validation_samples.reserve(1200);
    for (uint32_t row = 0; row < 1200; ++row)
        validation_samples.push_back({row, 0, samples.row(row)[2] > 30, true, true});
    const auto model =
        AgreementModel::train(samples, std::span(validation_samples).first(900), {.pruning = 0.9}, 1);
    EXPECT_EQ(model.ids.get_bit_count(), 100U);
    validation_samples.erase(validation_samples.begin(), validation_samples.begin() + 900);
    const AgreementScorer scorer(model);
    for (ValidationSample& sample : validation_samples)
        sample.confidence = scorer.compute_confidence(samples.row(sample.row));
    EXPECT_GT(compute_agreement_auroc(validation_samples).value_or(0), 0.9);
}

TEST(PaapGate, FeatureIsEncodedPiecewiseLinearlyAcrossRows) {
    std::vector<uint8_t> inputs(12);
    CrossbarInputEncoding{4, 8}.encode_inputs(std::vector<uint8_t>{0, 160, 255}, inputs);
    EXPECT_EQ(inputs, (std::vector<uint8_t>{0, 0, 0, 0, 255, 255, 128, 0, 255, 255, 255, 252}));
}

}  // namespace
}  // namespace nearsim
