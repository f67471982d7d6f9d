#include <fmt/format.h>

#include "support/bit_accurate_knn.h"
#include "support/vcd.h"
#include "testbench/knn/small_runs.h"

namespace nearsim::test {
namespace {

const std::string no_speculation = "hardware.threshold.running_mean=false";
const std::string box_tree = "hardware.skip={type: box_tree}";
const std::string kd = "hardware.index.order=kd";

std::string to_csv(const Matrix<uint32_t>& points) {
    std::string text;
    for (size_t row = 0; row < points.rows(); ++row)
        text += fmt::format("{}\n", fmt::join(points.row(row), ","));
    return text;
}

/// Returns the settings for a random combination of hardware options.
StringList make_random_design(const KnnCase& test_case, Random& random) {
    const auto pick_random = [&](const StringList& values) {
        return values[random.next_below(values.size())];
    };
    const std::string type = pick_random({"bdu_array", "bdu_array", "refill_array", "parallel_array"});
    std::string array = fmt::format("type: {}, lanes: {}, bits: {}", type, test_case.lanes, test_case.bits);
    if (type != "parallel_array") array += test_case.interval ? ", bound: interval" : "";
    if (type != "refill_array")
        array += fmt::format(", columns: {}, encoding: {}", test_case.columns,
                             test_case.dimension_wise ? "dimension_wise" : "uniform");
    if (type == "bdu_array") array += fmt::format(", overlap_drain: {}", test_case.overlap_drain);
    return {"hardware.array={" + array + "}",
            fmt::format("k={}", test_case.k),
            fmt::format("hardware.threshold.previous_knn={}", test_case.previous_knn),
            fmt::format("hardware.topk={{drain: {}, insert_latency: {}}}",
                        test_case.drain_all ? "all" : "filtered", test_case.insert_latency),
            fmt::format("hardware.index={{order: {}, query_order: {}}}",
                        pick_random({"file", "morton", "kd"}), pick_random({"file", "morton"})),
            "hardware.skip=" + pick_random({"false", "{fanout: 2, testers: 1}", "true",
                                            type == "bdu_array" ? "{type: prefix_filter}" : "{fanout: 5}"})};
}

TEST(FastKnn, RandomOptionCombinationsAreExactInLtAndAt) {
    const ScratchDirectory scratch;
    for (uint64_t seed = 0; seed < 60; ++seed) {
        KnnCase test_case = KnnCase::make_random(seed);
        Random random(seed, 1);
        const StringList design = make_random_design(test_case, random);
        SCOPED_TRACE(fmt::format("seed {}: {}", seed, fmt::join(design, " ")));
        const auto references = scratch.write("r.csv", to_csv(test_case.references));
        const auto queries = scratch.write("q.csv", to_csv(test_case.queries));
        const StringList csv_settings{"data.reference.separator=comma", "data.queries.separator=comma"};
        const auto run = run_knn_on_files(references, queries, design + csv_settings);

        test_case.window = 0;
        std::string expected = "query,rank,index,distance,valid\n";
        for (size_t at = 0; const BitAccurateEntry& entry : run_bit_accurate_reference(test_case).results) {
            expected += fmt::format("{},{},{},{},1\n", at / test_case.k, at % test_case.k, entry.index,
                                    entry.distance);
            ++at;
        }
        EXPECT_EQ(run.read_output_file("neighbors.csv"), expected);
        EXPECT_EQ(run.get_counter("link_stall_cycles"), 0);
        if (seed % 3 == 0) {
            EXPECT_EQ(run_knn_on_files(references, queries, design + csv_settings + StringList{"timing=at"})
                          .summary["counters"],
                      run.summary["counters"]);
        }
    }
}

const std::vector<StringList> fast_designs{
    {kd, box_tree},
    {"hardware.index={order: morton, query_order: morton}", "hardware.skip.type=prefix_filter"},
    {"hardware.array={type: parallel_array}", kd, box_tree},
    {"hardware.array={type: refill_array}"}};

TEST(FastKnn, ResultsAreCorrectWithDramStallsTilingAndSpeculation) {
    const std::string expected = run_small_lidar({no_speculation}).read_output_file("neighbors.csv");
    for (const StringList& design : fast_designs) {
        SCOPED_TRACE(design.front());
        const StringList dram = design + StringList{no_speculation, "hardware.memory.preset=ddr4_2400",
                                                    "hardware.scratchpad.size=4KiB"};
        const auto lt = run_small_lidar(dram);
        const auto at = run_small_lidar(dram + StringList{"timing=at"});
        EXPECT_NEAR(lt.get_cycles(), at.get_cycles(), 0.05 * at.get_cycles());
        EXPECT_EQ(at.read_output_file("neighbors.csv"), expected);
        const StringList stall_settings{"timing=at", "links.stalls.probability=0.3",
                                        "hardware.controller.dataflow=tiles_outermost"};
        EXPECT_EQ(run_small_lidar(dram + stall_settings).read_output_file("neighbors.csv"), expected);
        // The scoreboard checks every entry that is marked valid against the exact result.
        EXPECT_GT(run_small_lidar(design + StringList{"hardware.threshold.running_mean.multiplier=1"})
                      .get_metric("valid_fraction"),
                  0.3);
    }
}

TEST(FastKnn, WaveformsMatchCounters) {
    for (const StringList& design : fast_designs) {
        SCOPED_TRACE(design.front());
        const StringList settings = design + StringList{"data.queries.limit=5"};
        const auto run = run_small_lidar(settings + StringList{"--vcd"});
        EXPECT_EQ(run.summary, run_small_lidar(settings).summary);
        const auto states = Vcd(run.get_output_path("wave.vcd")).sample_on_clock_edges("nearsim.array.state");
        EXPECT_EQ(std::ranges::count(states, 1), run.get_counter("compute_cycles"));
        EXPECT_EQ(std::ranges::count(states, 2), run.get_counter("drain_cycles"));
    }
}

TEST(FastKnn, IdenticalAndCollinearPointsNeedFewBatches) {
    const ScratchDirectory scratch;
    std::string identical_points, collinear_points;
    for (int i = 0; i < 4096; ++i) {
        identical_points += "7,7,7\n";
        collinear_points += fmt::format("{0},{0},9\n", i * 1237 % 4096);
    }
    for (const std::string& points : {identical_points, collinear_points}) {
        const auto file = scratch.write("p.csv", points);
        const auto run = run_knn_on_files(file, file, {kd, box_tree, "k=100", "data.queries.limit=20"});
        EXPECT_EQ(run.get_metric("recall"), 1);
        EXPECT_LE(run.summary["blocks"]["skipper"]["counters"]["batches_run"], 3 * 20);
    }
}

/// Runs four 1-D references (1, 15, 14, 0) against a query at 0.
Simulation run_four_point_example(const StringList& settings) {
    const ScratchDirectory scratch;
    return run_knn_on_files(scratch.write("r.csv", "1\n15\n14\n0\n"), scratch.write("q.csv", "0\n"),
                            StringList{"k=1"} + settings);
}

TEST(FastKnn, RefillArrayMatchesAnalyticalCycleCounts) {
    const auto one_lane =
        run_four_point_example({"hardware.array={type: refill_array, lanes: 1, bits: 4, bound: interval}"});
    // With one lane, reference 1 takes 4 + 1 cycles, 15 and 14 terminate after one level each, and 0 takes 4
    // + 1.
    EXPECT_EQ(one_lane.get_counter("compute_cycles"), 10);
    EXPECT_EQ(one_lane.get_counter("drain_cycles"), 2);
    // With two lanes, references 1 and 15 compute for 4 cycles and drain in cycles 5 and 6. Reference 14
    // computes only in cycle 6, and 0 in cycles 7 to 10.
    const auto two_lanes =
        run_four_point_example({"hardware.array={type: refill_array, lanes: 2, bits: 4, bound: interval}"});
    EXPECT_EQ(two_lanes.get_counter("compute_cycles"), 9);
    EXPECT_EQ(two_lanes.get_counter("drain_cycles"), 2);
    EXPECT_EQ(two_lanes.get_counter("lane_bit_cycles"), 13);
}

TEST(FastKnn, BoxTreeAndIndexBuilderMatchAnalyticalCycleCounts) {
    const auto run = run_four_point_example({"hardware.array={type: parallel_array, lanes: 2, bits: 4}",
                                             "hardware.index={order: kd, width: 1}", box_tree});
    // One cycle each to read the node, test its boxes, visit the batch {0, 1} and return.
    EXPECT_EQ(run.get_counter("skip_cycles"), 4);
    EXPECT_EQ(run.get_counter("compute_cycles"), 1);
    // Six passes over four records (index, load, count, partition, store, write), one histogram sum, two
    // boxes.
    EXPECT_EQ(run.get_counter("index_build_cycles"), 6 * 4 + 32 + 2);
}

TEST(FastKnn, PruningReducesCyclesAndItsOverheadIsAccountedFor) {
    const StringList common_settings{"data.queries.limit=500", no_speculation};
    const auto full_scan = run_small_lidar(common_settings);
    const auto pruned = run_small_lidar(common_settings + StringList{kd, box_tree});
    EXPECT_LT(2 * pruned.get_cycles(), full_scan.get_cycles());
    EXPECT_GT(pruned.get_counter("index_build_cycles"), 0);
    for (const char* block : {"index", "skipper"}) {
        EXPECT_GT(pruned.summary["blocks"][block]["area_mm2"], 0.01);
        EXPECT_GT(pruned.summary["blocks"][block]["dynamic_energy_pj"],
                  pruned.summary["blocks"][block]["clock_energy_pj"]);
    }
    EXPECT_TRUE(Simulation(get_bundled_scenario("knn-fast.yaml"), {"data.queries.limit=10"})
                    .summary["warnings"]
                    .empty());
}

TEST(KnnFrames, EachFrameIsMatchedAgainstPreviousFrame) {
    const ScratchDirectory scratch;
    const StringList files{scratch.write("0.csv", "0,0\n9,9\n5,5\n"), scratch.write("1.csv", "8,8\n1,0\n"),
                           scratch.write("2.csv", "2,0\n")};
    const Simulation run(get_bundled_scenario("knn-frames.yaml"),
                         {"k=1", fmt::format("data.frames=[{{path: {}}}]", fmt::join(files, "}, {path: "))});
    EXPECT_EQ(run.read_output_file("neighbors.1.csv"),
              "query,rank,index,distance,valid\n0,0,1,2,1\n1,0,0,1,1\n");
    EXPECT_EQ(run.read_output_file("neighbors.2.csv"), "query,rank,index,distance,valid\n0,0,1,1,1\n");
    const auto frames = read_csv_rows(run.get_output_path("frames.csv"));
    ASSERT_EQ(frames.size(), 2);
    EXPECT_EQ(std::stoull(frames[0][3]) + std::stoull(frames[1][3]), run.get_cycles());
    EXPECT_DOUBLE_EQ(run.get_metric("frames_per_second"), 2 * 500e6 / run.get_cycles());
    EXPECT_NEAR(run.get_metric("energy_per_frame_pj"), run.summary["energy_pj"].get<double>() / 2, 1e-6);
}

TEST(KnnFrames, GeneratedScansDefaultToConsecutiveFrames) {
    const auto make_scan_source = [](const char* frame) {
        return fmt::format("{{generate: {{beams: 8, steps: 64{}}}}}", frame);
    };
    for (const auto& [scenario, keys] : {std::pair{"knn-frames.yaml", "data.frames=[{}, {}]"},
                                         {"icp.yaml", "data={{target: {}, source: {}}}"}}) {
        const auto get_cycles = [&, file = scenario, format_string = keys](const char* frame) {
            return Simulation(get_bundled_scenario(file),
                              {fmt::format(fmt::runtime(format_string), make_scan_source(""),
                                           make_scan_source(frame))})
                .get_cycles();
        };
        EXPECT_EQ(get_cycles(""), get_cycles(", frame: 1"));
        EXPECT_NE(get_cycles(""), get_cycles(", frame: 0"));
    }
}

TEST(Icp, RecoversKnownRigidTransform) {
    const ScratchDirectory scratch;
    std::string target, source;
    Random random(5);
    const double cosine = std::cos(0.03), sine = std::sin(0.03);
    for (int i = 0; i < 3000; ++i) {
        std::array<double, 3> p{random.next_uniform(0, 10), random.next_uniform(0, 10),
                                random.next_uniform(0, 10)};
        p[i % 3] = -3;
        target += fmt::format("{}\n", fmt::join(p, " "));
        const double x = p[0] - 0.3, y = p[1] + 0.1;
        source += fmt::format("{} {} {}\n", cosine * x + sine * y, cosine * y - sine * x, p[2] - 0.2);
    }
    const auto ground_truth = scratch.write(
        "t.txt", fmt::format("{0} {1} 0 0.3\n{2} {0} 0 -0.1\n0 0 1 0.2\n0 0 0 1\n", cosine, -sine, sine));
    const Simulation run(get_bundled_scenario("icp.yaml"),
                         {fmt::format("data={{target: {{path: {}}}, source: {{path: {}}}, truth: {}}}",
                                      scratch.write("a.xyz", target).string(),
                                      scratch.write("b.xyz", source).string(), ground_truth.string())});
    EXPECT_LT(run.get_metric("translation_error_m"), 1e-4);
    EXPECT_LT(run.get_metric("rotation_error_deg"), 1e-3);
    const auto iterations = read_csv_rows(run.get_output_path("iterations.csv"));
    EXPECT_LT(std::stoull(iterations.back()[3]), std::stoull(iterations.front()[3]))
        << "the index is built once";
}

TEST(Icp, AlignsTheRealScans) {
    NEARSIM_REQUIRE_DATA();
    const Simulation run(get_bundled_scenario("published/icp-small-gicp.yaml"), {});
    EXPECT_LT(run.get_metric("translation_error_m"), 0.05);
    EXPECT_LT(run.get_metric("rotation_error_deg"), 0.5);
}

}  // namespace
}  // namespace nearsim::test
