#include <fmt/format.h>

#include "testbench/knn/small_runs.h"

namespace nearsim::test {
namespace {

const std::string ddr4 = "hardware.memory.preset=ddr4_2400";
const std::string sram = "hardware.memory.preset=sram";
const std::string tiled_dataflow = "hardware.controller.dataflow=tiles_outermost";
const std::string no_speculation = "hardware.threshold.running_mean=false";

/// `scratchpad_size` must be smaller than the references.
std::vector<StringList> make_memory_systems(const std::string& scratchpad_size) {
    const std::string scratchpad = "hardware.scratchpad.size=" + scratchpad_size;
    return {{sram},
            {sram, scratchpad},
            {sram, scratchpad, tiled_dataflow},
            {ddr4, "hardware.scratchpad.size=1MiB"},
            {ddr4, scratchpad},
            {ddr4, scratchpad, tiled_dataflow},
            {ddr4, "hardware.scratchpad=false"}};
}

template <class Run>
void expect_lt_matches_at(Run run, const std::string& scratchpad_size) {
    const std::string neighbors = run({}).read_output_file("neighbors.csv");
    for (const StringList& system : make_memory_systems(scratchpad_size)) {
        SCOPED_TRACE(fmt::format("{}", fmt::join(system, " ")));
        const Simulation lt = run(system);
        const Simulation at = run(system + StringList{"timing=at"});
        EXPECT_EQ(lt.read_output_file("neighbors.csv"), neighbors);
        EXPECT_EQ(at.read_output_file("neighbors.csv"), neighbors);
        EXPECT_NEAR(lt.get_cycles(), at.get_cycles(), 0.05 * at.get_cycles());
        EXPECT_NEAR(lt.summary["energy_pj"], at.summary["energy_pj"],
                    0.05 * at.summary["energy_pj"].get<double>());
        EXPECT_GT(lt.get_counter("stall_cycles"), 0);
        for (const char* name : {"compute_cycles", "fetched_bytes"})
            EXPECT_EQ(lt.get_counter(name), at.get_counter(name)) << name;
        for (const char* name : {"reads", "read_bytes", "written_bytes"}) {
            EXPECT_EQ(lt.summary["blocks"]["memory"]["counters"][name],
                      at.summary["blocks"]["memory"]["counters"][name])
                << name;
        }
        EXPECT_EQ(lt.get_counter("link_stall_cycles") + at.get_counter("link_stall_cycles"), 0);
    }
}

TEST(KnnMemory, LtMatchesAtOnKitti) {
    NEARSIM_REQUIRE_DATA();
    expect_lt_matches_at(
        [](const StringList& extra_settings) {
            return run_knn_on_kitti(StringList{"data.queries.limit=200", "links.check=false"} +
                                    extra_settings);
        },
        "256KiB");
}

TEST(KnnMemory, LtMatchesAtOnSyntheticLidar) {
    expect_lt_matches_at(
        [](const StringList& extra_settings) {
            return run_small_lidar(StringList{no_speculation, "data.queries.limit=60"} + extra_settings);
        },
        "4KiB");
}

TEST(KnnMemory, LtEqualsAtOnIdealMemory) {
    auto at = run_small_lidar({"timing=at", "hardware.array.columns=4"}).summary;
    at["timing"] = "lt";
    EXPECT_EQ(at, run_small_lidar({"hardware.array.columns=4"}).summary);
}

TEST(KnnMemory, RandomStallsDoNotChangeResults) {
    auto systems = make_memory_systems("4KiB");
    systems.push_back({"hardware.array={overlap_drain: true, lanes: 24, columns: 3}"});
    for (int seed = 0; const StringList& system : systems) {
        SCOPED_TRACE(fmt::format("{}", fmt::join(system, " ")));
        const StringList settings =
            system + StringList{"data.queries.limit=14", fmt::format("seed={}", ++seed)};
        const auto baseline = run_small_lidar(settings);
        for (const char* timing : {"timing=lt", "timing=at"}) {
            const auto stalled = run_small_lidar(
                settings + StringList{timing, "links.stalls={probability: 0.3, max_cycles: 9}"});
            EXPECT_EQ(stalled.read_output_file("neighbors.csv"), baseline.read_output_file("neighbors.csv"));
            EXPECT_EQ(stalled.get_counter("lane_bit_cycles"), baseline.get_counter("lane_bit_cycles"));
            EXPECT_GT(stalled.get_counter("link_stall_cycles"), 0);
            EXPECT_LT(stalled.get_counter("link_stall_cycles"), stalled.get_cycles());
        }
    }
}

TEST(KnnMemory, PrefetchTradesTrafficForStalls) {
    const StringList settings{ddr4, "hardware.scratchpad.size=3KiB", "timing=at"};
    const auto on_demand = run_small_lidar(settings + StringList{"hardware.array.prefetch=0"});
    const auto prefetching = run_small_lidar(settings + StringList{"hardware.array.prefetch=3"});
    EXPECT_LT(prefetching.get_counter("memory_stall_cycles"), on_demand.get_counter("memory_stall_cycles"));
    EXPECT_GT(prefetching.get_counter("fetched_bytes"), on_demand.get_counter("fetched_bytes"));
    EXPECT_GT(on_demand.get_counter("fetched_bytes"), on_demand.get_counter("used_bytes"));
}

TEST(KnnMemory, DoubleBufferingHidesAllButTheFirstFill) {
    for (const char* timing : {"timing=lt", "timing=at"}) {
        const auto run = run_small_lidar({ddr4, "hardware.scratchpad.size=4KiB", tiled_dataflow, timing});
        const double dma_cycles =
            run.summary["blocks"]["dma"]["utilisation"].get<double>() * run.get_cycles();
        EXPECT_LT(run.get_counter("fill_stall_cycles"), dma_cycles / 4);
    }
}

TEST(KnnMemory, ResultsAreExactWhenKExceedsTileSize) {
    const StringList settings{no_speculation, "k=150", "data.queries.limit=4"};
    EXPECT_EQ(run_small_lidar(settings + StringList{ddr4, tiled_dataflow, "hardware.scratchpad.size=1KiB"})
                  .read_output_file("neighbors.csv"),
              run_small_lidar(settings).read_output_file("neighbors.csv"));
}

TEST(KnnMemory, ScansAndFillsShareASinglePort) {
    const StringList settings{ddr4, tiled_dataflow, "hardware.scratchpad={size: 4KiB, ports: 1}",
                              "hardware.array.columns=30"};
    const uint64_t at = run_small_lidar(settings + StringList{"timing=at"}).get_cycles();
    const auto lt = run_small_lidar(settings);
    EXPECT_NEAR(lt.get_cycles(), at, 0.1 * at);
    EXPECT_THAT(lt.table, testing::HasSubstr("single-port SRAM"));
}

TEST(KnnMemory, WarnsAboutEffectsNotModelledInLt) {
    EXPECT_THAT(run_small_lidar({ddr4, "hardware.memory.check_commands=true"}).table,
                testing::HasSubstr("check_commands=true has no effect"));
    EXPECT_THAT(run_small_lidar({"hardware.memory_controller.depth=1"}).table,
                testing::HasSubstr("requests queue"));
}

TEST(KnnMemory, ReportsBottleneck) {
    EXPECT_THAT(run_small_lidar().table, testing::ContainsRegex("bottleneck +array: "));
    EXPECT_THAT(run_small_lidar({ddr4, "hardware.scratchpad=false"}).table,
                testing::ContainsRegex("bottleneck +memory: .*of peak.*row hits"));
}

TEST(KnnMemory, TransactionsAreRecorded) {
    const auto run = run_small_lidar({"links.record=true", "timing=at", "data.queries.limit=2"});
    EXPECT_THAT(nlohmann::json::parse(run.read_output_file("transactions.json")).dump(),
                testing::HasSubstr("array.out -> topk.in"));
}

std::string make_shared_dram_scenario(const StringList& names) {
    std::string blocks = "    bus: {type: interconnect}\n    dram: {preset: ddr4_2400}\n";
    std::string links = "    - [bus.out, dram.in]\n";
    for (const std::string& name : names) {
        blocks += fmt::format(
            "    {0}: {{type: knn_controller, workload: {{k: {1}}}}}\n    {0}_array: {{type: bdu_array, "
            "prefetch: 4}}\n"
            "    {0}_topk: {{type: topk}}\n",
            name, name.size());
        links += fmt::format(
            "    - [{0}.array, {0}_array.control]\n    - [{0}.topk, {0}_topk.control]\n"
            "    - [{0}_array.out, {0}_topk.in]\n    - [{0}.dma, bus.in]\n    - [{0}_array.memory, bus.in]\n",
            name);
    }
    return "data:\n  reference: {generate: {beams: 16, steps: 128}}\n  queries: {limit: 20}\nsystem:\n  "
           "blocks:\n" +
           blocks + "  connect:\n" + links;
}

TEST(KnnMemory, SharedMemoryContentionIncreasesJobCycles) {
    const ScratchDirectory scratch;
    const Simulation isolated(scratch.write("one.yaml", make_shared_dram_scenario({"left"})), {"timing=at"});
    const Simulation shared(scratch.write("two.yaml", make_shared_dram_scenario({"left", "right"})),
                            {"--vcd"});
    EXPECT_EQ(shared.summary["timing"], "at");
    EXPECT_EQ(shared.read_output_file("neighbors.left.csv"), isolated.read_output_file("neighbors.csv"));
    EXPECT_EQ(read_csv_rows(shared.get_output_path("neighbors.right.csv")).size(), 20 * 5);
    EXPECT_GT(shared.summary["workloads"]["left"]["counters"]["job_cycles"], isolated.get_cycles());
    EXPECT_EQ(Simulation(shared.get_output_path("scenario.yaml"), {}).summary, shared.summary);
}

}  // namespace
}  // namespace nearsim::test
