#include <fmt/format.h>

#include "testbench/knn/small_runs.h"

namespace nearsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
namespace fs = std::filesystem;

class Command : public testing::Test {
protected:
    ProcessResult run(const StringList& extra_arguments = {}) const {
        return run_nearsim(StringList{"run", scenario_, "--out", output_directory_} + extra_arguments);
    }
    /// Runs the shell command `script`, in which "$@" expands to the nearsim command line.
    ProcessResult run_in_shell(const std::string& script, const StringList& extra_arguments) const {
        return run_program(StringList{"sh", "-c", script, "sh", NEARSIM_COMMAND, "run", scenario_, "--out",
                                      output_directory_} +
                           extra_arguments);
    }

    ScratchDirectory scratch_;
    fs::path scenario_ =
        scratch_.write("s.yaml", "data: {reference: {generate: {kind: uniform, points: 200}}}\n");
    fs::path output_directory_ = scratch_ / "out";
};

TEST_F(Command, PrintsMetricsAndWritesResultFiles) {
    const ProcessResult result = run();
    ASSERT_EQ(result.status, 0) << result.err;
    for (const char* label : {"cycles", "energy", "area", "recall"})
        EXPECT_THAT(result.out, HasSubstr(label));
    const auto summary = nlohmann::json::parse(read_file(output_directory_ / "summary.json"));
    for (const char* stage : {"load_s", "prepare_s", "simulate_s", "verify_s", "peak_memory_mb"})
        EXPECT_GT(summary["host"][stage], 0);
}

TEST_F(Command, EnergyMatchesActionCountsAndTraceTotals) {
    const auto run = run_small_lidar();
    double total = 0;
    for (const auto& [name, block] : run.summary["blocks"].items()) {
        double dynamic = block["clock_energy_pj"];
        for (const auto& [action, count] : block["actions"].items()) {
            dynamic += count.get<double>() * block["action_prices"][action]["energy_pj"].get<double>();
        }
        EXPECT_NEAR(block["dynamic_energy_pj"], dynamic, 1e-9 * dynamic) << name;
        total += dynamic + block["leakage_energy_pj"].get<double>();
    }
    EXPECT_NEAR(run.summary["energy_pj"], total, 1e-9 * total);
    double traced = 0;
    for (const StringList& row : read_csv_rows(run.get_output_path("energy.csv")))
        traced += std::stod(row[3]) + std::stod(row[4]);
    EXPECT_NEAR(traced, total, 1e-9 * total);
    double array_ns = 0;
    for (const StringList& row : read_csv_rows(run.get_output_path("timing.csv")))
        array_ns += row[2] == "array" ? std::stod(row[3]) : 0;
    EXPECT_EQ(array_ns, 2 * (run.get_counter("compute_cycles") + run.get_counter("drain_cycles")));
}

TEST_F(Command, TraceSizeIsLogarithmicInRunLength) {
    ASSERT_EQ(run({"--set", "data.queries={generate: {kind: drift, points: 20000}}"}).status, 0);
    EXPECT_LT(read_csv_rows(output_directory_ / "timing.csv").size(), 5 * 800);
}

TEST_F(Command, WarnsIfClockExceedsBlockMaximum) {
    EXPECT_THAT(run({"--set", "hardware.clock=5GHz"}).out, HasSubstr("warning: clock=5000 MHz exceeds"));
    EXPECT_TRUE(run_small_lidar().summary["warnings"].empty());
}

TEST_F(Command, ResolvedAndExpandedScenariosReproduceResults) {
    const auto first = run_small_lidar(
        {"hardware.memory={preset: sram, ports: 1}", "hardware.scratchpad.size=2KiB", "technology=45nm_lstp",
         "hardware.threshold.running_mean.multiplier=1.0625", "seed=18446744073709551615"});
    EXPECT_EQ(Simulation(first.get_output_path("scenario.yaml"), {}).summary, first.summary);
    const std::string expanded = run_nearsim({"describe", first.get_output_path("scenario.yaml")}).out;
    EXPECT_THAT(expanded, HasSubstr("[array.out, topk.in]"));
    EXPECT_EQ(Simulation(scratch_.write("system.yaml", expanded), {}).summary, first.summary);
}

TEST_F(Command, PresetOverrideReplacesResolvedPresetValues) {
    const auto slow = run_small_lidar({"hardware.memory.preset=ddr4_2400"});
    EXPECT_EQ(Simulation(slow.get_output_path("scenario.yaml"), {"hardware.memory.preset=ddr4_3200"}).summary,
              run_small_lidar({"hardware.memory.preset=ddr4_3200"}).summary);
}

TEST_F(Command, FinishedRunIsReplacedOnlyBySuccessfulForcedRun) {
    ASSERT_EQ(run({"--vcd"}).status, 0);
    const std::string before = read_file(output_directory_ / "neighbors.csv");
    scratch_.write("out/notes.txt", "mine");
    EXPECT_THAT(run().err, HasSubstr("--force"));
    EXPECT_EQ(run({"--force", "--set", "k=0"}).status, 2);
    EXPECT_EQ(run_in_shell("ulimit -f 20; exec \"$@\"", {"--force", "--set", "k=100"}).status, 1);
    EXPECT_EQ(read_file(output_directory_ / "neighbors.csv"), before);
    EXPECT_TRUE(fs::exists(output_directory_ / "summary.json"));

    ASSERT_EQ(run({"--force", "--set", "k=1"}).status, 0);
    EXPECT_EQ(read_csv_rows(output_directory_ / "neighbors.csv").size(), 200);
    EXPECT_FALSE(fs::exists(output_directory_ / "wave.vcd"));
    EXPECT_EQ(read_file(output_directory_ / "notes.txt"), "mine");
}

TEST_F(Command, ForceDoesNotOverwriteInputFiles) {
    ASSERT_EQ(run().status, 0);
    EXPECT_THAT(
        run({"--force", "--set", "data.reference.path=" + (output_directory_ / "neighbors.csv").string()})
            .err,
        HasSubstr("is an input of this run"));
}

TEST_F(Command, DoesNotOverwriteUserFiles) {
    scratch_.write("out/scenario.yaml", "# mine");
    EXPECT_EQ(run({"--force"}).status, 2);
    EXPECT_EQ(read_file(output_directory_ / "scenario.yaml"), "# mine");
    scratch_.write("out/summary.json", "{}");
    EXPECT_THAT(run({"--force"}).err, HasSubstr("summary.json was not written by nearsim"));
}

TEST_F(Command, FullDiskLeavesNoSummaryAndDirectoryIsReusable) {
    const ProcessResult result = run_in_shell("ulimit -f 400; exec \"$@\"", {"--set", "k=200"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("neighbors.csv"));
    EXPECT_THAT(read_file(output_directory_ / "neighbors.csv"), testing::EndsWith(",1\n"));
    EXPECT_FALSE(fs::exists(output_directory_ / "summary.json"));
    EXPECT_EQ(run().status, 0);
}

TEST_F(Command, InterruptLeavesCompleteTraceRowsAndNoSummary) {
    const std::string script =
        fmt::format(R"("$@" & until [ -s '{}/energy.csv' ]; do sleep 0.05; done; kill $!; wait $!)",
                    output_directory_.string());
    const ProcessResult result =
        run_in_shell(script, {"--set", "data.queries={generate: {kind: drift, points: 500000}}", "--set",
                              "timing=at", "--set", "traces.interval=1"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("interrupted"));
    EXPECT_FALSE(fs::exists(output_directory_ / "summary.json"));
    EXPECT_THAT(read_csv_rows(output_directory_ / "energy.csv"),
                AllOf(testing::Not(testing::IsEmpty()), testing::Each(testing::SizeIs(6))));
}

TEST_F(Command, GeneratedFileMatchesInlineGenerator) {
    const auto file = scratch_ / "points.ply";
    const StringList generate{"generate", "uniform", "--set", "points=200", "--out", file};
    ASSERT_EQ(run_nearsim(generate).status, 0);
    EXPECT_EQ(run_nearsim(generate).status, 2);
    EXPECT_EQ(Simulation(scenario_, {"data.reference.path=" + file.string()}).summary,
              Simulation(scenario_, {}).summary);
}

TEST_F(Command, DescribeSupportsEveryListedKind) {
    EXPECT_THAT(run_nearsim({"describe"}).out,
                AllOf(HasSubstr("bdu_array"), HasSubstr("ddr4_2400"), HasSubstr("lidar")));
    EXPECT_THAT(run_nearsim({"describe", "knn"}).out,
                testing::ContainsRegex("hardware.array.lanes +64 +1 to 65536"));
    EXPECT_THAT(run_nearsim({"describe", "topc"}).err, HasSubstr("did you mean 'topk'"));
    for (const char* kind : {"pipelines", "blocks", "generators", "presets"})
        EXPECT_EQ(run_nearsim({"describe", kind}).status, 0) << kind;
    EXPECT_THAT(run_nearsim({"describe"}).out, testing::ContainsRegex("lidar +generator +One revolution"));
}

TEST_F(Command, SuggestsClosestMatchForUnknownCommand) {
    const ProcessResult result = run_nearsim({"rnu", scenario_});
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.err, "nearsim: unknown command 'rnu'; did you mean 'run'?\n");
    EXPECT_THAT(run_nearsim({scenario_}).err, HasSubstr("needs a command before it"));
}

}  // namespace
}  // namespace nearsim::test
