#include <gmock/gmock.h>

#include "nearsim/core/error.h"
#include "nearsim/io/trace.h"
#include "support/command.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;

const StringList timing_levels{"timing=lt", "timing=at"};

Simulation run_replay(const StringList& settings) { return {get_bundled_scenario("memory.yaml"), settings}; }

Simulation run_replay_from_text(const std::string& trace, const StringList& settings) {
    const ScratchDirectory scratch;
    return run_replay(StringList{"data.trace.path=" + scratch.write("a.trace", trace).string()} + settings);
}

const nlohmann::json& get_memory_summary(const Simulation& run) {
    return run.summary.at("blocks").at("memory");
}

struct Dramsim3Result {
    const char* scenario;
    double gb_s, pj_per_bit;
    /// Maximum relative bandwidth difference between timing=lt and timing=at.
    double lt_tolerance = 0.05;
};

std::ostream& operator<<(std::ostream& stream, const Dramsim3Result& row) { return stream << row.scenario; }

class Dramsim3Table : public testing::TestWithParam<Dramsim3Result> {};

TEST_P(Dramsim3Table, MatchesBandwidthAndEnergyWithLegalCommands) {
    NEARSIM_REQUIRE_DATA();
    const Dramsim3Result& row = GetParam();
    const std::string name = row.scenario;
    const auto scenario = get_bundled_scenario("published/ddr4-" + name + ".yaml");
    const Simulation at(scenario, {"links.check=false"}), lt(scenario, {"links.check=false", "timing=lt"});
    const double gb_s = at.get_metric("bandwidth_gb_s");
    EXPECT_NEAR(gb_s, row.gb_s, (name.ends_with("mixed") ? 0.1 : 0.05) * row.gb_s);
    EXPECT_NEAR(at.get_metric("energy_pj_per_bit"), row.pj_per_bit, 0.1 * row.pj_per_bit);
    EXPECT_NEAR(lt.get_metric("bandwidth_gb_s"), gb_s, row.lt_tolerance * gb_s);
    EXPECT_NEAR(lt.get_metric("energy_pj_per_bit"), row.pj_per_bit, 0.1 * row.pj_per_bit);
}

INSTANTIATE_TEST_SUITE_P(Replay, Dramsim3Table,
                         testing::Values(Dramsim3Result{"2400-seq-read", 15.08, 9.91},
                                         Dramsim3Result{"2400-rand-read", 11.20, 18.03},
                                         Dramsim3Result{"2400-mixed", 10.89, 17.95},
                                         Dramsim3Result{"2400-interleaved-seq-read", 18.32, 9.19},
                                         Dramsim3Result{"2400-two-ranks-seq-read", 14.96, 13.76},
                                         Dramsim3Result{"2400-two-ranks-rand-read", 16.91, 19.86},
                                         Dramsim3Result{"2400-two-ranks-mixed", 15.54, 20.28, 0.1},
                                         Dramsim3Result{"3200-seq-read", 16.93, 9.82},
                                         Dramsim3Result{"3200-rand-read", 11.28, 20.17},
                                         Dramsim3Result{"3200-mixed", 11.04, 20.03}));

TEST(Replay, UnloadedLatenciesMatchDramsim3) {
    struct Latencies {
        std::string preset;
        uint64_t hit, closed, conflict;
    };
    for (const auto& [preset, hit, closed, conflict] :
         {Latencies{"ddr4_2400", 22, 39, 56}, Latencies{"ddr4_3200", 27, 49, 71}}) {
        for (const std::string& level : timing_levels) {
            const StringList settings{level, "hardware.memory.preset=" + preset};
            EXPECT_EQ(run_replay_from_text("0x0 READ 0\n", settings).get_cycles(), closed);
            EXPECT_EQ(run_replay_from_text("0x0 READ 0\n0x40 READ 500\n", settings).get_cycles(), 500 + hit);
            EXPECT_EQ(run_replay_from_text("0x0 READ 0\n0x20000 READ 500\n", settings).get_cycles(),
                      500 + conflict);
        }
    }
}

TEST(Replay, DramEnergyMatchesIddCurrents) {
    for (const std::string& level : timing_levels) {
        const Simulation run = run_replay_from_text("0x0 READ 0\n0x40 WRITE 10000\n", {level});
        // The refresh at cycle 9,360 closes the row before the write; the run includes the write's data
        // burst.
        const double cycles = 10000 + 1 + 17 + 12 + 4, open_cycles = (9360 - 1) + (17 + 12 + 4);
        EXPECT_EQ(run.get_cycles(), cycles);
        const double activation = 48 * (39 + 17) - 43 * 39 - 34 * 17;
        const double ma_cycles = 2 * activation + (135 - 43) * 4 + (123 - 43) * 4 + (250 - 43) * 420 +
                                 43 * open_cycles + 34 * (cycles - open_cycles);
        EXPECT_NEAR(run.summary.at("energy_pj"), 8 * 1.2 * 0.83 * ma_cycles, 1e-3);
        EXPECT_NEAR(run.summary.at("leakage_energy_pj"), 8 * 1.2 * 0.83 * 34 * cycles, 1e-3);
    }
}

TEST(Replay, ChannelsAddBandwidthAndClosedPagesHaveNoHits) {
    for (const std::string& level : timing_levels) {
        const StringList stream{level, "data.trace.generate={kind: sequential, requests: 2000}",
                                "hardware.memory.check_commands=true",
                                "hardware.memory.mapping=[row, rank, bank, column, group, channel]"};
        const Simulation one = run_replay(stream);
        EXPECT_GT(one.get_metric("share_of_peak"), 0.97);
        EXPECT_GT(one.get_metric("row_hit_rate"), 0.98);
        const Simulation two = run_replay(stream + StringList{"hardware.memory.channels=2"});
        EXPECT_NEAR(two.get_metric("bandwidth_gb_s") / one.get_metric("bandwidth_gb_s"), 2, 0.05);
        EXPECT_EQ(run_replay(stream + StringList{"hardware.memory.page=closed"}).get_metric("row_hit_rate"),
                  0);
    }
}

TEST(Replay, MultiBurstRequestCompletesWithLastBurst) {
    // A memory with timing=at also schedules the blocking calls of a player with timing=lt.
    for (const char* level : {"timing=lt", "timing=at", "hardware.player.timing=lt"}) {
        const Simulation run =
            run_replay_from_text("0x0 READ 0\n", {level, "hardware.player.request_size=4096"});
        EXPECT_EQ(run.get_cycles(), 39 + 63 * 6) << level;
        EXPECT_EQ(get_memory_summary(run).at("actions").at("read_burst"), 64);
    }
}

TEST(Replay, EveryPresetServesEveryRequestUnderStallsAndAtBothLevels) {
    for (const std::string preset : {"ideal", "sram", "ddr4_2400", "mram", "reram", "eflash"}) {
        SCOPED_TRACE(preset);
        const StringList settings{"hardware.memory.preset=" + preset,
                                  "data.trace.generate={requests: 2000, span: 64 MiB, write_share: 0.3}"};
        const Simulation at = run_replay(settings), lt = run_replay(settings + StringList{"timing=lt"});
        const Simulation stalled = run_replay(settings + StringList{"links.stalls.probability=0.3"});
        EXPECT_EQ(at.get_counter("reads") + at.get_counter("writes"), 2000);
        EXPECT_EQ(get_memory_summary(stalled).at("counters").at("written_bytes"),
                  64 * at.get_counter("writes"));
        EXPECT_EQ(get_memory_summary(stalled).at("counters").at("read_bytes"), 64 * at.get_counter("reads"));
        EXPECT_NEAR(lt.get_cycles(), at.get_cycles(), (preset == "ddr4_2400" ? 0.1 : 0.01) * at.get_cycles());
    }
}

TEST(Replay, TracingDoesNotChangeDramTiming) {
    for (const std::string& level : timing_levels) {
        const StringList settings{level, "data.trace.generate={requests: 3000, interval: 9}"};
        EXPECT_EQ(run_replay(settings).summary,
                  run_replay(settings + StringList{"traces.interval=1", "--vcd"}).summary);
    }
}

TEST(Replay, TwoPlayersShareOneDram) {
    const ScratchDirectory scratch;
    const Simulation run(scratch.write("shared.yaml", R"(
pipeline: memory
data: {trace: {generate: {requests: 3000, span: 1 GiB}}}
system:
  blocks: {a: {type: trace_player}, b: {type: trace_player}, memory: {preset: ddr4_2400, check_commands: true}}
  connect: [[a.dma, memory.in], [b.dma, memory.in]]
)"),
                         {});
    const double total_bandwidth = get_memory_summary(run).at("bandwidth_gb_s");
    EXPECT_NEAR(total_bandwidth, 11.2, 0.5);
    for (const auto& player : run.summary.at("workloads")) {
        EXPECT_NEAR(player.at("metrics").at("bandwidth_gb_s"), total_bandwidth / 2, 0.3);
    }
}

TEST(Replay, NvmTimeEnergyAndLifetimeMatchOperationCounts) {
    const StringList times{
        "hardware.memory={preset: eflash, read_time: 20 ns, write_time: 1 us, erase_time: 1 ms}"};
    for (const std::string& level : timing_levels) {
        const Simulation run = run_replay_from_text("0x0 WRITE 0\n0x40 WRITE 0\n0x0 WRITE 0\n0x0 READ 0\n",
                                                    times + StringList{level});
        // The third write erases the block, so it reads and reprograms the 16 programmed words.
        const double ns = (16 + 16) * 1000 + (16 + 8) * 20 + 1e6;
        EXPECT_EQ(run.summary.at("time_ns"), ns);
        EXPECT_NEAR(get_memory_summary(run).at("dynamic_energy_pj"),
                    64 * (32 * 1000 + 24 * 2) + 4096 * 8 * 100, 1);
        EXPECT_NEAR(run.get_metric("lifetime_s"), 1e5 * ns * 1e-9, 1e-6);
    }
    const Simulation mram =
        run_replay_from_text("0x0 WRITE 0\n0x0 WRITE 0\n0x1000 WRITE 0\n", {"hardware.memory.preset=mram"});
    EXPECT_EQ(mram.get_metric("lifetime_runs"), 1e12 / 2);
    EXPECT_EQ(mram.get_metric("blocks_worn"), 2);
}

TEST(Replay, InvalidSettingErrorNamesTheParameter) {
    const ScratchDirectory scratch;
    const std::string out_of_range_trace =
        "data.trace.path=" + scratch.write("far.trace", "0x0 READ 0\n0x200000040 READ 0\n").string();
    for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
             {"hardware.memory.ranks=3", "'ranks' must be a power of two"},
             {"hardware.memory.mapping=[row, bank]", "'mapping' must list"},
             {"hardware.memory.timings.refi=500", "'refi' must be at least"},
             {"hardware.memory.timings.ccd_l=2", "'ccd_l' must be at least 'ccd_s'"},
             {"hardware.memory.supply.idd4r=10", "'idd4r' includes standby"},
             {"hardware.memory.supply.idd0=10", "'idd0' below"},
             {"hardware.memory={preset: mram, cell: pcm}", "no entry for component 'pcm"},
             {out_of_range_trace, "request 2 of the trace has address 0x200000040"}}) {
        const ProcessResult result = run_nearsim(
            {"run", get_bundled_scenario("memory.yaml"), "--out", scratch / "out", "--set", setting});
        EXPECT_EQ(result.status, 2) << setting;
        EXPECT_THAT(result.err, HasSubstr(message));
    }
    EXPECT_EQ(run_replay({out_of_range_trace, "data.trace.wrap=8 GiB"}).get_metric("row_hit_rate"), 0.5);
}

TEST(TraceReader, AcceptsBomCrlfCommentsAndAlternativeSpellings) {
    const ScratchDirectory scratch;
    const auto file = scratch.write(
        "a.trace",
        "\xef\xbb\xbf# a comment\r\n0x1F00  READ\t3\r\n\r\n  2a40 write 010 # late\r\n0X80 P_MEM_WR 7");
    std::vector<std::tuple<uint64_t, bool, uint64_t>> read;
    for (const TraceEntry& entry : read_trace(file))
        read.emplace_back(entry.address, entry.write, entry.cycle);
    EXPECT_EQ(read, (decltype(read){{0x1f00, false, 3}, {0x2a40, true, 10}, {0x80, true, 7}}));
    EXPECT_EQ(read_trace(file, 2).size(), 2);
}

TEST(TraceReader, ErrorReportsLineAndCause) {
    const ScratchDirectory scratch;
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"0x0 READ 0\n0x40,READ,0\n", "a.trace:2: expected"},
             {"0x0 READ 0 64\n", "a.trace:1: expected"},
             {"0xZ0 READ 0\n", "\"0xZ0\" is not a 64-bit hexadecimal address"},
             {"0x10000000000000000 READ 0\n", "64-bit hexadecimal address"},
             {"0x0 WRTIE 0\n", "\"WRTIE\" is neither"},
             {"0x0 READ -1\n", "\"-1\" is not a cycle"},
             {"0x0 READ 1000000000001\n", "is not a cycle"},
             {"# nothing\n", "contains no requests"}}) {
        const auto file = scratch.write("a.trace", text);
        EXPECT_THAT([&] { read_trace(file); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
    }
}

}  // namespace
}  // namespace nearsim::test
