#include <gtest/gtest.h>

#include "nearsim/algorithms/distrihd/features.h"
#include "nearsim/algorithms/distrihd/packing.h"
#include "nearsim/algorithms/distrihd/reference_model.h"
#include "nearsim/algorithms/distrihd/search.h"
#include "support/simd_targets.h"

namespace nearsim {
namespace {

/// One random prototype image per class, with some of each sample's values replaced by noise.
struct NoisyImages {
    std::vector<uint8_t> pixels;
    std::vector<uint32_t> labels;

    NoisyImages(const ImageShape& shape, size_t classes, size_t count, Random& random) {
        std::vector<uint8_t> prototypes(classes * shape.get_value_count());
        const auto draw_pixel = [&] { return random.next_below(2) * random.next_below(256); };
        for (auto& value : prototypes) value = draw_pixel();
        for (size_t sample = 0; sample < count; ++sample) {
            labels.push_back(random.next_below(classes));
            for (size_t i = 0; i < shape.get_value_count(); ++i) {
                pixels.push_back(random.next_below(3) == 0
                                     ? draw_pixel()
                                     : prototypes[labels.back() * shape.get_value_count() + i]);
            }
        }
    }

    LabelledImages get_images() const { return {pixels, labels}; }
};

DistriDesign make_random_design(Random& random) {
    const auto draw_size = [&](size_t max_value) { return 1 + random.next_below(max_value); };
    DistriDesign design;
    PatternShape& shape = design.features;
    shape = {{}, draw_size(3), draw_size(5), draw_size(3), draw_size(3)};
    shape.image = {shape.pool * shape.field + random.next_below(20),
                   shape.pool * shape.field + random.next_below(20), draw_size(3)};
    for (size_t level = 0; level < shape.levels; ++level) design.thresholds.push_back(random.next_below(256));
    design.tables = {draw_size(shape.get_pattern_count()), draw_size(2),
                     draw_size(std::min<size_t>(6, shape.get_pattern_bits())), draw_size(20)};
    design.sparse = random.next_below(2) == 0;
    design.rule = static_cast<TrainingRule>(random.next_below(3));
    design.count_rule = {static_cast<uint32_t>(draw_size(3)), random.next_below(2) * 0.3};
    design.epochs = 2;
    design.seed = random.next_uint64();
    return design;
}

TEST(DistriHd, PoolsPerChannelAndThresholdsAreInclusive) {
    const std::vector<uint8_t> image{1, 9, 2, 8, 7, 7, 3, 1, 4, 0, 7, 7, 9, 9, 9, 9, 9, 9};
    test::for_each_simd_target([&] {
        MaxPool pooling({3, 3, 2}, 2);
        const auto pooled = pooling.pool_image(image);
        EXPECT_EQ(std::vector(pooled.begin(), pooled.end()), (std::vector<uint8_t>{4, 9}));
        BitMatrix code(1, 128);
        encode_thermometer(pooled, std::vector<uint8_t>{4, 5}, code.row(0));
        EXPECT_EQ(code.row(0)[0], 0b11);
        EXPECT_EQ(code.row(0)[1], 0b10);
    });
}

TEST(DistriHd, ModelBitsFollowTheFormula) {
    DistriDesign design;
    design.features = {{28, 28, 1}, 1, 8, 2, 4};
    design.thresholds = {4, 16, 64, 144};
    design.tables = {209, 1, 5, 10};
    EXPECT_EQ(design.features.get_pattern_count(), 484);
    const size_t expected = 209 * (10 * 32 + 9 + 5 * 6) + 8 * 4;
    EXPECT_EQ(get_dense_model_bits(design.features, design.tables), expected);
    EXPECT_EQ(get_total_bits(pack_model(design, {design.make_initial_wiring(), VoteTables(design.tables)})),
              expected);
}

TEST(DistriHd, KernelsMatchReferenceModelOnRandomDesigns) {
    for (uint64_t seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const DistriDesign design = make_random_design(random);
        const NoisyImages data(design.features.image, design.tables.classes, 70, random);
        const DistriModel expected = reference::train_distrihd(design, data.get_images());

        MemoryImages memories = pack_model(design, expected);
        const auto predictions = reference::predict_distrihd(design, memories, data.pixels);
        DistriDesign corrupted_design = design;
        for (auto& [name, memory] : memories) memory.inject_errors(0.05, random);
        corrupted_design.thresholds = memories["thresholds"].bytes;
        const DistriModel corrupted_model{unpack_wiring(design.features, memories),
                                          unpack_tables(design.tables, memories)};
        const auto corrupted_predictions = reference::predict_distrihd(design, memories, data.pixels);

        test::for_each_simd_target([&] {
            EXPECT_TRUE(train_distrihd(design, data.get_images()) == expected);
            EXPECT_EQ(predict_distrihd(design, expected, data.pixels), predictions);
            EXPECT_EQ(predict_distrihd(corrupted_design, corrupted_model, data.pixels),
                      corrupted_predictions);
        });
    }
}

TEST(DistriHd, WeightsSaturate) {
    test::for_each_simd_target([] {
        VoteTables tables({1, 1, 1, 3});
        std::vector<int8_t> weights(32, -1);
        for (int i = 0; i < 200; ++i) tables.update_weights(std::vector<uint32_t>{1}, 0, {1, 0, -1}, weights);
        EXPECT_EQ(std::vector(&weights[15], &weights[19]), (std::vector<int8_t>{-1, 127, -1, -128}));
        EXPECT_EQ(tables.get_group(1, 0), 0b001);
    });
}

TEST(DistriHd, SelectedDesignsMeetBudgetAndAccuracy) {
    Random random(1);
    const NoisyImages data({12, 10, 1}, 4, 700, random);
    const LabelledImages training = data.get_images().get_slice(0, 600),
                         test = data.get_images().get_slice(600, 100);
    for (const auto rule : {TrainingRule::count, TrainingRule::online, TrainingRule::retrain}) {
        for (const bool sparse : {false, true}) {
            DistriRequest request{{{{12, 10, 1}, 0, 0, 0, 0}, {}, {0, 1, 0, 4}, sparse, rule, {0, 0}, 2},
                                  4000};
            const DistriDesign design =
                search_design(request, training).value_or(DistriSearchResult{}).design;
            const DistriModel model = train_distrihd(design, training);
            EXPECT_LE(get_total_bits(pack_model(design, model)), 4000);
            const auto predictions = predict_distrihd(design, model, test.pixels);
            size_t correct_count = 0;
            for (size_t i = 0; i < 100; ++i) correct_count += predictions[i] == test.labels[i] ? 1 : 0;
            EXPECT_GE(correct_count, 85);

            request.budget = 20;
            EXPECT_FALSE(search_design(request, training).has_value());
        }
    }
}

}  // namespace
}  // namespace nearsim
