#include <fmt/format.h>
#include <gmock/gmock.h>

#include "nearsim/algorithms/random.h"
#include "support/command.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;

/// A data set of three overlapping classes that are not linearly separable.
class RingDataset {
public:
    RingDataset() {
        Random random(11);
        for (const auto& [file, rows] : {std::pair{"train.csv", 400}, {"test.csv", 120}}) {
            std::string text = "a,b,c,d,e,ring\n";
            for (int row = 0; row < rows; ++row) {
                const int ring = row * 3 / rows;
                const double radius = 1 + ring + 0.3 * random.next_normal(),
                             angle = random.next_uniform(0, 6.283);
                text += fmt::format("{},{},{},{},7,{}\n", radius * std::cos(angle), radius * std::sin(angle),
                                    ring + random.next_normal(), random.next_normal(),
                                    std::array{"inner", "middle", "outer"}[ring]);
            }
            directory.write(file, text);
        }
        scenario =
            directory.write("rings.yaml",
                            "pipeline: paap_hd\ndata: {train: {path: train.csv}, test: {path: "
                            "test.csv}}\nverify: full\nmodel: {dimensions: 300}\ntraining: {epochs: 4}");
    }

    Simulation run(const StringList& settings) const { return {scenario, settings}; }
    std::string get_rejection_message(const StringList& settings) const {
        StringList arguments{"check", scenario};
        for (const std::string& setting : settings) arguments.push_back("--set=" + setting);
        const ProcessResult result = run_nearsim(arguments);
        EXPECT_EQ(result.status, 2) << settings[0];
        return result.err;
    }

    ScratchDirectory directory;
    std::filesystem::path scenario;
};

const StringList half_on_crossbar{"gate={rule: share, share: 0.5}"};
const StringList non_ideal_crossbar{
    "hardware.crossbar={sigma: 0.2, read_noise: 0.1, stuck_on: 0.01, drift_exponent: 0.01, age_seconds: 100, "
    "wire_ohms: 5, tile_rows: 16, adc_bits: 5, dac_bits: 2}"};

StringList read_prediction_column(const Simulation& run, size_t column) {
    StringList cells;
    for (const StringList& row : read_csv_rows(run.get_output_path("predictions.csv")))
        cells.push_back(row.at(column));
    return cells;
}

TEST(HdcPrecision, EveryTrainingPresetTrainsWithLtAndReloadsWithAt) {
    const RingDataset rings;
    for (const char* training_preset : {"textbook", "tuned"}) {
        double energy = 0;
        for (const char* precision : {"binary", "int8", "fp32"}) {
            SCOPED_TRACE(fmt::format("{} {}", training_preset, precision));
            const Simulation run =
                rings.run({"pipeline=hdc",
                           fmt::format("model={{precision: {}, recipe: {}}}", precision, training_preset)});
            EXPECT_GT(run.get_metric("accuracy"), 0.55);
            EXPECT_GT(run.get_metric("energy_per_sample_pj"),
                      std::exchange(energy, run.get_metric("energy_per_sample_pj")));
            const Simulation loaded = rings.run(
                {"pipeline=hdc", "timing=at", "model.load=" + run.get_output_path("model.json").string()});
            EXPECT_EQ(loaded.read_output_file("predictions.csv"), run.read_output_file("predictions.csv"));
            EXPECT_EQ(loaded.get_cycles(), run.get_cycles());
        }
    }
}

TEST(HdcPrecision, MatchesReferenceModelWithBitErrors) {
    const RingDataset rings;
    for (const char* precision : {"int8", "fp32"}) {
        const StringList settings{"pipeline=hdc", fmt::format("model.precision={}", precision), "--vcd"};
        EXPECT_LT(rings.run(settings + StringList{"bit_errors.rate=0.3"}).get_metric("accuracy"),
                  rings.run(settings).get_metric("accuracy") - 0.2);
    }
}

TEST(Paap, LtMatchesAtForBothPredictorsOnNonIdealCrossbar) {
    const RingDataset rings;
    for (const char* predictor : {"hardware.predictor=margin", "hardware.predictor=hdc"}) {
        const StringList settings = half_on_crossbar + non_ideal_crossbar + StringList{predictor};
        const Simulation lt_run = rings.run(settings),
                         at_run = rings.run(settings + StringList{"timing=at", "--vcd"});
        EXPECT_NEAR(lt_run.get_metric("crossbar_share"), 0.5, 0.2);
        EXPECT_EQ(lt_run.summary["verification"]["checked"], 120);
        EXPECT_EQ(lt_run.read_output_file("predictions.csv"), at_run.read_output_file("predictions.csv"));
        for (const auto& [name, value] : lt_run.summary["metrics"].items())
            EXPECT_NEAR(at_run.get_metric(name), value, 1e-9 * value.get<double>()) << name;
        EXPECT_EQ(lt_run.get_cycles(), at_run.get_cycles());
        for (const char* probe : {"on_crossbar", "converting", "accepted", "score"})
            EXPECT_THAT(at_run.read_output_file("wave.vcd"), HasSubstr(probe));

        const Simulation stalled =
            rings.run(settings + StringList{"timing=at", "links.stalls.probability=0.3"});
        EXPECT_EQ(read_prediction_column(stalled, 1), read_prediction_column(lt_run, 1));
        const Simulation loaded =
            rings.run(settings + StringList{"model.load=" + lt_run.get_output_path("model.json").string()});
        EXPECT_EQ(loaded.read_output_file("predictions.csv"), lt_run.read_output_file("predictions.csv"));
        EXPECT_EQ(loaded.summary["baselines"], lt_run.summary["baselines"]);
        EXPECT_EQ(Simulation(lt_run.get_output_path("scenario.yaml"), {}).summary, lt_run.summary);
    }
}

TEST(Paap, BaselinesMatchHdcPipelineAndDoNotAffectTotals) {
    const RingDataset rings;
    const Simulation run = rings.run({}), without_baselines = rings.run({"baselines=false"});
    for (const char* total : {"cycles", "energy_pj", "area_mm2"})
        EXPECT_EQ(run.summary[total], without_baselines.summary[total]);
    for (const std::string precision : {"int8", "binary"}) {
        const Simulation standalone =
            rings.run({"pipeline=hdc", "model.recipe=tuned", "model.precision=" + precision,
                       "hardware={encoder: {feature_lanes: 32}, search: {lanes: 1024}}"});
        for (const char* metric_name : {"accuracy", "cycles_per_sample", "energy_per_sample_pj"})
            EXPECT_NEAR(run.get_metric(precision + "_" + metric_name) / standalone.get_metric(metric_name), 1,
                        1e-6)
                << metric_name;
        EXPECT_EQ(run.summary["baselines"][precision]["area_mm2"], standalone.summary["area_mm2"]);
    }
}

TEST(Paap, PredictionAndCostMatchSelectedPath) {
    const RingDataset rings;
    const Simulation mixed = rings.run(half_on_crossbar),
                     int8_only = rings.run({"gate={rule: share, share: 0}"}),
                     crossbar_only = rings.run({"hardware.predictor=none"});
    EXPECT_EQ(int8_only.get_metric("accuracy"), int8_only.get_metric("int8_accuracy"));
    EXPECT_EQ(crossbar_only.get_metric("accuracy"), mixed.get_metric("crossbar_accuracy"));
    EXPECT_GT(crossbar_only.get_metric("accuracy"), 0.75);
    EXPECT_FALSE(crossbar_only.summary["blocks"].contains("encoder"));

    const StringList paths = read_prediction_column(mixed, 3), predictions = read_prediction_column(mixed, 1),
                     latencies = read_prediction_column(mixed, 4),
                     by_int8 = read_prediction_column(int8_only, 1),
                     by_crossbar = read_prediction_column(crossbar_only, 1);
    double latency = 0;
    for (size_t row = 0; row < paths.size(); ++row) {
        EXPECT_EQ(predictions[row], (paths[row] == "crossbar" ? by_crossbar : by_int8)[row]);
        latency += std::stod(latencies[row]) / 120;
    }
    EXPECT_NEAR(latency, mixed.get_metric("latency_ns"), 1e-6);
    uint64_t phase_cycles = 0;
    for (const auto& phase : mixed.summary["phases"]) phase_cycles += phase["cycles"].get<uint64_t>();
    EXPECT_EQ(phase_cycles, mixed.get_cycles());
    const auto& costs = mixed.summary["paths"];
    for (const char* cost : {"latency_ns", "energy_pj"})
        EXPECT_GT(costs["int8"][cost], costs["crossbar"][cost]);
    EXPECT_GT(mixed.get_metric("gated_energy_per_sample_pj"),
              crossbar_only.get_metric("energy_per_sample_pj"));
    EXPECT_LT(mixed.get_metric("gated_energy_per_sample_pj"), mixed.get_metric("energy_per_sample_pj"));
}

TEST(Paap, PruningReducesPredictorEnergy) {
    const RingDataset rings;
    const auto predictor = [&](const char* pruning) {
        return rings
            .run({"hardware.predictor=hdc", fmt::format("hardware.hdc_predictor.pruning={}", pruning),
                  "baselines=false"})
            .summary["blocks"]["hdc_predictor"];
    };
    const auto unpruned = predictor("0"), pruned = predictor("0.9");
    EXPECT_EQ(unpruned["actions"]["bind"], 10 * pruned["actions"]["bind"].get<uint64_t>());
    EXPECT_LT(pruned["energy_pj"], unpruned["energy_pj"]);
}

TEST(Paap, CrossbarFaultsReduceAccuracy) {
    const RingDataset rings;
    const Simulation fault_free = rings.run({"hardware.predictor=none"});
    const StringList loaded{"hardware.predictor=none",
                            "model.load=" + fault_free.get_output_path("model.json").string()};
    for (const char* fault : {"hardware.crossbar.stuck_off=1", "hardware.crossbar.wire_ohms=1e6",
                              "hardware.crossbar={drift_exponent: 0.5, age_seconds: 1e6}",
                              "bit_errors={rate: 0.5, memories: weights}"}) {
        EXPECT_LT(rings.run(loaded + StringList{fault}).get_metric("accuracy"),
                  fault_free.get_metric("accuracy") - 0.15)
            << fault;
    }
}

TEST(Paap, ShippedScenarioAcceptsAnyCsvDataset) {
    const RingDataset rings;
    const auto run_on_dataset = [&](const std::filesystem::path& table) {
        return Simulation(get_bundled_scenario("paap-hd.yaml"),
                          {"data.train.path=" + table.string(), "data.test.path=" + table.string()});
    };
    const Simulation run = run_on_dataset(rings.directory / "test.csv");
    EXPECT_GT(run.get_metric("accuracy"), 0.8);
    EXPECT_TRUE(run.summary["warnings"].empty());
    EXPECT_EQ(
        run_on_dataset(rings.directory.write("one.csv", "x,y,label\n1,2,only\n")).get_metric("accuracy"), 1);
    EXPECT_EQ(run_on_dataset(rings.directory.write("two.csv", "x,label\n1,a\n2,b\n")).get_metric("accuracy"),
              1);
}

TEST(Paap, RejectsInvalidConfigurations) {
    const RingDataset rings;
    EXPECT_THAT(rings.get_rejection_message({"model.precision=fp32"}), HasSubstr("precision: int8"));
    EXPECT_THAT(rings.get_rejection_message({"model.levels=48"}), HasSubstr("power of two"));
    EXPECT_THAT(rings.get_rejection_message({"model.recipe=counters"}),
                HasSubstr("only with precision=binary"));
    EXPECT_THAT(rings.get_rejection_message({"training.engine=accelerator"}), HasSubstr("engine: host"));
    EXPECT_THAT(rings.get_rejection_message({"model.dimensions=200000"}),
                HasSubstr("model.dimensions=200000 is too large"));
    EXPECT_THAT(rings.get_rejection_message({"hardware.crossbar={input_bits: 2, dac_bits: 3}"}),
                HasSubstr("input_bits"));
    EXPECT_THAT(rings.get_rejection_message({"hardware.crossbar={stuck_on: 0.6, stuck_off: 0.6}"}),
                HasSubstr("at most 1"));

    const Simulation run = rings.run({});
    EXPECT_THAT(rings.get_rejection_message(
                    {"model.load=" + run.get_output_path("model.json").string(), "hardware.predictor=hdc"}),
                HasSubstr("other predictor"));
    auto model = nlohmann::json::parse(run.read_output_file("model.json"));
    model["lists"]["fused_weights"].erase(0);
    EXPECT_THAT(rings.get_rejection_message(
                    {"model.load=" + rings.directory.write("cut.json", model.dump()).string()}),
                HasSubstr("'fused_weights' must have 180 values"));
}

TEST(Paap, PublishedScenariosReachExpectedAccuracy) {
    NEARSIM_REQUIRE_DATA();
    const Simulation isolet(get_bundled_scenario("published/paap-isolet.yaml"), {"gate.held_out=1"});
    EXPECT_GT(isolet.get_metric("accuracy"), 0.945);
    EXPECT_GT(isolet.get_metric("int8_accuracy"), 0.925);
    EXPECT_GT(isolet.get_metric("accuracy"), isolet.get_metric("int8_accuracy") - 0.01);
    EXPECT_GT(isolet.get_metric("binary_accuracy"), 0.88);
    const Simulation cardio(get_bundled_scenario("published/paap-cardio.yaml"), {});
    EXPECT_GT(cardio.get_metric("accuracy"), 0.81);
    const Simulation with_bit_errors(get_bundled_scenario("published/paap-cardio.yaml"),
                                     {"gate.held_out=1", "bit_errors.rate=0.001"});
    EXPECT_GT(with_bit_errors.get_metric("held_out_accuracy"), 0.7);
    EXPECT_FALSE(with_bit_errors.summary["metrics"].contains("random_routing_accuracy"));
}

}  // namespace
}  // namespace nearsim::test
