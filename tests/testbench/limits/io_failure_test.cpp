// Tests of recovery from signals and full-disk errors.
#include <fmt/format.h>
#include <sys/stat.h>

#include <csignal>

#include "explore/sweep/sweeps.h"

namespace nearsim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Runs nearsim, and sends it `signal` when the shell command `condition` succeeds.
ProcessResult run_and_signal(const char* signal, const std::string& condition, const StringList& arguments) {
    const std::string script = fmt::format(
        R"("$@" & until {} || ! kill -0 $!; do sleep 0.01; done; kill -{} $!; wait $!)", condition, signal);
    return run_program(StringList{"sh", "-c", script, "sh", NEARSIM_COMMAND} + arguments);
}

ProcessResult run_with_file_size_limit(int kibibytes, const StringList& arguments) {
    const std::string script = fmt::format(R"(ulimit -f {}; exec "$@")", 2 * kibibytes);
    return run_program(StringList{"sh", "-c", script, "sh", NEARSIM_COMMAND} + arguments);
}

std::map<std::string, std::string> read_directory_files(const fs::path& directory) {
    std::map<std::string, std::string> files;
    for (const fs::path& file : fs::directory_iterator(directory)) {
        if (is_regular_file(file)) files[file.filename()] = read_file(file);
    }
    return files;
}

void expect_failure(const ProcessResult& result, const std::string& cause) {
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
}

class InterruptAndIoFailure : public testing::Test {
protected:
    ScratchDirectory scratch_;
    fs::path output_directory_ = scratch_ / "out";
    StringList run_arguments_{
        "run", scratch_.write("s.yaml", "data: {reference: {generate: {kind: uniform, points: 200}}}"),
        "--out", output_directory_};
    StringList long_run_arguments_ = {"--set", "data.queries={generate: {kind: drift, points: 500000}}",
                                      "--set", "timing=at"};
};

TEST_F(InterruptAndIoFailure, SignalPreservesPreviousResults) {
    ASSERT_EQ(run_nearsim(run_arguments_).status, 0);
    const auto before = read_directory_files(output_directory_);
    const std::string is_simulating =
        fmt::format("[ -e '{}/.nearsim-next/energy.csv' ]", output_directory_.string());
    for (const std::string signal : {"INT", "TERM", "HUP", "KILL"}) {
        fs::remove_all(output_directory_ / ".nearsim-next");
        const ProcessResult result = run_and_signal(
            signal.c_str(), is_simulating, run_arguments_ + long_run_arguments_ + StringList{"--force"});
        EXPECT_EQ(result.status, signal == "KILL" ? 128 + SIGKILL : 1);
        EXPECT_THAT(result.err, HasSubstr(signal == "KILL" ? "" : "interrupted by SIG" + signal));
        EXPECT_EQ(read_directory_files(output_directory_), before);
    }
    EXPECT_EQ(run_nearsim(run_arguments_ + StringList{"--force"}).status, 0);
    EXPECT_FALSE(exists(output_directory_ / ".nearsim-next"));
}

TEST_F(InterruptAndIoFailure, CompletesInterruptedReplacement) {
    ASSERT_EQ(run_nearsim(run_arguments_ + StringList{"--set", "k=2"}).status, 0);
    const auto newer = read_directory_files(output_directory_);
    for (const StringList& moved : {StringList{}, StringList{".nearsim-files", "neighbors.csv"}}) {
        fs::rename(output_directory_, scratch_ / "newer");
        fs::create_directory(output_directory_);
        if (moved.empty()) run_nearsim(run_arguments_ + StringList{"--vcd"});
        for (const std::string& name : moved) fs::rename(scratch_ / "newer" / name, output_directory_ / name);
        fs::rename(scratch_ / "newer", output_directory_ / ".nearsim-next");
        EXPECT_THAT(run_nearsim(run_arguments_).err, HasSubstr("contains a finished run"));
        EXPECT_EQ(read_directory_files(output_directory_), newer);
    }
}

TEST_F(InterruptAndIoFailure, TwoRunsCannotShareOutputDirectory) {
    fs::create_directory(output_directory_);
    const ProcessResult result =
        run_program(StringList{"flock", output_directory_, NEARSIM_COMMAND} + run_arguments_);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("another run is writing to this directory"));
}

TEST_F(InterruptAndIoFailure, ReportsSignalDuringLoading) {
    const fs::path pipe = scratch_ / "points.csv";
    mkfifo(pipe.c_str(), 0600);
    // Opening the FIFO blocks until nearsim opens it for reading.
    expect_failure(
        run_and_signal("INT", fmt::format("exec 3>'{}'", pipe.string()),
                       run_arguments_ + StringList{"--set", "data.reference.path=" + pipe.string()}),
        "interrupted by SIGINT");
    EXPECT_FALSE(exists(output_directory_));
}

TEST_F(InterruptAndIoFailure, FullDiskLeavesCompleteLinesInEachTrace) {
    for (const auto& [setting, file] : {std::pair{"--vcd", "wave.vcd"},
                                        {"--set=traces.interval=1", "energy.csv"},
                                        {"--set=links.record=true", "transactions.json"}}) {
        expect_failure(run_with_file_size_limit(
                           40, run_arguments_ + StringList{setting, "--set", "traces.resolution=1"}),
                       std::string(file) + ": File too large");
        EXPECT_FALSE(exists(output_directory_ / "summary.json"));
        for (const char* trace : {"energy.csv", "timing.csv"})
            EXPECT_THAT(read_file(output_directory_ / trace), testing::EndsWith("\n"));
    }
}

TEST_F(InterruptAndIoFailure, ModelIsSavedAtomically) {
    scratch_.write("t.csv", "1,2,a\n3,4,b\n");
    run_arguments_[1] =
        scratch_.write("s.yaml", "pipeline: hdc\ndata: {train: {path: t.csv}, test: {path: t.csv}}");
    expect_failure(run_with_file_size_limit(60, run_arguments_), "model.json: File too large");
    for (const auto& [name, text] : read_directory_files(output_directory_))
        EXPECT_THAT(name, Not(AnyOf("model.json", "summary.json", testing::EndsWith(".part"))));
    ASSERT_EQ(run_nearsim(run_arguments_).status, 0);
    const auto before = read_directory_files(output_directory_);
    expect_failure(run_with_file_size_limit(60, run_arguments_ + StringList{"--force", "--set", "seed=2"}),
                   "File too large");
    EXPECT_EQ(read_directory_files(output_directory_), before);
}

TEST_F(InterruptAndIoFailure, ReportAndGeneratedFileAreReplacedAtomically) {
    const StringList report{"report", output_directory_},
        generate{"generate", "uniform", "--force", "--out", output_directory_ / "points.csv"};
    for (const StringList& command : {run_arguments_, report, generate})
        ASSERT_EQ(run_nearsim(command).status, 0);
    const auto before = read_directory_files(output_directory_);
    expect_failure(run_with_file_size_limit(100, report), "report.html: File too large");
    expect_failure(run_with_file_size_limit(100, generate), "points.csv: File too large");
    const std::string is_writing = fmt::format("ls -A '{}' | grep -q part", output_directory_.string());
    expect_failure(run_and_signal("TERM", is_writing, generate + StringList{"--set", "points=5e6"}),
                   "interrupted by SIGTERM");
    EXPECT_TRUE(read_directory_files(output_directory_) == before);
}

TEST_F(InterruptAndIoFailure, SweepKeepsCompletedPoints) {
    SmallSweep sweep("{jobs: 1, list: [{k: 1}, {k: 2}, {timing: at, data.queries.generate.points: 1e6}]}");
    const fs::path out = sweep.directory / "out";
    const std::string two_points_done =
        fmt::format("[ $(cat '{}/journal.jsonl' | wc -l) -ge 3 ]", out.string());
    expect_failure(run_and_signal("INT", two_points_done, sweep.make_arguments()),
                   "interrupted by SIGINT; the same command resumes");
    sweep.set_section("{grid: {data.reference.generate.points: [30000]}}");
    expect_failure(run_with_file_size_limit(100, sweep.make_arguments("shelved")), "File too large");
    sweep.set_section("{jobs: 1, grid: {k: {from: 1, to: 12, step: 1}}}");
    // The file size limit allows 4.5 journal entries.
    const int limit_kib = static_cast<int>(9 * file_size(out / "journal.jsonl") / 4 / 1024);
    const ProcessResult disk_full_exit = run_with_file_size_limit(limit_kib, sweep.make_arguments());
    expect_failure(disk_full_exit, "journal.jsonl: File too large");
    EXPECT_THAT(disk_full_exit.err, HasSubstr("10 to run, 2 reused"));
    const ProcessResult resumed = sweep.run();
    EXPECT_EQ(resumed.status, 0);
    EXPECT_THAT(resumed.err, HasSubstr("8 to run, 4 reused"));
}

}  // namespace
}  // namespace nearsim::test
