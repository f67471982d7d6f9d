#include <fmt/format.h>

#include "nearsim/core/error.h"
#include "nearsim/testbench/knn/scoreboard.h"
#include "testbench/knn/small_runs.h"

namespace nearsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_matches_table_row(const StringList& row, const std::string& timing) {
    enum Column {
        data,
        k,
        bits,
        lanes,
        bound,
        drain,
        previous,
        window,
        multiplier,
        columns,
        encoding,
        first_counter
    };
    StringList settings{
        timing, "k=" + row[k], "hardware.topk.drain=" + row[drain],
        "hardware.threshold.previous_knn=" + row[previous],
        fmt::format("hardware.array={{lanes: {}, bits: {}, bound: {}, columns: {}, encoding: {}}}",
                    row[lanes], row[bits], row[bound], row[columns], row[encoding])};
    if (!row[window].empty()) {
        settings.push_back(fmt::format("hardware.threshold.running_mean={{window: {}, multiplier: {}}}",
                                       row[window], row[multiplier]));
    }
    const auto directory = get_data_path("points/" + row[data]);
    const auto run =
        run_knn_on_files(directory / (row[data] == "kitti16" ? "reference.csv.gz" : "reference.csv"),
                         directory / "queries.csv", settings);

    size_t column = first_counter;
    for (const char* name : {"compute_cycles", "drain_cycles", "cache_cycles", "lane_bit_cycles"}) {
        EXPECT_EQ(run.get_counter(name), std::stoull(row[column++])) << name;
    }
    for (const char* name : {"valid_fraction", "recall"})
        EXPECT_NEAR(run.get_metric(name), std::stod(row[column++]), 6e-7) << name;
    uint64_t index_sum = 0;
    for (const StringList& entry : read_csv_rows(run.get_output_path("neighbors.csv")))
        index_sum += std::stoull(entry[2]);
    EXPECT_EQ(index_sum, std::stoull(row[column]));
    EXPECT_EQ(run.get_cycles(), run.get_counter("compute_cycles") + run.get_counter("drain_cycles") +
                                    run.get_counter("cache_cycles") + run.get_counter("transfer_cycles"));
}

TEST(KnnSearch, CountersMatchIndependentModel) {
    NEARSIM_REQUIRE_CYCLE_TABLE();
    const auto rows = read_csv_rows(get_data_path("../expected/knn_cycles.csv"));
    ASSERT_GE(rows.size(), 20);
    for (const StringList& row : rows) {
        SCOPED_TRACE(fmt::format("{}", fmt::join(row, ",")));
        for (const char* timing : {"timing=lt", "timing=at"}) expect_matches_table_row(row, timing);
    }
}

TEST(KnnSearch, ResultsAreExactOnRealPointClouds) {
    NEARSIM_REQUIRE_DATA();
    const StringList settings{"hardware.threshold.previous_knn=true", "data.queries.limit=3000"};
    for (const char* name :
         {"bunny.pcd", "car6.pcd", "colored_cloud.pcd", "cube.ply", "lamppost.pcd", "milk_color.pcd"}) {
        EXPECT_EQ(
            run_knn_on_files(get_data_path("points/pcl") / name, get_data_path("points/pcl") / name, settings)
                .get_metric("recall"),
            1)
            << name;
    }
    const auto scans = get_data_path("points/small_gicp");
    EXPECT_EQ(run_knn_on_files(scans / "target.ply", scans / "source.ply", settings).get_metric("recall"), 1);
}

TEST(KnnSearch, SingleApproximatelyTimedLinkDoesNotChangeResults) {
    EXPECT_EQ(run_small_lidar({"hardware.array.timing=at"}).summary, run_small_lidar().summary);
}

TEST(KnnSearch, AutoSizedScratchpadHoldsOnlyReferences) {
    const auto get_area = [](const char* queries) {
        return run_small_lidar({"hardware.scratchpad.size=0", queries})
            .summary["blocks"]["scratchpad"]["area_mm2"];
    };
    EXPECT_EQ(get_area("data.queries.limit=2"), get_area("data.queries.limit=200"));
}

TEST(KnnSearch, ResultsAreIndependentOfThreadCount) {
    const StringList settings{"data.queries.limit=2000"};
    EXPECT_EQ(Simulation(get_bundled_scenario("specnn.yaml"), settings + StringList{"--threads=1"}).summary,
              Simulation(get_bundled_scenario("specnn.yaml"), settings + StringList{"--threads=3"}).summary);
}

TEST(KnnSearch, DroppingPointsPreservesOriginalIndices) {
    const ScratchDirectory scratch;
    const auto run =
        run_knn_on_files(scratch.write("r.xyz", "nan 0 0\n10000 0 0\n0 inf 0\n10003 0 0\n10001 0 0\n"),
                         scratch.write("q.xyz", "nan nan nan\n10003 0 1\n"), {"k=2"});
    EXPECT_EQ(run.read_output_file("neighbors.csv"),
              "query,rank,index,distance,valid\n1,0,3,1,1\n1,1,4,5,1\n");
    EXPECT_EQ(run.summary["data"]["dropped_references"], 2);
    EXPECT_EQ(run.summary["data"]["dropped_queries"], 1);
}

TEST(KnnSearch, WarnsAboutOutlierThatDegradesQuantisation) {
    const ScratchDirectory scratch;
    std::string inliers;
    for (int i = 0; i < 50; ++i) inliers += fmt::format("{}\n", 5e6 + 0.25 * i);
    const auto queries = scratch.write("q.csv", inliers);
    EXPECT_TRUE(run_knn_on_files(queries, queries, {"k=2"}).summary["warnings"].empty());
    const auto with_outlier = run_knn_on_files(scratch.write("r.csv", inliers + "0\n"), queries, {"k=2"});
    EXPECT_NE(with_outlier.summary["warnings"].dump().find("outliers"), std::string::npos);
}

TEST(KnnSearch, IdenticalPointsAreOrderedByIndex) {
    const ScratchDirectory scratch;
    std::string identical_points;
    for (int i = 0; i < 3000; ++i) identical_points += "1.5,-2\n";
    const auto file = scratch.write("same.csv", identical_points);
    const auto rows = read_csv_rows(
        run_knn_on_files(file, file, {"k=70", "data.queries.limit=1"}).get_output_path("neighbors.csv"));
    ASSERT_EQ(rows.size(), 70);
    for (const StringList& row : rows) EXPECT_EQ(row[2], row[1]);
}

TEST(KnnSearch, QuantisesWithOneScaleAndRoundsHalfUp) {
    const ScratchDirectory scratch;
    // The range of 6 maps to 3 quantisation steps: x is 0, 0.5 -> 1 and 3; y is 0, 0 and 0.25 -> 0.
    const auto references = scratch.write("r.csv", "-1,7\n0,7\n5,7.5\n");
    const StringList settings{"k=3", "hardware.array.bits=2", "data.queries.limit=1"};
    const auto get_distances = [&](const StringList& extra_settings) {
        StringList result;
        for (const StringList& row :
             read_csv_rows(run_knn_on_files(references, references, settings + extra_settings)
                               .get_output_path("neighbors.csv")))
            result.push_back(row[3]);
        return result;
    };
    EXPECT_THAT(get_distances({}), ElementsAre("0", "1", "9"));
    EXPECT_THAT(get_distances({"data.range={low: [-1, 7], high: 17}"}), ElementsAre("0", "0", "1"));
    EXPECT_THAT([&] { get_distances({"data.range={low: 0, high: 9}"}); },
                ThrowsMessage<std::runtime_error>(HasSubstr("outside data.range")));
}

TEST(KnnSearch, CoarseQuantisationReducesUnquantisedRecall) {
    const auto run = run_small_lidar({"hardware.array.bits=4", "hardware.threshold.running_mean=false"});
    EXPECT_EQ(run.get_metric("recall"), 1);
    EXPECT_LT(run.get_metric("recall_unquantised"), 0.9);
}

TEST(KnnSearch, HighDimensionalDataIsVerifiedOnSampleUnlessVerifyIsFull) {
    const StringList settings{"data.reference.generate={kind: uniform, dimensions: 200, points: 15700}",
                              "hardware.array.bits=1",
                              "data.queries.generate={kind: drift, dimensions: 200, points: 34}"};
    const auto get_checked_count = [&](const std::string& verify) {
        return Simulation(get_bundled_scenario("bitnn.yaml"), settings + StringList{verify})
            .summary["verification"]["checked"];
    };
    EXPECT_EQ(get_checked_count("verify=auto"), 32);
    EXPECT_EQ(get_checked_count("verify=full"), 34);
}

class KnnScoreboard : public testing::Test {
protected:
    static PointSet make_1d_points(const std::vector<uint32_t>& xs) {
        PointSet points;
        points.values.columns = points.quantised.columns = 1;
        points.values.values.assign(xs.begin(), xs.end());
        points.quantised.values = xs;
        return points;
    }
    /// Checks correct results for query 0, and `first` and `second` as the results for query 1 (at x = 11).
    static double compute_recall(Neighbor first, Neighbor second, bool speculative) {
        Matrix<Neighbor> results(0, 2);
        results.values = {{0, 0, true}, {81, 3, true}, first, second};
        return check_neighbors(make_1d_points({0, 10, 13, 9, 30}), make_1d_points({0, 11}), results, {0, 1},
                               speculative)
            .quantised;
    }
    static void expect_check_error(Neighbor first, Neighbor second, bool speculative, const char* message) {
        EXPECT_THAT([&] { compute_recall(first, second, speculative); },
                    ThrowsMessage<CheckError>(testing::AllOf(HasSubstr("query 1:"), HasSubstr(message))));
    }
};

TEST_F(KnnScoreboard, AcceptsExactResultsAndFlaggedSpeculativeEntries) {
    EXPECT_EQ(compute_recall({1, 1, true}, {4, 2, true}, false), 1);
    EXPECT_EQ(compute_recall({1, 1, true}, {3, 4, false}, true), 0.75);
}

TEST_F(KnnScoreboard, DetectsEachErrorType) {
    expect_check_error({1, 1, true}, {4, 3, true}, false, "gives index 2");
    expect_check_error({1, 1, true}, {5, 2, true}, false, "exact distance 4");
    expect_check_error({1, 1, true}, {361, 4, true}, true, "valid index 4");
    expect_check_error({1, 1, true}, {4, 2, false}, false, "speculated");
    expect_check_error({1, 1, true}, {5, 2, false}, true, "speculated");
    expect_check_error({4, 2, true}, {1, 1, true}, false, "out of order");
    expect_check_error({1, 1, true}, {1, 1, true}, false, "twice");
    expect_check_error({1, 1, true}, {4, 5, true}, false, "reference index 5 is out of range");
}

}  // namespace
}  // namespace nearsim::test
