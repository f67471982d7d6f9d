#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "explore/sweep/sweeps.h"
#include "nearsim/explore/directory_cache.h"
#include "support/ranks.h"
#include "testbench/hdc/classifiers.h"

namespace nearsim::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string twelve_points = "{grid: {hardware.array.lanes: [16, 32, 64], k: [2, 4, 6, 8]}}";

/// Expects `row` to contain every number of the run's summary, bit for bit.
void expect_row_matches_run(const Row& row, const Simulation& run) {
    size_t compared = 0;
    const nlohmann::json flat = run.summary.flatten();
    for (const auto& [pointer, value] : flat.items()) {
        std::string name = pointer.substr(1);
        std::ranges::replace(name, '/', '.');
        const bool in_list = std::isdigit(name[name.rfind('.') + 1]) != 0;
        if (!value.is_number() || in_list || name == "version" || name.contains("action_prices")) continue;
        EXPECT_EQ(std::stod(row.at(row.contains("summary." + name) ? "summary." + name : name)), value)
            << name;
        ++compared;
    }
    EXPECT_GT(compared, 50);
}

TEST(Sweep, PreservesInputFilesAndRemovesStaleReport) {
    const SmallSweep sweep("{grid: {k: [2, 4]}, objectives: [min cycles]}");
    const fs::path out = sweep.directory / "out";
    ASSERT_EQ(sweep.run().status, 0);
    const std::string best = read_file(out / "best.yaml");
    const ProcessResult refined =
        run_nearsim({"sweep", out / "best.yaml", "--set", "sweep.grid={k: [3]}", "--out", out});
    EXPECT_THAT(refined.err, HasSubstr("is an input of this sweep"));
    EXPECT_EQ(read_file(out / "best.yaml"), best);

    ASSERT_EQ(run_nearsim({"report", out}).status, 0);
    sweep.directory.write("out/comparison.html", "user file");
    ASSERT_EQ(sweep.run({"--set", "seed=2"}).status, 0);
    EXPECT_FALSE(exists(out / "report.html"));
    EXPECT_TRUE(exists(out / "comparison.html"));
}

TEST(Sweep, RowsMatchStandaloneRunsForAnyJobCount) {
    const SmallSweep sweep(twelve_points);
    ASSERT_EQ(sweep.run({"--jobs", "1"}).status, 0);
    const auto rows = sweep.read_result_table();
    ASSERT_EQ(rows.size(), 12);
    EXPECT_THAT(get_column(rows, "status"), testing::Each("ok"));
    for (const size_t point : {0, 6, 11}) {
        const Row& row = rows[point];
        expect_row_matches_run(
            row,
            {sweep.scenario, {"k=" + row.at("k"), "hardware.array.lanes=" + row.at("hardware.array.lanes")}});
    }
    EXPECT_FALSE(rows[0].contains("host.load_s"));
    EXPECT_TRUE(sweep.read_result_table("host.csv")[0].contains("host.load_s"));
    ASSERT_EQ(sweep.run({"--jobs", "5"}, "five").status, 0);
    EXPECT_EQ(read_file(sweep.directory / "five/sweep.csv"), read_file(sweep.directory / "out/sweep.csv"));
}

TEST(Sweep, MpiRunProducesSameTable) {
    if (!is_built_with_mpi()) GTEST_SKIP() << "built without MPI";
    const SmallSweep sweep("{list: [{}, {engine: host}], grid: {k: [2, 4, 6, 8]}}");
    ASSERT_EQ(sweep.run().status, 0);
    const ProcessResult result = run_with_mpi(sweep.directory, sweep.make_arguments("ranks"));
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_file(sweep.directory / "ranks/sweep.csv"), read_file(sweep.directory / "out/sweep.csv"));
}

TEST(Sweep, InvalidPointAbortsBeforeAnyRun) {
    for (const auto& [grid, message] :
         {std::pair{"hardware.array.lanes: [16, 0]", "small.yaml:4: 'lanes' must be"},
          {"hardware.array.lane: [16]", "did you mean 'lanes'"},
          {"k: [4, 400, 301]", "[1, 300] (the number of references); in point 1 {k: 400}"},
          {"data.reference.path: [none.csv]", "none.csv: cannot read"}}) {
        const SmallSweep sweep(fmt::format("{{grid: {{{}}}}}", grid));
        for (const ProcessResult& result : {sweep.run(), run_nearsim({"check", sweep.scenario})}) {
            EXPECT_EQ(result.status, 2);
            EXPECT_THAT(result.err, HasSubstr(message));
        }
        EXPECT_FALSE(exists(sweep.directory / "out"));
    }
}

TEST(Sweep, RecordsInvalidAndFailedPointsAndContinues) {
    const SmallSweep sweep("{on_invalid: skip, keep: true, grid: {k: [2, 400, 4, =1+1]}}");
    ASSERT_EQ(sweep.run().status, 0);
    const auto rows = sweep.read_result_table();
    EXPECT_THAT(get_column(rows, "status"), ElementsAre("ok", "invalid", "ok", "invalid"));
    EXPECT_EQ(rows[3].at("k"), "'=1+1");
    const fs::path run_directory = sweep.directory / "out" / rows[0].at("folder");
    EXPECT_EQ(read_csv_rows(run_directory / "neighbors.csv").size(), 2 * 20);

    fs::remove_all(run_directory);
    std::ofstream(run_directory) << "not a directory";
    const ProcessResult result = sweep.run();
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("1 of 4 runs failed"));
    EXPECT_THAT(get_column(sweep.read_result_table(), "status"),
                ElementsAre("failed", "invalid", "ok", "invalid"));
    fs::remove(run_directory);
    EXPECT_THAT(sweep.run().err, HasSubstr("1 to run, 1 reused, 2 invalid"));
    EXPECT_EQ(sweep.read_result_table(), rows);
}

TEST(Sweep, TimeoutFailsOnlyTheAffectedPoint) {
    const SmallSweep sweep(
        "{timeout: 2, list: [{timing: at, data.reference.generate.points: 100000, hardware.array.lanes: 1, "
        "data.queries.generate.points: 100000}, {k: 2}]}");
    EXPECT_EQ(sweep.run({"--jobs", "1"}).status, 1);
    EXPECT_THAT(get_column(sweep.read_result_table(), "message"),
                ElementsAre("the run exceeded sweep.timeout", ""));
    EXPECT_THAT(get_column(sweep.read_result_table(), "status"), ElementsAre("failed", "ok"));
}

TEST(Sweep, ResumesAfterRandomKillsWithSameTable) {
    const SmallSweep sweep("{grid: {k: {from: 1, to: 24, step: 1}}}");
    ASSERT_EQ(sweep.run({}, "expected").status, 0);
    // Starts the sweep, waits until the journal has $lines lines, and kills the sweep $pause seconds later.
    const std::string kill_script = R"(journal=$1 lines=$2 pause=$3; shift 3; "$@" & sweep=$!
        until [ $(cat "$journal" | wc -l) -ge $lines ]; do sleep 0.01; done; sleep $pause; kill -9 $sweep; wait $sweep)";
    Random random(5);
    int kills = 0;
    for (size_t lines = 0; lines < 18; lines += 2 + random.next_below(5)) {
        const StringList command{"sh",
                                 "-c",
                                 kill_script,
                                 "sh",
                                 sweep.directory / "out/journal.jsonl",
                                 std::to_string(lines),
                                 fmt::format("{:.3f}", random.next_uniform(0, 0.02)),
                                 NEARSIM_COMMAND};
        kills += run_program(command + sweep.make_arguments()).status == 128 + SIGKILL ? 1 : 0;
    }
    EXPECT_GE(kills, 2);
    fs::resize_file(sweep.directory / "out/journal.jsonl",
                    file_size(sweep.directory / "out/journal.jsonl") - 100);
    EXPECT_THAT(sweep.run().err, Not(AnyOf(HasSubstr(" 0 reused"), HasSubstr(" 0 to run"))));
    EXPECT_EQ(read_file(sweep.directory / "out/sweep.csv"),
              read_file(sweep.directory / "expected/sweep.csv"));
    EXPECT_THAT(sweep.run().err, HasSubstr("0 to run, 24 reused"));
}

TEST(Sweep, ChangedScenarioOrInputFileInvalidatesResult) {
    SmallSweep sweep("{grid: {k: [1, 2]}}");
    const fs::path points = sweep.directory.write("points.csv", "1,2,3\n4,5,6\n7,8,9\n");
    sweep.directory.write("base.yaml", "extends: 45nm_hp\n");
    const StringList files{
        "--set", "data.reference.path=" + points.string(), "--set",
        "technology=" + sweep.directory.write("prices.yaml", "extends: base.yaml\n").string()};
    EXPECT_THAT(sweep.run(files).err, HasSubstr("2 to run"));
    sweep.set_section("{grid: {k: [3, 02, 1, 3]}}");
    EXPECT_THAT(sweep.run(files).err, HasSubstr("1 to run, 3 reused"));
    EXPECT_THAT(sweep.run(files + StringList{"--set", "seed=2"}).err, HasSubstr("3 to run"));

    const auto modification_time = last_write_time(points);
    sweep.directory.write("points.csv", "1,2,3\n4,5,6\n7,8,1\n");
    last_write_time(points, modification_time);
    EXPECT_THAT(sweep.run(files).err, HasSubstr("3 to run"));
    const StringList before = get_column(sweep.read_result_table(), "energy_pj");
    sweep.directory.write("base.yaml", "extends: 45nm_lstp\n");
    EXPECT_THAT(sweep.run(files).err, HasSubstr("3 to run"));
    EXPECT_NE(get_column(sweep.read_result_table(), "energy_pj"), before);
}

TEST(Sweep, ReportsMeanAndStandardDeviationOverSeeds) {
    const SmallSweep sweep("{grid: {k: [2, 4]}, seeds: 3}");
    ASSERT_EQ(sweep.run().status, 0);
    std::vector<double> cycles;
    for (const char* seed : {"seed=1", "seed=2", "seed=3"})
        cycles.push_back(static_cast<double>(Simulation(sweep.scenario, {"k=4", seed}).get_cycles()));
    const double mean = (cycles[0] + cycles[1] + cycles[2]) / 3;
    const Row row = sweep.read_result_table().at(1);
    EXPECT_DOUBLE_EQ(std::stod(row.at("cycles")), mean);
    EXPECT_NEAR(std::stod(row.at("cycles.std")),
                std::hypot(cycles[0] - mean, cycles[1] - mean, cycles[2] - mean) / std::sqrt(2), 1e-9);
    EXPECT_NE(row.at("cycles.std"), "0");
    EXPECT_EQ(row.at("clock_mhz.std"), "0");
    EXPECT_THAT(get_column(sweep.read_result_table("runs.csv"), "seed"),
                ElementsAre("1", "2", "3", "1", "2", "3"));
}

TEST(Sweep, WritesBestPointAsRunnableScenario) {
    SmallSweep sweep("{grid: {hardware.array.lanes: [4, 16, 64, 256]}, objectives: min cyles}");
    EXPECT_THAT(sweep.run({"--jobs", "1"}).err, HasSubstr("unknown metric 'cyles'; did you mean 'cycles'?"));
    EXPECT_THAT(sweep.run({"--set", "sweep.objectives=[]"}).err, HasSubstr("2 to run, 2 reused"));
    const auto all_rows = sweep.read_result_table();
    sweep.set_section(
        "{grid: {hardware.array.lanes: [4, 16, 64, 256]}, objectives: [min cycles, min area_mm2], "
        "constraints: [recall >= 0.99, area_mm2 <= " +
        all_rows[2].at("area_mm2") + "]}");
    EXPECT_THAT(sweep.run().err, HasSubstr("0 to run"));
    EXPECT_THAT(get_column(sweep.read_result_table(), "feasible"),
                ElementsAre("true", "true", "true", "false"));
    EXPECT_THAT(get_column(sweep.read_result_table("pareto.csv"), "hardware.array.lanes"),
                ElementsAre("64", "16", "4"));
    expect_row_matches_run(all_rows[2], {sweep.directory / "out/best.yaml", {}});

    EXPECT_THAT(sweep.run({"--set", "sweep.constraints=cycles < 1"}).out, HasSubstr("No point meets"));
    EXPECT_FALSE(exists(sweep.directory / "out/best.yaml"));
}

TEST(Sweep, AcceptsObjectiveReportedByOnlySomePoints) {
    const SmallSweep sweep(
        "{grid: {k: [1, 2, 3], engine: [host, accelerator]}, seeds: 2, objectives: min cycles.std}");
    EXPECT_EQ(sweep.run({"--jobs", "1"}).status, 0);
}

TEST(Sweep, ForceRerunsEveryPoint) {
    const SmallSweep sweep("{grid: {k: [2, 4, 2]}, objectives: min cycles}");
    ASSERT_EQ(sweep.run().status, 0);
    const auto metrics = sweep.read_result_table(), times = sweep.read_result_table("host.csv");
    EXPECT_THAT(sweep.run({"--force"}).err, HasSubstr("2 to run"));
    EXPECT_EQ(sweep.read_result_table(), metrics);
    EXPECT_NE(sweep.read_result_table("host.csv"), times);
}

TEST(Sweep, DuplicatesOfInvalidPointAreInvalid) {
    const SmallSweep sweep("{on_invalid: skip, grid: {k: [400, 2, 400]}}");
    ASSERT_EQ(sweep.run().status, 0);
    EXPECT_THAT(get_column(sweep.read_result_table(), "status"), ElementsAre("invalid", "ok", "invalid"));
}

TEST(Sweep, CachedModelsMatchRetrainedModels) {
    const SyntheticImages images;
    const auto paap =
        images.directory.write("paap.yaml",
                               "pipeline: paap_hd\ndata: {train: {path: train.csv}, test: {path: test.csv}}\n"
                               "model: {dimensions: 128}\ndistillation: {steps: 5}\ngate: {held_out: 100}");
    const std::vector<std::tuple<fs::path, std::string, StringList>> cases{
        {images.hdc, "training.engine=host", {"model.levels=4", "bit_errors.rate=0.2", "seed=2"}},
        {images.hdc, "model.precision=int8", {"training.epochs=0", "hardware.clock=100 MHz"}},
        {images.distrihd,
         "training.engine=host",
         {"model.address_bits=0", "bit_errors.rate=0.2", "data.train.limit=250"}},
        {paap,
         "verify=full",
         {"hardware.crossbar.input_bits=2", "hardware.crossbar.sigma=0.5", "gate.rule=share"}}};
    for (const auto& [scenario, base, changes] : cases) {
        std::string list = "{}";
        for (std::string change : changes) list += ", {" + change.replace(change.find('='), 1, ": ") + "}";
        const ProcessResult result = run_nearsim({"sweep", scenario, "--out", images.directory / "out",
                                                  "--set", base, "--set", "sweep.list=[" + list + "]"});
        ASSERT_EQ(result.status, 0) << result.err;
        const auto rows = read_table(images.directory / "out/sweep.csv");
        for (size_t i = 0; i < changes.size(); ++i)
            expect_row_matches_run(rows.at(i + 1), {scenario, {base, changes[i]}});
    }
}

TEST(Sweep, ArtifactCacheComputesEachKeyOnce) {
    const ScratchDirectory directory;
    DirectoryCache cache(directory / "");
    StringList events;
    for (const std::string key : {"a", "b", "a"}) {
        cache.get_or_create(
            key, [&](std::ostream& out) { out << events.emplace_back("made-" + key); },
            [&](std::istream& in) {
                events.push_back("loaded-" + std::string(std::istreambuf_iterator(in), {}));
            });
    }
    EXPECT_THAT(events, ElementsAre("made-a", "made-b", "loaded-made-a"));
}

TEST(Sweep, CommandsReportHowTheyHandleSweepSection) {
    SmallSweep sweep(twelve_points);
    EXPECT_THAT(run_nearsim({"check", sweep.scenario}).err, HasSubstr("checked all 12 runs"));
    const ProcessResult run = run_nearsim({"run", sweep.scenario, "--out", sweep.directory / "out"});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.err, HasSubstr("ignoring the 'sweep' section"));
    EXPECT_THAT(sweep.run().err, HasSubstr("contains a finished run"));
    EXPECT_THAT(run_nearsim({"sweep", get_bundled_scenario("bitnn.yaml")}).err,
                HasSubstr("there is no 'sweep' section"));
}

TEST(Sweep, RejectsUnknownFilesPipesAndLockedJournal) {
    const SmallSweep sweep(twelve_points);
    for (const std::string name : {"sweep.csv", "journal.jsonl"}) {
        fs::create_directory(sweep.directory / name);
        const fs::path file = sweep.directory.write(fs::path(name) / name, "mine");
        EXPECT_EQ(sweep.run({}, name).status, 2);
        EXPECT_EQ(read_file(file), "mine");
    }
    mkfifo((sweep.directory / "pipe.csv").c_str(), 0600);
    EXPECT_THAT(sweep.run({"--set", "data.queries.path=" + (sweep.directory / "pipe.csv").string()}).err,
                HasSubstr("must be a regular file"));
    ASSERT_EQ(sweep.run().status, 0);
    EXPECT_THAT(run_program(StringList{"flock", sweep.directory / "out/journal.jsonl", NEARSIM_COMMAND} +
                            sweep.make_arguments())
                    .err,
                HasSubstr("another sweep is running"));
}

}  // namespace
}  // namespace nearsim::test
