#include <numeric>

#include "support/vcd.h"
#include "testbench/knn/small_runs.h"

namespace nearsim::test {
namespace {

uint64_t count_cycles_with_value(const Vcd& vcd, const std::string& signal, uint64_t value) {
    return std::ranges::count(vcd.sample_on_clock_edges("nearsim." + signal), value);
}

void expect_final_topk(const Vcd& vcd, const Simulation& run, const std::string& query) {
    size_t slot_count = 0;
    for (const StringList& row : read_csv_rows(run.get_output_path("neighbors.csv"))) {
        if (row[0] != query) continue;
        const std::string slot_scope = "nearsim.topk.column0.place" + row[1];
        EXPECT_EQ(vcd.get_final_value(slot_scope + ".index"), std::stoull(row[2]));
        EXPECT_EQ(vcd.get_final_value(slot_scope + ".distance"), std::stoull(row[3]));
        EXPECT_EQ(vcd.get_final_value(slot_scope + ".valid"), std::stoull(row[4]));
        ++slot_count;
    }
    EXPECT_EQ(slot_count, 8);
}

class KnnWaveform : public testing::TestWithParam<StringList> {};

TEST_P(KnnWaveform, MatchesCountersAndDoesNotChangeResults) {
    const StringList settings = StringList{"data.queries.limit=13"} + GetParam();
    const auto run = run_small_lidar(settings + StringList{"--vcd"});
    const auto untraced = run_small_lidar(settings);
    EXPECT_EQ(run.summary, untraced.summary);
    EXPECT_EQ(run.read_output_file("neighbors.csv"), untraced.read_output_file("neighbors.csv"));

    const Vcd vcd(run.get_output_path("wave.vcd"));
    EXPECT_EQ(vcd.sample_on_clock_edges("nearsim.clock").size(), run.get_cycles());
    EXPECT_EQ(count_cycles_with_value(vcd, "array.state", 1), run.get_counter("compute_cycles"));
    EXPECT_EQ(count_cycles_with_value(vcd, "array.state", 2), run.get_counter("drain_cycles"));
    EXPECT_EQ(count_cycles_with_value(vcd, "array.plane_read", 1), run.get_counter("memory_reads"));
    EXPECT_EQ(count_cycles_with_value(vcd, "previous_knn.seeding", 1), run.get_counter("cache_cycles"));
    const auto lanes = vcd.sample_on_clock_edges("nearsim.array.column0.active_lanes");
    const auto computing = vcd.sample_on_clock_edges("nearsim.array.plane_read");
    EXPECT_EQ(std::inner_product(lanes.begin(), lanes.end(), computing.begin(), uint64_t{0}),
              run.get_counter("lane_bit_cycles"));
    expect_final_topk(vcd, run, "12");
}

INSTANTIATE_TEST_SUITE_P(
    Designs, KnnWaveform,
    testing::Values(StringList{}, StringList{"timing=at", "hardware.topk.drain=all"},
                    StringList{
                        "hardware.array={overlap_drain: true, stop_latency: 1, encoding: dimension_wise}",
                        "hardware.topk.insert_latency=3"},
                    StringList{"hardware.memory.preset=ddr4_2400", "hardware.scratchpad.size=3KiB"}),
    [](const auto& design) { return std::to_string(design.index); });

TEST(KnnWaveformWindow, QueryAndTimeWindowsMatchFullTrace) {
    const Vcd full_trace(run_small_lidar({"--vcd", "data.queries.limit=8"}).get_output_path("wave.vcd"));
    const auto by_query = run_small_lidar({"--vcd", "waveform={first_query: 5, queries: 2}"});
    const Vcd queries(by_query.get_output_path("wave.vcd"));
    EXPECT_EQ(queries.get_value_at("nearsim.controller.query", queries.begin), 5);
    expect_final_topk(queries, by_query, "6");

    const Vcd time(
        run_small_lidar({"--vcd", "waveform={from: 3.1us, to: 4500}"}).get_output_path("wave.vcd"));
    EXPECT_EQ(time.begin, 3'100'000);
    EXPECT_EQ(time.end, 4'500'000);
    for (const Vcd* window : {&queries, &time}) {
        for (const char* name : {"array.state", "array.level", "array.column0.active_lanes",
                                 "array.column0.threshold", "topk.column0.place7.index"}) {
            const std::string signal = std::string("nearsim.") + name;
            for (uint64_t timestamp = window->begin; timestamp < window->end; timestamp += 2000) {
                ASSERT_EQ(window->get_value_at(signal, timestamp), full_trace.get_value_at(signal, timestamp))
                    << signal << " at " << timestamp;
            }
        }
    }
}

TEST(KnnWaveformWindow, ClosesAtTheSizeLimit) {
    const auto run = run_small_lidar({"--vcd", "waveform.limit=50kB"});
    EXPECT_LT(run.read_output_file("wave.vcd").size(), 60'000);
    EXPECT_GT(Vcd(run.get_output_path("wave.vcd")).sample_on_clock_edges("nearsim.clock").size(), 100);
}

TEST(KnnWaveformWindow, RoundTripsThroughGtkwaveConverters) {
    const auto run = run_small_lidar({"--vcd", "data.queries.limit=3"});
    ASSERT_EQ(
        run_program({"vcd2fst", run.get_output_path("wave.vcd"), run.get_output_path("wave.fst")}).status, 0);
    ASSERT_EQ(
        run_program({"fst2vcd", "-o", run.get_output_path("again.vcd"), run.get_output_path("wave.fst")})
            .status,
        0);
    EXPECT_TRUE(Vcd(run.get_output_path("again.vcd")).changes ==
                Vcd(run.get_output_path("wave.vcd")).changes);
}

}  // namespace
}  // namespace nearsim::test
