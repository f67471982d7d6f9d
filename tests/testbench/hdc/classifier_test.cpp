#include <gmock/gmock.h>

#include <set>

#include "testbench/hdc/classifiers.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;

void expect_lt_matches_at(const std::filesystem::path& scenario, const StringList& settings) {
    SCOPED_TRACE(testing::PrintToString(settings));
    Simulation lt(scenario, settings), at(scenario, settings + StringList{"timing=at"});
    EXPECT_GE(lt.get_metric("accuracy"), 0.75);
    EXPECT_EQ(lt.summary["verification"]["checked"], SyntheticImages::test_samples);
    EXPECT_EQ(lt.summary["verification"]["training_checked"], true);
    EXPECT_EQ(lt.read_output_file("predictions.csv"), at.read_output_file("predictions.csv"));
    at.summary["timing"] = "lt";
    EXPECT_EQ(nlohmann::json::diff(lt.summary, at.summary), nlohmann::json::array());
}

void expect_check_error(const std::filesystem::path& scenario, const StringList& settings,
                        const std::string& message) {
    StringList arguments{"check", scenario};
    for (const std::string& setting : settings) arguments.push_back("--set=" + setting);
    const ProcessResult result = run_nearsim(arguments);
    EXPECT_EQ(result.status, 2) << result.err;
    EXPECT_THAT(result.err, HasSubstr(message));
}

TEST(DistriHdPipeline, EveryRuleMatchesReferenceModelInLtAndAt) {
    const SyntheticImages data;
    for (const StringList& settings :
         {StringList{},
          {"training.rule=count", "model.sparse=true"},
          {"training={rule: retrain, epochs: 2}", "model.rows=2", "model.sparse=true"},
          {"image.shape=[8, 6, 3]", "model.pool=1", "hardware.encoder.pattern_lanes=64"}}) {
        expect_lt_matches_at(data.distrihd, settings);
    }
}

TEST(HdcPipeline, MatchesReferenceModelInLtAndAt) {
    const SyntheticImages data;
    for (const StringList& settings :
         {StringList{},
          {"training.epochs=0", "model.ids=rotated"},
          {"hardware.encoder={dimension_lanes: 600, feature_lanes: 144}", "hardware.search.lanes=7"}}) {
        expect_lt_matches_at(data.hdc, settings);
    }
}

TEST(Classifiers, SlowestStageDeterminesThroughput) {
    const SyntheticImages data;
    const uint64_t samples = SyntheticImages::test_samples;
    // Cycles = fetch + pool + thermometer + encoder + votes + argmax + last write + (samples - 1) * slowest
    // stage.
    const Simulation distrihd(data.distrihd, {"hardware.encoder.pattern_lanes=1"});
    EXPECT_EQ(distrihd.get_counter("inference_cycles"), 3 + 10 + 4 + 24 + 24 + 3 + 2 + (samples - 1) * 24);
    const Simulation hdc(data.hdc, {"hardware.encoder={dimension_lanes: 256, feature_lanes: 2}"});
    EXPECT_EQ(hdc.get_counter("inference_cycles"),
              3 + (3 * 72 + 3) + (3 + 3) + 3 + 1 + (samples - 1) * (3 * 72 + 3));
}

TEST(Classifiers, StallsAndSlowMemoryChangeOnlyTiming) {
    const SyntheticImages data;
    for (const auto& scenario : {data.hdc, data.distrihd}) {
        const Simulation ideal(scenario, {});
        const Simulation lt(scenario, {"hardware.memory.preset=ddr4_2400"}),
            at(scenario, {"hardware.memory.preset=ddr4_2400", "timing=at"});
        const Simulation stalled(scenario, {"links.stalls.probability=0.3", "timing=at"});
        const Simulation mixed(scenario, {"hardware.encoder.timing=at", "links.stalls.probability=0.3"});
        for (const Simulation* run : {&lt, &at, &stalled, &mixed}) {
            EXPECT_EQ(run->read_output_file("predictions.csv"), ideal.read_output_file("predictions.csv"));
            EXPECT_GT(run->get_cycles(), ideal.get_cycles());
        }
        EXPECT_NEAR(static_cast<double>(lt.get_cycles()) / static_cast<double>(at.get_cycles()), 1, 0.05);
    }
}

TEST(Classifiers, TrainingCostIsReportedSeparatelyAndHostTrainingMatches) {
    const SyntheticImages data;
    for (const auto& [scenario, passes] : {std::pair{data.hdc, 3}, {data.distrihd, 1}}) {
        const Simulation accelerator(scenario, {}), host(scenario, {"training.engine=host"});
        EXPECT_EQ(accelerator.read_output_file("model.json"), host.read_output_file("model.json"));
        EXPECT_EQ(accelerator.get_metric("training_passes"), passes);
        EXPECT_EQ(host.get_counter("training_cycles"), 0);
        EXPECT_EQ(accelerator.get_counter("inference_cycles"), host.get_counter("inference_cycles"));
        EXPECT_LT(host.summary["area_mm2"], accelerator.summary["area_mm2"]);
        double energy = 0, cycles = 0;
        for (const auto& phase : accelerator.summary["phases"]) {
            energy += phase["energy_pj"].get<double>();
            cycles += phase["cycles"].get<double>();
        }
        EXPECT_EQ(cycles, accelerator.get_cycles());
        EXPECT_NEAR(energy / accelerator.summary["energy_pj"].get<double>(), 1, 1e-9);
    }
}

TEST(Classifiers, SavedModelsAndResolvedScenariosReproduceResults) {
    const SyntheticImages data;
    for (const auto& [scenario, settings] : {std::pair{data.hdc, StringList{"model.ids=rotated"}},
                                             {data.distrihd, {"model={budget: 3 kbit, sparse: true}"}}}) {
        const Simulation trained(scenario, settings);
        const Simulation loaded(
            scenario,
            {"model={load: " + trained.get_output_path("model.json").string() + "}", "data.train={}"});
        EXPECT_EQ(loaded.read_output_file("predictions.csv"), trained.read_output_file("predictions.csv"));
        EXPECT_EQ(loaded.read_output_file("model.json"), trained.read_output_file("model.json"));
        EXPECT_EQ(Simulation(trained.get_output_path("scenario.yaml"), {}).summary, trained.summary);
    }
}

TEST(Classifiers, ImportedMemoriesReproduceModelWithDifferentSeed) {
    const SyntheticImages data;
    for (const auto& scenario : {data.hdc, data.distrihd}) {
        const Simulation first(scenario, {"model.export=true"});
        StringList imports{"seed=2"};
        EXPECT_NE(Simulation(scenario, imports).read_output_file("model.json"),
                  first.read_output_file("model.json"));
        for (const auto& [name, bits] : first.summary["memory_bits"].items())
            imports.push_back("model.import." + name + "=" + first.get_output_path(name + ".hex").string());
        EXPECT_EQ(Simulation(scenario, imports).read_output_file("model.json"),
                  first.read_output_file("model.json"));
    }
}

TEST(Classifiers, BitErrorsAffectEachMemoryAndMatchReferenceModel) {
    const SyntheticImages data;
    for (const auto& [scenario, settings] :
         {std::pair{data.hdc, StringList{}}, {data.distrihd, {"model.sparse=true"}}}) {
        const Simulation error_free(scenario, settings);
        for (const auto& [name, bits] : error_free.summary["memory_bits"].items()) {
            const Simulation corrupted(
                scenario, settings + StringList{"bit_errors={rate: 0.5, memories: " + name + "}"});
            EXPECT_EQ(corrupted.summary["flipped_bits"].size(), 1);
            EXPECT_NE(corrupted.read_output_file("predictions.csv"),
                      error_free.read_output_file("predictions.csv"))
                << name;
            EXPECT_EQ(corrupted.read_output_file("model.json"), error_free.read_output_file("model.json"));
        }
    }
}

TEST(Classifiers, LabelsRoundTripAndAreEscapedInCsv) {
    const SyntheticImages data({"cat", "\"a, b\"", "=1+1"});
    const Simulation run(data.hdc, {});
    for (const char* row :
         {"sample,predicted,actual\n0,cat,cat\n", "\n15,\"a, b\",\"a, b\"\n", "\n44,'=1+1,'=1+1\n"}) {
        EXPECT_THAT(run.read_output_file("predictions.csv"), HasSubstr(row));
    }
    EXPECT_EQ(run.summary["confusion"]["classes"], nlohmann::json({"=1+1", "a, b", "cat"}));
}

TEST(DistriHdPipeline, SupportsChannelsFirstLayout) {
    const SyntheticImages data;
    for (const std::string name : {"train", "test"}) {
        std::string text;
        for (const StringList& row : read_csv_rows(data.directory.write(
                 "with_header.csv", "\n" + read_file(data.directory / (name + ".csv"))))) {
            for (size_t i = 0; i < SyntheticImages::values_per_sample; ++i)
                text += row[i % 48 * 3 + i / 48] + ",";
            text += row.back() + "\n";
        }
        data.directory.write(name + "-planes.csv", text);
    }
    const Simulation channels_last(data.distrihd, {"model.pool=1", "image.shape=[8, 6, 3]"});
    const Simulation channels_first(data.distrihd,
                                    {"model.pool=1", "image.shape=[3, 8, 6]",
                                     "data.train.path=" + (data.directory / "train-planes.csv").string(),
                                     "data.test.path=" + (data.directory / "test-planes.csv").string()});
    EXPECT_EQ(channels_first.read_output_file("model.json"), channels_last.read_output_file("model.json"));
}

/// Returns the sequence of values of the first VCD signal named `signal`.
std::vector<uint64_t> read_signal_values(const std::string& vcd_text, const std::string& signal) {
    const size_t end = vcd_text.find(" " + signal + " ["), start = vcd_text.rfind(' ', end - 1);
    const std::string identifier_suffix = vcd_text.substr(start, end - start) + "\n";
    std::vector<uint64_t> values;
    for (size_t offset = vcd_text.find("$dumpvars");
         (offset = vcd_text.find(identifier_suffix, offset + 1)) != std::string::npos;) {
        const size_t digits = vcd_text.rfind('\n', offset) + 2;
        values.push_back(std::stoull(vcd_text.substr(digits, offset - digits), nullptr, 2));
    }
    return values;
}

TEST(Classifiers, TracingRecordsEachCycleAndPreservesResults) {
    const SyntheticImages data;
    for (const auto& [scenario, signal, expected_value_count] :
         {std::tuple{data.hdc, "feature", 144}, {data.distrihd, "pattern", 6}}) {
        const Simulation traced(scenario, {"--vcd", "waveform={first_query: 30, queries: 10}"});
        EXPECT_EQ(traced.summary, Simulation(scenario, {}).summary);
        const auto values = read_signal_values(traced.read_output_file("wave.vcd"), signal);
        EXPECT_EQ(std::set(values.begin(), values.end()).size(), expected_value_count);
        EXPECT_THAT(read_signal_values(traced.read_output_file("wave.vcd"), "best_class"),
                    testing::Contains(2));
    }
}

TEST(Classifiers, RejectsInvalidScenariosAndModelFiles) {
    const SyntheticImages data;
    expect_check_error(data.distrihd, {"model.field=7"}, "shorter side of the 12 x 12 image");
    expect_check_error(data.distrihd, {"model.address_bits=10"}, "the 9 bits of a receptive field");
    expect_check_error(data.distrihd, {"model.patterns=33"}, "exceeds the 32 patterns");
    expect_check_error(data.distrihd, {"model.budget=100"}, "model.budget=100 bit");
    expect_check_error(data.distrihd, {"image.shape=[5, 5]"}, "a sample's 144 values");
    expect_check_error(data.distrihd, {"bit_errors.memories=table"}, "did you mean 'tables'");
    expect_check_error(data.hdc, {"data.test={}"}, "data.test.path is required");
    expect_check_error(data.hdc, {"data.test.columns=0-9"}, "10 features");

    const std::string model = Simulation(data.distrihd, {}).read_output_file("model.json");
    const auto load_modified_model = [&](const std::string& old_text, const std::string& new_text) {
        return StringList{"model.load=" +
                          data.directory
                              .write("bad.json", std::string(model).replace(model.find(old_text),
                                                                            old_text.size(), new_text))
                              .string()};
    };
    expect_check_error(data.hdc, load_modified_model("", ""), "the model is for pipeline \"distrihd\"");
    expect_check_error(data.distrihd, load_modified_model("\"version\": 1", "\"version\": 2"),
                       "model version 2; expected 1");
    expect_check_error(data.distrihd, load_modified_model("\"address_bits\": 4", "\"address_bits\": 3"),
                       "but the model sizes require");
    expect_check_error(data.distrihd, load_modified_model("\"stride\": 1", "\"stride\": 0"), "size 'stride'");
    expect_check_error(data.distrihd, load_modified_model(model.substr(model.size() / 2), ""),
                       "malformed or truncated model file");
}

TEST(DistriHdPipeline, ReachesExpectedAccuracyOnFashionMnist) {
    NEARSIM_REQUIRE_FASHION();
    const Simulation run(
        get_bundled_scenario("distrihd.yaml"),
        {"links.check=false", "model={pool: 1, field: 8, thresholds: [4, 16, 64, 144], address_bits: 4}"});
    EXPECT_GE(run.get_metric("accuracy"), 0.84);
    EXPECT_GE(run.get_metric("memory_ratio_stored_ids"), 110);
    EXPECT_THAT(run.summary["warnings"], testing::IsEmpty());
}

TEST(HdcPipeline, ClassifiesRealTabularData) {
    NEARSIM_REQUIRE_DATA();
    const Simulation run(get_bundled_scenario("hdc.yaml"),
                         {"model.dimensions=2000", "training.epochs=20",
                          fmt::format("data={{train: {{path: {}}}, test: {{path: {}}}}}",
                                      get_data_path("cardio/train.csv.gz").string(),
                                      get_data_path("cardio/test.csv.gz").string())});
    EXPECT_GE(run.get_metric("accuracy"), 0.7);
}

}  // namespace
}  // namespace nearsim::test
