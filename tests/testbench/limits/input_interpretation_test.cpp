// Tests that user input is interpreted as intended, and that input text is escaped in output files.
#include <gmock/gmock.h>

#include "nearsim/testbench/classify/predictions.h"
#include "support/command.h"
#include "testbench/hdc/classifiers.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;

TEST(InputInterpretation, AcceptsValueNotationsOfOtherTools) {
    const ScratchDirectory scratch;
    const auto scenario =
        scratch.write("s.yaml",
                      "# Saved again\rverify: false\rk: 010\rhardware: {clock: 800\u00a0MHz}\r"
                      "data: {reference: {path: ~/a.csv, header: true}}\r");
    const ProcessResult result =
        run_program({"env", "HOME=/somewhere", NEARSIM_COMMAND, "describe", scenario});
    for (const char* line : {"verify: off", "k: 10\n", "800 MHz", "path: /somewhere/a.csv", "header: yes"})
        EXPECT_THAT(result.out, HasSubstr(line)) << result.err;
    for (const std::string seed : {"010", "10"})
        run_nearsim({"generate", "drift", "--seed", seed, "--out", scratch / (seed + ".csv")});
    EXPECT_EQ(read_file(scratch / "010.csv"), read_file(scratch / "10.csv"));
}

TEST(InputInterpretation, PathOverrideDropsOnlyInheritedLabels) {
    const ScratchDirectory scratch;
    const auto base =
        scratch.write("base.yaml", "data: {reference: {path: x.csv, labels: y.csv, label_column: kind}}");
    const auto describe_scenario = [](const StringList& arguments) {
        return run_nearsim(StringList{"describe"} + arguments).out;
    };
    const auto labelled = AllOf(HasSubstr("y.csv"), HasSubstr("label_column: kind"));
    const auto unlabelled =
        AllOf(HasSubstr("z.csv"), Not(HasSubstr("label_column")), Not(HasSubstr("y.csv")));
    EXPECT_THAT(describe_scenario({base, "--set", "data.reference.limit=5"}), labelled);
    EXPECT_THAT(describe_scenario({base, "--set", "data.reference.path=z.csv"}), unlabelled);
    EXPECT_THAT(
        describe_scenario({scratch.write("s.yaml", "extends: base.yaml\ndata: {reference: {path: z.csv}}")}),
        unlabelled);
    EXPECT_THAT(describe_scenario(
                    {base, "--set", "data.reference.labels=w.csv", "--set", "data.reference.path=z.csv"}),
                HasSubstr("w.csv"));
    EXPECT_THAT(describe_scenario({base, "--set", "data.reference.labels=null"}),
                AllOf(HasSubstr("x.csv"), Not(HasSubstr("y.csv"))));
}

TEST(InputInterpretation, LargeOffsetsKeepSmallDifferences) {
    const ScratchDirectory scratch;
    scratch.write("far.csv", "10000,100000000\n10001,100000000\n10003,100000001\n");
    for (const char* engine : {"engine=accelerator", "engine=host"}) {
        const Simulation run(scratch.write("s.yaml", "k: 2\ndata: {reference: {path: far.csv}}"), {engine});
        StringList neighbor_indices;
        for (const StringList& row : read_csv_rows(run.get_output_path("neighbors.csv")))
            neighbor_indices.push_back(row[2]);
        EXPECT_THAT(neighbor_indices, testing::ElementsAre("0", "1", "1", "0", "2", "1")) << engine;
    }
}

TEST(InputInterpretation, ClassSortedAndShuffledTrainingGiveSimilarAccuracy) {
    const SyntheticImages images;
    std::vector<StringList> rows = read_csv_rows(images.directory / "train.csv");
    Random(3).shuffle(std::span(rows));
    std::string text;
    for (const StringList& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
    const std::string shuffled = "data.train.path=" + images.directory.write("shuffled.csv", text).string();
    for (const auto& scenario : {images.hdc, images.distrihd}) {
        const double accuracy = Simulation(scenario, {"verify=off"}).get_metric("accuracy");
        EXPECT_GT(accuracy, 2.0 / 3) << scenario;  // Twice the chance accuracy.
        EXPECT_NEAR(accuracy, Simulation(scenario, {"verify=off", shuffled}).get_metric("accuracy"), 0.1)
            << scenario;
    }
}

TEST(InputInterpretation, CsvCellsEscapeFormulas) {
    for (const auto& [text, cell] : {std::pair{"=1+1", "'=1+1"},
                                     {" @SUM(A1)", "' @SUM(A1)"},
                                     {"-inf", "'-inf"},
                                     {"a;=1", "\"a;=1\""},
                                     {"+\"x\"", R"("'+""x""")"},
                                     {"-1.5", "-1.5"},
                                     {"-", "-"},
                                     {"a=b", "a=b"},
                                     {"  ", "  "}})
        EXPECT_EQ(escape_csv_cell(text), cell);
}

TEST(InputInterpretation, RejectsInvalidModelMemoryNamesAndValues) {
    const ScratchDirectory scratch;
    scratch.write("t.csv", "1,2,a\n3,4,b\n");
    const auto scenario = scratch.write("s.yaml",
                                        "pipeline: hdc\ndata: {train: {path: t.csv}, test: {path: "
                                        "t.csv}}\nmodel: {dimensions: 64, export: true}");
    const auto saved = nlohmann::json::parse(Simulation(scenario, {}).read_output_file("model.json"));
    const std::tuple<const char*, nlohmann::json, const char*> changes[] = {
        {"/memories/..~1outside", saved["memories"]["ids"], "is not a valid memory name"},
        {"/memories/spare", saved["memories"]["ids"], "does not use"},
        {"/sizes/levels", 32.5, "\"levels\" must be a non-negative integer"},
        {"/lists/low/0", -1e300, "outside [-1e30, 1e30]"}};
    for (const auto& [key, value, message] : changes) {
        auto model = saved;
        model[nlohmann::json::json_pointer(key)] = value;
        const ProcessResult result = run_nearsim(
            {"check", scenario, "--set", "model.load=" + scratch.write("m.json", model.dump()).string()});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(message));
    }
}

}  // namespace
}  // namespace nearsim::test
