#include "nearsim/algorithms/knn_store/example_store.h"

#include <gtest/gtest.h>

namespace nearsim {
namespace {

Prototypes make_1d_prototypes(const std::vector<uint8_t>& coordinates, const std::vector<uint64_t>& weights) {
    Prototypes prototypes{{0, 1}, weights};
    prototypes.points.values = coordinates;
    return prototypes;
}

TEST(ExampleStore, RoundsFeaturesToNearestLevel) {
    Prototypes all_values{{1, 259}, {1}};
    for (size_t d = 0; d < 259; ++d) all_values.points.values[d] = d;
    for (unsigned bits = 1; bits <= 8; ++bits) {
        ExampleStore store({259, bits, StoragePolicy::random}, 0);
        store.add_examples(3, all_values);
        EXPECT_EQ(store.image.values.size(), 1 + (259 * bits + 7) / 8);
        const auto [points, classes] = store.get_examples();
        EXPECT_EQ(classes, std::vector<uint8_t>{3});
        const double step = 255.0 / ((1 << bits) - 1);
        for (size_t d = 0; const uint8_t level : std::get<Matrix<uint8_t>>(points).values)
            EXPECT_EQ(level, std::round(std::round(all_values.points.values[d++] / step) * step))
                << bits << " bits";
    }
}

TEST(ExampleStore, WritesOnlyTheSlotsThatChange) {
    ExampleStore store({1, 8, StoragePolicy::random}, 0);
    store.add_examples(0, make_1d_prototypes({10, 11, 12, 13, 14}, {1, 1, 1, 1, 1}));
    const Matrix<uint8_t> before = store.image;
    Random random(1);
    uint64_t macs = 0;
    store.shrink_classes(2, random, macs);
    store.add_examples(1, make_1d_prototypes({20, 21}, {1, 1}));
    size_t written_bytes = 0;
    Matrix<uint8_t> replayed = before;
    for (const RowRange bytes : store.find_changed_ranges(before)) {
        std::copy_n(&store.image.values[bytes.first], bytes.size(), &replayed.values[bytes.first]);
        written_bytes += bytes.size();
    }
    EXPECT_TRUE(replayed == store.image);
    EXPECT_EQ(written_bytes, 2 * 2 + 1);
    EXPECT_EQ(macs, 0);
}

TEST(Prototypes, KMeansFindsClusterMeans) {
    Random random(1);
    uint64_t macs = 0;
    const Prototypes centres =
        run_k_means(make_1d_prototypes({0, 2, 4, 200, 210}, {}).points, 2, 3, random, macs);
    const size_t low_index = centres.points.values[0] < 100 ? 0 : 1;
    EXPECT_EQ(centres.points.values[low_index], 2);
    EXPECT_EQ(centres.weights[low_index], 3);
    EXPECT_EQ(centres.points.values[1 - low_index], 205);
    EXPECT_EQ(macs, 3 * (5 * 2 + 5 + 2));
}

TEST(Prototypes, MergeMinimisesAddedSquaredError) {
    // The pair with weights (50, 50) is closer, but merging it would add more squared error.
    Prototypes prototypes = make_1d_prototypes({0, 10, 100, 120}, {50, 50, 3, 1});
    uint64_t macs = 0;
    merge_prototypes(prototypes, 3, macs);
    EXPECT_EQ(prototypes.weights, (std::vector<uint64_t>{50, 50, 4, 0}));
    EXPECT_EQ(prototypes.points.values[2], 105);
}

}  // namespace
}  // namespace nearsim
