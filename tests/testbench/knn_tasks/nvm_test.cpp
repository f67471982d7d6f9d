#include <fmt/format.h>
#include <gmock/gmock.h>

#include "nearsim/algorithms/random.h"
#include "support/command.h"

namespace nearsim::test {
namespace {

/// Columns of trials.csv.
enum TrialColumn {
    classes_column = 5,
    accuracy_column = 7,
    examples_column,
    query_time_column = 10,
    macs_column = 13,
    written_column,
    erases_column,
    wear_column
};

class KnnInNvm : public testing::Test {
protected:
    /// Four classes in 7 dimensions, so that a slot has 8 bytes. Only a and b overlap.
    static std::string generate_clusters(size_t samples_per_class, uint64_t seed) {
        Random random(seed);
        std::string text = "p,q,r,s,t,u,v,kind\n";
        for (size_t row = 0; row < 4 * samples_per_class; ++row) {
            for (size_t d = 0; d < 7; ++d)
                text += fmt::format("{},", std::array{0, 4, 100, 200}[row % 4] + random.next_below(40));
            text += fmt::format("{}\n", "abcd"[row % 4]);
        }
        return text;
    }
    KnnInNvm() {
        scratch.write("train.csv", generate_clusters(40, 1));
        scratch.write("test.csv", generate_clusters(25, 2));
    }

    ScratchDirectory scratch;
    std::filesystem::path file = scratch.write(
        "nvm.yaml",
        "pipeline: knn_nvm\nrepeats: 3\nk: 1\nverify: full\nsample_sizes: [2, 30]\ncapacities: [200]\n"
        "data: {reference: {path: train.csv}, queries: {path: test.csv}}");
};

TEST_F(KnnInNvm, DramIncreasesCyclesAndDoesNotChangeAccuracy) {
    const StringList prototypes{"policies=[{storage: prototypes}]", "sample_sizes=[2]"};
    const Simulation ideal(file, prototypes);
    for (const char* timing : {"timing=lt", "timing=at"}) {
        const Simulation dram(file, prototypes + StringList{"hardware.memory.preset=ddr4_2400", timing});
        EXPECT_EQ(dram.get_metric("accuracy"), ideal.get_metric("accuracy"));
        EXPECT_GT(dram.get_cycles(), ideal.get_cycles());
        EXPECT_EQ(dram.summary["blocks"]["memory"]["counters"]["read_bytes"],
                  ideal.summary["blocks"]["memory"]["counters"]["read_bytes"]);
    }
}

TEST_F(KnnInNvm, PairsExperimentCoversEveryClassPairAndSampleSize) {
    const Simulation run(file, {});
    const auto trials = read_csv_rows(run.get_output_path("trials.csv")),
               means = read_csv_rows(run.get_output_path("pairs.csv"));
    ASSERT_EQ(means.size(), 2 * 6);
    ASSERT_EQ(trials.size(), 3 * means.size());
    EXPECT_EQ(run.summary["verification"]["checked"], trials.size() * 50);
    for (size_t row = 0; row < means.size(); ++row) {
        double sum = 0, sum_of_squares = 0;
        for (size_t repeat = 0; repeat < 3; ++repeat) {
            const StringList& trial = trials[3 * row + repeat];
            sum += std::stod(trial[accuracy_column]);
            sum_of_squares += std::pow(std::stod(trial[accuracy_column]), 2);
            EXPECT_EQ(std::stoi(trial[written_column]), 2 * 8 * std::stoi(trial[3]));
            EXPECT_EQ(trial[wear_column], "1");
        }
        EXPECT_NEAR(std::stod(means[row][accuracy_column]), sum / 3, 1e-9);
        EXPECT_NEAR(std::pow(std::stod(means[row][accuracy_column + 1]), 2),
                    (sum_of_squares - sum * sum / 3) / 2, 1e-6);
        EXPECT_EQ(sum < 3, means[row][4] + means[row][5] == "ab");
    }
    EXPECT_GT(std::stod(trials.back()[query_time_column]), 5 * std::stod(trials.front()[query_time_column]));
    EXPECT_EQ(Simulation(run.get_output_path("scenario.yaml"), {"timing=at"}).read_output_file("trials.csv"),
              run.read_output_file("trials.csv"));
}

TEST_F(KnnInNvm, EvictionsAreWritesWithinTheCapacity) {
    const StringList settings{"experiment=incremental", "repeats=1", "class_orders=[[d, a, c, b]]"};
    const Simulation mram(file, settings), flash(file, settings + StringList{"hardware.store.preset=eflash"});
    // Of 25 slots, each class gets 12, then 8, then 6.
    const std::vector<StringList> expected{{"2", "24", "192"}, {"3", "24", "64"}, {"4", "24", "48"}};
    const auto stages = read_csv_rows(mram.get_output_path("trials.csv")),
               flash_stages = read_csv_rows(flash.get_output_path("trials.csv"));
    ASSERT_EQ(stages.size(), 3);
    for (size_t stage = 0; stage < 3; ++stage) {
        EXPECT_EQ((StringList{stages[stage][classes_column], stages[stage][examples_column],
                              stages[stage][written_column]}),
                  expected[stage]);
        EXPECT_EQ(stages[stage][erases_column], "0");
        EXPECT_EQ(flash_stages[stage][erases_column], stage == 0 ? "0" : "1");
        EXPECT_EQ(flash_stages[stage][wear_column], std::to_string(stage));
        EXPECT_EQ(flash_stages[stage][accuracy_column], stages[stage][accuracy_column]);
    }
    EXPECT_EQ(mram.summary["blocks"]["store"]["counters"]["written_bytes"], 192 + 64 + 48);
}

TEST_F(KnnInNvm, FewerBitsStoreMoreExamplesAndPrototypesRequireMacs) {
    const Simulation run(file, {"experiment=incremental", "repeats=1", "class_orders=[shuffled]",
                                "policies=[{bits: 3}, {storage: prototypes, bits: 4}]"});
    const auto stages = read_csv_rows(run.get_output_path("trials.csv"));
    ASSERT_EQ(stages.size(), 6);
    EXPECT_EQ(stages[2][examples_column], "48");
    EXPECT_EQ(stages[2][macs_column], "0");
    EXPECT_EQ(stages[5][examples_column], "28");
    EXPECT_GT(std::stod(stages[5][macs_column]), 5 * 40 * 7 * 7);
    EXPECT_GT(std::stod(stages[5][accuracy_column]), 0.7);
}

TEST_F(KnnInNvm, InvalidExperimentSettingsAreReported) {
    for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
             {"k=5", "k=5 is too large for size=2"},
             {"hardware.store.size=256", "480 bytes, but store.size=256"},
             {"classes=[a, e]", "class 'e'"},
             {"classes=[a, a]", "twice"},
             {"sample_sizes=[2.5]", "must be integers"},
             {"data.queries.limit=3", "no query has class 'd'"},
             {"policies=[{capacities: 512}]", "only in 'experiment: incremental'"},
             {"hardware.store.preset=sram", "must be an nvm"}}) {
        const ProcessResult result = run_nearsim({"check", file, "--set", setting});
        EXPECT_EQ(result.status, 2) << setting;
        EXPECT_THAT(result.err, testing::HasSubstr(message));
    }
}

TEST(KnnOnRealData, PrototypesIn128KiBMatchRandomExamplesIn4MiB) {
    NEARSIM_REQUIRE_DATA();
    const Simulation run(get_bundled_scenario("knn-nvm-incremental.yaml"),
                         {"repeats=1", "class_orders=[sorted]", "capacities=[4 MiB]",
                          "policies=[{}, {storage: prototypes, bits: 4, k: 1, capacities: [128 KiB]}]"});
    ASSERT_EQ(run.summary["designs"].size(), 2);
    for (const auto& design : run.summary["designs"])
        EXPECT_NEAR(design["accuracy"].get<double>(), 0.8, 0.012);
}

}  // namespace
}  // namespace nearsim::test
