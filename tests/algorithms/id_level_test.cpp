#include <gtest/gtest.h>

#include <algorithm>

#include "nearsim/algorithms/hdc/hamming.h"
#include "nearsim/algorithms/hdc/id_level_encoder.h"
#include "nearsim/algorithms/hdc/item_memory.h"
#include "nearsim/algorithms/hdc/level_scale.h"
#include "nearsim/algorithms/hdc/reference_id_level.h"
#include "support/simd_targets.h"

namespace nearsim {
namespace {

uint32_t count_differing_bits(BitRow a, BitRow b) {
    uint32_t count = 0;
    for (size_t bit = 0; bit < 64 * a.size(); ++bit) count += test_bit(a, bit) != test_bit(b, bit) ? 1 : 0;
    return count;
}

TEST(ItemMemory, LevelDistanceGrowsLinearly) {
    Random random(1);
    const BitMatrix full_span = make_level_vectors(32, 3100, 1, random);
    for (size_t level = 0; level < 32; ++level)
        EXPECT_EQ(count_differing_bits(full_span.row(0), full_span.row(level)), 100 * level);
    const BitMatrix half_span = make_level_vectors(16, 1000, 0.5, random);
    EXPECT_EQ(count_differing_bits(half_span.row(0), half_span.row(15)), 500);
}

TEST(ItemMemory, RotationWrapsAtAnyWidth) {
    for (const size_t dimensions : {5, 64, 100, 512, 513}) {
        Random random(dimensions);
        const BitMatrix base = make_random_vectors(1, dimensions, random);
        BitMatrix expected(70, dimensions);
        for (size_t row = 0; row < 70; ++row) {
            for (size_t bit = 0; bit < dimensions; ++bit)
                expected.set_bit(row, (bit + row) % dimensions, base.get_bit(0, bit));
        }
        EXPECT_EQ(make_rotated_vectors(base, 70), expected);
    }
}

TEST(LevelScale, ClipsToTheTrainingRange) {
    Matrix<float> training(2, 3), samples(3, 3);
    training.values = {0, 10000, 7, 8, 10001, 7};
    samples.values = {-1, 10000.5, 7, 2, 10001, 9, 7.9F, 3e38F, -3e38F};
    test::for_each_simd_target([&] {
        EXPECT_EQ(LevelScale::from_feature_ranges(training).quantise(samples, 4).values,
                  (std::vector<uint8_t>{0, 2, 0, 1, 3, 0, 3, 3, 0}));
        EXPECT_EQ(LevelScale::from_global_range(training).high, std::vector<float>(3, 10001));
    });
}

TEST(IdLevelEncoder, SumsAndMajorityFollowTheDefinition) {
    for (const auto& [features, dimensions] :
         {std::pair<size_t, size_t>{1, 7}, {16, 512}, {21, 600}, {130, 70}, {2100, 9}}) {
        Random random(features);
        const BitMatrix ids = make_random_vectors(features, dimensions, random);
        const BitMatrix levels = make_level_vectors(9, dimensions, 1, random);
        const size_t count = 67;
        std::vector<uint8_t> samples(count * features);
        for (auto& level : samples) level = random.next_below(9);

        std::vector<int32_t> expected(count * dimensions);
        BitMatrix majority(count, dimensions);
        for (size_t i = 0; i < expected.size(); ++i) {
            const size_t sample = i / dimensions, bit = i % dimensions;
            for (size_t f = 0; f < features; ++f) {
                expected[i] +=
                    ids.get_bit(f, bit) != levels.get_bit(samples[sample * features + f], bit) ? 1 : -1;
            }
            majority.set_bit(sample, bit, expected[i] > 0);
        }
        test::for_each_simd_target([&] {
            const IdLevelEncoder encoder(ids, levels);
            std::vector<int32_t> sums(expected.size());
            encoder.compute_sums(samples, sums);
            EXPECT_EQ(sums, expected);
            EXPECT_EQ(encoder.encode(samples), majority);
        });
    }
}

TEST(Hamming, DistancesCountDifferingBits) {
    Random random(2);
    const BitMatrix vectors = make_random_vectors(5, 1100, random),
                    query = make_random_vectors(1, 1100, random);
    test::for_each_simd_target([&] {
        std::vector<uint32_t> distances(5);
        compute_hamming_distances(vectors, query.row(0), distances);
        for (size_t row = 0; row < 5; ++row)
            EXPECT_EQ(distances[row], count_differing_bits(vectors.row(row), query.row(0)));
    });
}

TEST(Hamming, CountersSaturateAndSetSignBits) {
    Random random(3);
    const BitMatrix sample = make_random_vectors(1, 100, random);
    test::for_each_simd_target([&] {
        std::vector<int16_t> counters(512);
        BitMatrix signs(1, 100);
        for (int i = 0; i < 4; ++i) accumulate_signs(sample.row(0), -10000, 100, counters, signs.row(0));
        for (size_t bit = 0; bit < 100; ++bit)
            EXPECT_EQ(counters[bit], sample.get_bit(0, bit) ? -32768 : 32767);
        EXPECT_EQ(count_differing_bits(signs.row(0), sample.row(0)), 100);
    });
}

TEST(BinaryClasses, TrainingMatchesReferenceModel) {
    Random random(4);
    const size_t count = 90, features = 12;
    const BitMatrix id = make_random_vectors(1, 200, random), levels = make_level_vectors(4, 200, 1, random);
    std::vector<uint8_t> samples(count * features);
    std::vector<uint32_t> labels(count);
    for (auto& level : samples) level = random.next_below(4);
    for (auto& label : labels) label = random.next_below(3);
    const Retraining rule{.step = 3000, .margin = 5};

    const reference::IdLevelModel reference_model(MemoryImage(id), MemoryImage(levels), features);
    std::vector<reference::Bits> bits;
    bits.reserve(count);
    for (size_t i = 0; i < count; ++i)
        bits.push_back(reference_model.encode(std::span(samples).subspan(i * features, features)));
    const Matrix<uint8_t> expected = reference::train_classes(bits, labels, 3, 4, rule);

    test::for_each_simd_target([&] {
        const BitMatrix encoded = IdLevelEncoder(make_rotated_vectors(id, features), levels).encode(samples);
        BinaryClasses classes(3, 200);
        classes.train(encoded, labels, 4, rule);
        EXPECT_EQ(reference::unpack_bits(MemoryImage(classes.get_vectors())), expected);
    });
}

TEST(MemoryImage, PacksDenselyAndInjectsErrorsAtRequestedRate) {
    EXPECT_EQ(MemoryImage::from_values(std::vector{1, 7, 6}, 3).bytes,
              (std::vector<uint8_t>{0b10'111'001, 0b1}));
    Random random(5);
    const BitMatrix vectors = make_random_vectors(300, 333, random);
    MemoryImage image(vectors);
    EXPECT_EQ(image.to_bit_matrix(), vectors);
    const size_t flipped_count = image.inject_errors(0.1, random);
    EXPECT_NEAR(flipped_count, 9990, 400);
    const BitMatrix corrupted = image.to_bit_matrix();
    size_t differing_count = 0;
    for (size_t row = 0; row < 300; ++row)
        differing_count += count_differing_bits(corrupted.row(row), vectors.row(row));
    EXPECT_EQ(differing_count, flipped_count);
}

}  // namespace
}  // namespace nearsim
