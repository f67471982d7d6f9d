#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "nearsim/algorithms/random.h"
#include "nearsim/io/generate.h"
#include "nearsim/io/read.h"
#include "nearsim/io/write.h"
#include "nearsim/testbench/knn/predict/predictor.h"
#include "support/command.h"
#include "support/ranks.h"

namespace nearsim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Generates CSV rows of integer coordinates, which neither engine rescales, and a class or target value.
std::string generate_labelled_table(size_t row_count, size_t dimensions, uint64_t seed) {
    Random random(seed);
    std::string text;
    for (size_t row = 0; row < row_count; ++row) {
        for (size_t d = 0; d < dimensions; ++d)
            text += fmt::format("{},", random.next_below(d == 0 ? 200 : 4));
        text += fmt::format("{}\n", 8 + random.next_below(4));
    }
    return text;
}

class KnnTasks : public testing::Test {
protected:
    fs::path write_scenario(const std::string& references, const std::string& queries,
                            const std::string& keys) const {
        scratch.write("references.csv", references);
        scratch.write("queries.csv", queries);
        return scratch.write(
            "task.yaml", "data: {reference: {path: references.csv}, queries: {path: queries.csv}}\n" + keys);
    }
    std::string run_expecting_error(const fs::path& file, const StringList& flags) const {
        const ProcessResult result =
            run_nearsim(StringList{"run", file, "--out", scratch / "refused"} + flags);
        EXPECT_EQ(result.status, 2);
        return result.err;
    }

    ScratchDirectory scratch;
};

TEST_F(KnnTasks, RegressionMatchesAnalyticalValues) {
    const auto file =
        write_scenario("x,y\n0,10\n2,20\n6,60\n", "x,y\n1,10\n6,50\n5,0\n", "task: regress\nk: 2");
    for (const char* engine : {"engine=host", "engine=accelerator"}) {
        const Simulation unweighted(file, {engine});
        EXPECT_EQ(unweighted.read_output_file("predictions.csv"),
                  "sample,predicted,actual\n0,15,10\n1,40,50\n2,40,0\n");
        EXPECT_DOUBLE_EQ(unweighted.get_metric("ape_percent"), 35);
        EXPECT_DOUBLE_EQ(unweighted.get_metric("mse"), 1725.0 / 3);
        EXPECT_DOUBLE_EQ(unweighted.get_metric("r2"), 1 - 1725.0 / 1400);
        EXPECT_EQ(unweighted.get_metric("zero_targets"), 1);
        const Simulation weighted(file, {engine, "weights=inverse_distance"});
        EXPECT_DOUBLE_EQ(weighted.get_metric("mse"), (25.0 + 100 + 2500) / 3);
    }
}

TEST_F(KnnTasks, TiesResolveToLowestLabelAndQueryLabelsAreOptional) {
    const auto file =
        write_scenario("x,y,kind\n0,0,10\n2,0,9\n9,9,10\n", "x,y\n0,1\n9,8\n", "task: classify\nk: 2");
    EXPECT_THAT(run_expecting_error(file, {}), HasSubstr("labelled: false"));
    for (const char* engine : {"engine=host", "engine=accelerator"}) {
        const Simulation run(file, {engine, "data.queries.labelled=false"});
        EXPECT_EQ(run.read_output_file("predictions.csv"), "sample,predicted,actual\n0,9,\n1,9,\n");
        EXPECT_FALSE(run.summary["metrics"].contains("accuracy"));
    }
}

TEST_F(KnnTasks, AcceleratorMatchesHostAt16And784Dimensions) {
    const std::vector<StringList> designs{
        {"task=classify", "hardware.array.columns=3", "timing=at", "hardware.memory.preset=sram"},
        {"task=classify", "weights=inverse_distance", "hardware.threshold.previous_knn=true"},
        {"task=regress", "weights=inverse_distance", "hardware.scratchpad.size=128KiB",
         "hardware.controller.dataflow=tiles_outermost"}};
    for (const size_t dimensions : {16, 784}) {
        const auto file =
            write_scenario(generate_labelled_table(200, dimensions, 1),
                           generate_labelled_table(7, dimensions, 2), "k: 6\nhardware: {array: {bits: 8}}");
        for (const StringList& design : designs) {
            const Simulation accelerator(file, design), host(file, design + StringList{"engine=host"});
            EXPECT_EQ(accelerator.read_output_file("neighbors.csv"), host.read_output_file("neighbors.csv"));
            EXPECT_EQ(accelerator.read_output_file("predictions.csv"),
                      host.read_output_file("predictions.csv"));
            EXPECT_EQ(accelerator.summary["blocks"]["vote"]["actions"]["tally"], 7 * 6);
        }
    }
}

TEST_F(KnnTasks, VoteCyclesMatchConfiguredLatencies) {
    const auto file = write_scenario(generate_labelled_table(100, 4, 1), generate_labelled_table(10, 4, 2),
                                     "k: 5\nhardware: {vote: {weight_latency: 7, divide_latency: 3}}");
    const Simulation search(file, {"data.reference.label_column=4", "data.queries.label_column=4"});
    const Simulation mean(file, {"task=regress", "weights=inverse_distance"});
    EXPECT_FALSE(search.summary["blocks"].contains("vote"));
    EXPECT_EQ(mean.get_counter("vote_cycles"), 10 * (5 + 7 + 3));
    EXPECT_EQ(mean.get_counter("job_cycles"),
              search.get_counter("job_cycles") + mean.get_counter("vote_cycles") + 10);
}

TEST_F(KnnTasks, InvalidInputIsReported) {
    const auto file =
        write_scenario("x,y\n1e200,1\n-1e200,2\n", "x,y\n0,1\n", "task: regress\nengine: host\nk: 1");
    EXPECT_THAT(run_expecting_error(file, {}), HasSubstr("overflow a double"));
    EXPECT_THAT(run_expecting_error(file, {"--set", "k=3"}),
                HasSubstr("k=3 is out of range [1, 2] (the number of references)"));
    EXPECT_THAT(run_expecting_error(file, {"--vcd"}), HasSubstr("no waveform"));
    EXPECT_THAT(run_expecting_error(file, {"--set", "data.reference={generate: {kind: uniform}}"}),
                HasSubstr("no targets"));
}

TEST(VoteScoreboard, RejectsIncorrectPrediction) {
    const std::vector<NeighborVote> votes{{4, 1}, {2, 4}};
    EXPECT_TRUE(is_correct_prediction(KnnTask::classify, VoteWeights::uniform, votes, 2));
    EXPECT_FALSE(is_correct_prediction(KnnTask::classify, VoteWeights::inverse_distance, votes, 2));
    EXPECT_FALSE(is_correct_prediction(KnnTask::regress, VoteWeights::uniform, votes, 3.000001));
}

TEST_F(KnnTasks, TestFunctionsMatchKnownValuesAndRoundTripThroughFiles) {
    EXPECT_EQ(evaluate_test_function(TestFunction::circle, std::array{1.0, 2.0}), 5);
    EXPECT_EQ(evaluate_test_function(TestFunction::rosenbrock, std::array{2.0, 1.0}), 901);
    EXPECT_NEAR(evaluate_test_function(TestFunction::rastrigin, std::array{0.5, 1.0}), 21.25, 1e-12);
    EXPECT_NEAR(evaluate_test_function(TestFunction::ackley, std::array{1.0, 1.0}), 20 - 20 * std::exp(-0.2),
                1e-12);
    const Dataset generated = generate_function({.points = 50}, 1);
    ReadOptions options;
    options.labels = Labels::numbers;
    for (const char* name : {"f.txt", "f.csv", "f.npy"}) {
        write_dataset(scratch / name, generated);
        const Dataset read = read_dataset(scratch / name, options);
        EXPECT_TRUE(read.to_doubles() == generated.to_doubles());
        EXPECT_EQ(read.targets, generated.targets);
    }
}

TEST_F(KnnTasks, ConcatenatedShardsEqualFullDataset) {
    write_dataset(scratch / "array.npy", generate_uniform({.points = 5}, 1));
    scratch.write("table.csv", "x,y,name\n1,2,a\n,,\n# note\n3,4,\"b\n7\"\n\n5,6,c\n7,8,d\n9,9,e\n");
    scratch.write("cloud.xyz", "1 2 3\nnan 0 0\n4 5 6\nnan 1 1\n7 8 9\n");
    const auto labels = scratch.write("labels.txt", "p\nq\nr\ns\nt\n");
    for (const std::string name : {"array.npy", "table.csv", "cloud.xyz"}) {
        ReadOptions options;
        options.labels = Labels::text;
        options.limit = 4;
        if (name != "table.csv") options.label_file = labels;
        const Dataset full_dataset = read_dataset(scratch / name, options);
        for (const size_t shard_count : {2, 3, 6}) {
            size_t row = 0;
            for (options.partition = {0, shard_count}; options.partition.index < shard_count;
                 ++options.partition.index) {
                const Dataset shard = read_dataset(scratch / name, options);
                for (size_t shard_row = 0; shard_row < shard.get_row_count(); ++shard_row, ++row) {
                    EXPECT_EQ(shard.get_source_index(shard_row), full_dataset.get_source_index(row));
                    EXPECT_EQ(shard.labels.at(shard_row), full_dataset.labels.at(row));
                    EXPECT_EQ(shard.to_doubles().row(shard_row)[1], full_dataset.to_doubles().row(row)[1]);
                }
            }
            EXPECT_EQ(row, full_dataset.get_row_count()) << name;
        }
    }
}

TEST_F(KnnTasks, ResultsAreIndependentOfThreadCount) {
    const auto file = get_bundled_scenario("knn-regress.yaml");
    const StringList small{"engine=host", "data.reference.generate.points=20000",
                           "data.queries.generate.points=99"};
    const Simulation sequential(file, small + StringList{"host.backend=sequential"});
    EXPECT_GT(sequential.get_metric("r2"), 0.7);
    EXPECT_THAT(sequential.table, HasSubstr("each later query"));
    for (const char* backend : {"host.backend=omp_loops", "host.backend=omp_tasks"}) {
        const Simulation threaded(file, small + StringList{backend, "--threads=3"});
        EXPECT_EQ(threaded.summary, sequential.summary);
        EXPECT_EQ(threaded.read_output_file("neighbors.csv"), sequential.read_output_file("neighbors.csv"));
    }
}

TEST_F(KnnTasks, ResultsAreIndependentOfMpiRankCount) {
    if (!is_built_with_mpi()) GTEST_SKIP() << "built without MPI";
    // Each shard holds fewer than k references.
    const auto file = write_scenario(generate_labelled_table(100, 3, 1), generate_labelled_table(11, 3, 2),
                                     "engine: host\nk: 40\nweights: inverse_distance");
    for (const auto& [task, split] : {std::pair{"task=regress", "host.split=queries"},
                                      {"task=regress", "host.split=references"},
                                      {"task=classify", "host.split=references"}}) {
        const Simulation single_process(file, {task});
        const ProcessResult result =
            run_with_mpi(scratch, {"run", file, "--out", "out", "--force", "--set", task, "--set", split});
        ASSERT_EQ(result.status, 0) << result.err;
        for (const char* name : {"neighbors.csv", "predictions.csv"})
            EXPECT_EQ(read_file(scratch / "out" / name), single_process.read_output_file(name));
        auto summary = nlohmann::json::parse(read_file(scratch / "out" / "summary.json"));
        EXPECT_EQ(summary["host"]["ranks"], 3);
        summary.erase("host");
        EXPECT_EQ(summary, single_process.summary);
    }
    const ProcessResult rejected = run_with_mpi(scratch, {"run", file, "--out", "out"});
    EXPECT_EQ(rejected.status, 2);
    EXPECT_THAT(rejected.err, HasSubstr("contains a finished run"));
}

TEST(KnnOnRealData, HostEngineMatchesKnownAccuracyOnFashionMnist) {
    NEARSIM_REQUIRE_DATA();
    const Simulation run(get_bundled_scenario("knn-classify.yaml"),
                         {"engine=host", "k=1", "data.queries.limit=0"});
    EXPECT_DOUBLE_EQ(run.get_metric("accuracy"), 0.8497);
}

}  // namespace
}  // namespace nearsim::test
