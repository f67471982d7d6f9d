#include <fmt/format.h>

#include "cosim/rtl_fixture.h"
#include "nearsim/algorithms/random.h"

namespace nearsim::test {
namespace {

using BuiltinRtlTest = RtlTest;
using testing::HasSubstr;

const std::filesystem::path specnn = get_bundled_scenario("specnn.yaml");

TEST_F(BuiltinRtlTest, KnnBlocksMatchTlmIndividuallyAndCombined) {
    for (const char* setting : {"timing=lt", "timing=at", "hardware.memory.preset=ddr4_2400",
                                "hardware.array.encoding=dimension_wise"})
        expect_rtl_matches_tlm("specnn.yaml", small_knn_settings + StringList{setting}, knn_blocks,
                               "neighbors.csv");
    for (const std::string& block : knn_blocks)
        expect_rtl_matches_tlm("specnn.yaml", small_knn_settings, {block}, "neighbors.csv");
}

TEST_F(BuiltinRtlTest, TiledDataflowReloadsTopK) {
    expect_rtl_matches_tlm("specnn.yaml",
                           small_knn_settings + StringList{"hardware.scratchpad={size: 512 B}",
                                                           "hardware.controller.dataflow=tiles_outermost"},
                           knn_blocks, "neighbors.csv");
}

TEST_F(BuiltinRtlTest, RandomStallsDoNotChangeResults) {
    const Simulation baseline(specnn, small_knn_settings);
    for (const char* timing : {"timing=lt", "timing=at"}) {
        const Simulation stalled(specnn, small_knn_settings + make_rtl_settings(knn_blocks) +
                                             StringList{timing, "links.stalls.probability=0.3"});
        EXPECT_EQ(stalled.read_output_file("neighbors.csv"), baseline.read_output_file("neighbors.csv"));
        EXPECT_GT(stalled.get_counter("rtl_stall_cycles"), baseline.get_cycles() / 10);
        EXPECT_GT(stalled.summary["blocks"]["topk"]["counters"]["rtl_late_cycles"], 0);
        // Each stall cycle is attributed to one cause, so no cycle may be counted twice.
        EXPECT_LT(stalled.get_counter("link_stall_cycles"), stalled.get_cycles());
    }
}

TEST_F(BuiltinRtlTest, RtlScenarioMatchesTlm) {
    const StringList limited_settings{"data.queries.limit=12"};
    StringList tlm_settings = limited_settings;
    for (const std::string& block : knn_blocks) tlm_settings.push_back("hardware." + block + ".model=tlm");
    const Simulation rtl(get_bundled_scenario("specnn-rtl.yaml"), limited_settings),
        tlm(get_bundled_scenario("specnn-rtl.yaml"), tlm_settings);
    EXPECT_GT(rtl.summary["blocks"]["array"]["counters"]["rtl_beats"], 0);
    EXPECT_EQ(rtl.get_cycles(), tlm.get_cycles());
    EXPECT_EQ(rtl.read_output_file("neighbors.csv"), tlm.read_output_file("neighbors.csv"));
}

/// Each random configuration requires four Verilator builds. NEARSIM_RTL_DRAWS sets their number.
TEST_F(BuiltinRtlTest, RandomKnnConfigurationsMatchTlm) {
    const char* requested_count = std::getenv("NEARSIM_RTL_DRAWS");
    for (int case_index = 0; case_index < (requested_count != nullptr ? std::stoi(requested_count) : 2);
         ++case_index) {
        Random random(case_index);
        const auto draw_up_to = [&](uint64_t max_value) { return 1 + random.next_below(max_value); };
        const uint64_t dimensions = draw_up_to(5), lanes = draw_up_to(7), bits = draw_up_to(32),
                       columns = draw_up_to(3), window = draw_up_to(4);
        const bool odd = case_index % 2 == 1;
        const StringList settings{
            fmt::format("k={}", draw_up_to(5)),
            fmt::format("data.reference={{generate: {{kind: uniform, points: {}, dimensions: {}}}}}",
                        20 + draw_up_to(60), dimensions),
            fmt::format("data.queries={{generate: {{kind: uniform, points: 23, dimensions: {}}}}}",
                        dimensions),
            fmt::format("hardware.array={{lanes: {}, bits: {}, columns: {}, bound: {}, overlap_drain: {}, "
                        "stop_latency: {}}}",
                        lanes, bits, columns, odd ? "truncated" : "interval", case_index % 3 != 1,
                        random.next_below(3)),
            fmt::format("hardware.topk={{drain: {}, insert_latency: {}}}",
                        case_index % 4 == 1 || case_index % 4 == 2 ? "all" : "filtered",
                        random.next_below(3)),
            "hardware.threshold.previous_knn={}",
            fmt::format("hardware.threshold.running_mean={{window: {}, multiplier: {}}}", window,
                        static_cast<double>(8 + draw_up_to(40)) / 16)};
        expect_rtl_matches_tlm("specnn.yaml", settings, knn_blocks, "neighbors.csv");
        const Simulation stalled(
            specnn, settings + make_rtl_settings(knn_blocks) + StringList{"links.stalls.probability=0.3"});
        EXPECT_EQ(stalled.read_output_file("neighbors.csv"),
                  Simulation(specnn, settings).read_output_file("neighbors.csv"));
    }
}

TEST_F(BuiltinRtlTest, CycleCountsMatchIndependentModel) {
    NEARSIM_REQUIRE_CYCLE_TABLE();
    const StringList settings{
        "k=32", "data.reference={path: " + get_data_path("points/random16d/reference.csv").string() + "}",
        "data.queries={path: " + get_data_path("points/random16d/queries.csv").string() + "}",
        "hardware.array={lanes: 24, bits: 8}",
        "hardware.threshold={previous_knn: {}, running_mean: {window: 4, multiplier: 1.0625}}"};
    const Simulation rtl(specnn, settings + make_rtl_settings(knn_blocks));
    const auto rows = read_csv_rows(get_data_path("../expected/knn_cycles.csv"));
    const auto row = std::ranges::find_if(
        rows, [](const StringList& cells) { return cells[0] == "random16d" && cells[7] == "4"; });
    ASSERT_NE(row, rows.end());
    for (size_t cell = 11; const char* name : {"compute_cycles", "drain_cycles", "cache_cycles"})
        EXPECT_EQ(std::to_string(rtl.get_counter(name)), row->at(cell++));
    EXPECT_EQ(rtl.get_cycles(), Simulation(specnn, settings).get_cycles());
}

TEST_F(BuiltinRtlTest, KittiQueriesMatchTlm) {
    NEARSIM_REQUIRE_DATA();
    expect_rtl_matches_tlm(
        "specnn.yaml",
        {"k=8", "data.reference={path: " + get_data_path("points/kitti16/reference.csv.gz").string() + "}",
         "data.queries={limit: 4, path: " + get_data_path("points/kitti16/queries.csv").string() + "}",
         "hardware.array={lanes: 64, bits: 16}",
         "hardware.threshold={previous_knn: {}, running_mean: {window: 2, multiplier: 2}}"},
        knn_blocks, "neighbors.csv");
}

class FashionMnistRtlTest : public RtlTest {
protected:
    void SetUp() override { NEARSIM_REQUIRE_FASHION(); }

    void expect_predictions_match_tlm(const std::string& scenario, const StringList& scenario_settings,
                                      const StringList& blocks) {
        const StringList settings =
            StringList{"data.train.limit=300", "data.test.limit=1000"} + scenario_settings;
        expect_rtl_matches_tlm(scenario, settings, blocks, "predictions.csv");
        const StringList limited_settings = settings + StringList{"data.test.limit=40"};
        // The remaining columns are latency and energy, which stalls are expected to change.
        const auto get_predictions = [&](const StringList& extra_settings) {
            auto rows =
                read_csv_rows(Simulation(get_bundled_scenario(scenario), limited_settings + extra_settings)
                                  .get_output_path("predictions.csv"));
            for (StringList& row : rows) row.resize(4);
            return rows;
        };
        EXPECT_EQ(get_predictions(make_rtl_settings(blocks) + StringList{"links.stalls.probability=0.3"}),
                  get_predictions({}));
        const Simulation exported(get_bundled_scenario(scenario), settings + make_rtl_settings(blocks) +
                                                                      make_export_settings(blocks, 20000) +
                                                                      StringList{"data.test.limit=2"});
        for (const std::string& block : blocks) expect_pass_under_icarus(exported, block);
    }
};

TEST_F(FashionMnistRtlTest, DistriHdMatchesTlm) {
    expect_predictions_match_tlm("distrihd.yaml", {"hardware.encoder.pattern_lanes=3"}, {"encoder", "votes"});
    expect_predictions_match_tlm("distrihd.yaml", {"hardware.encoder.pattern_lanes=3", "model.sparse=true"},
                                 {"votes"});
}

TEST_F(FashionMnistRtlTest, HammingMemoryMatchesTlm) {
    expect_predictions_match_tlm(
        "hdc.yaml", {"model.dimensions=500", "training.epochs=1", "hardware.search.lanes=96"}, {"search"});
}

/// Each test trains five times, so training is kept short: accuracy does not matter here.
const StringList small_paap_settings{"data.train.limit=150",          "data.test.limit=400",
                                     "model.dimensions=100",          "distillation.steps=20",
                                     "hardware.search.lanes=12",      "baselines=false",
                                     "gate={rule: share, share: 0.5}"};

TEST_F(FashionMnistRtlTest, PaapHdMatchesTlmWithTheMarginPredictor) {
    expect_predictions_match_tlm("paap-hd.yaml", small_paap_settings, {"search", "margin_predictor"});
}

TEST_F(FashionMnistRtlTest, PaapHdMatchesTlmWithTheHdcPredictor) {
    const StringList predictor_settings{
        "hardware.predictor=hdc",
        "hardware.hdc_predictor={vector_bits: 40, pruning: 0, vector_lanes: 16, input_lanes: 5}"};
    expect_predictions_match_tlm("paap-hd.yaml", small_paap_settings + predictor_settings, {"hdc_predictor"});
}

TEST_F(BuiltinRtlTest, ExportedTestbenchesPassUnderIcarus) {
    const Simulation run(
        specnn, small_knn_settings + make_rtl_settings(knn_blocks) + make_export_settings(knn_blocks, 1500));
    for (const char* name : {"array", "topk", "previous_knn", "running_mean"})
        expect_pass_under_icarus(run, name);
    // Beat 25 ends the last level of a batch, so the candidates of that batch must also be exported.
    expect_pass_under_icarus(Simulation(specnn, small_knn_settings + make_rtl_settings({"array"}) +
                                                    make_export_settings({"array"}, 25)),
                             "array");
}

TEST_F(BuiltinRtlTest, TestbenchRejectsMismatchedOrCorruptVectors) {
    const Simulation run(
        specnn, small_knn_settings + make_rtl_settings({"topk"}) + make_export_settings({"topk"}, 20));
    expect_pass_under_icarus(run, "topk");
    // The last beat is on `sorted`; its least significant bits are the slot occupancy flags.
    const std::string valid_vectors = run.read_output_file("topk.vectors");
    const size_t end = valid_vectors.rfind("end"), last = valid_vectors.rfind('\n', end - 2) + 1,
                 digit = valid_vectors.rfind(' ', end) - 1;
    const std::vector<std::pair<std::string, std::string>> cases{
        {std::string(valid_vectors).replace(digit, 1, "5"), "sorted_present[1] is 1, expected 0"},
        {std::string(valid_vectors).replace(digit, 1, "x"), "is malformed"},
        {std::string(valid_vectors).replace(digit, 1, "g"), "is malformed"},
        {std::string(valid_vectors).replace(last, 1, "9"), "is malformed"},
        {std::string(valid_vectors).erase(last, 2), "is malformed"},
        {valid_vectors.substr(0, end - 2), "is malformed"},
        {valid_vectors.substr(0, end), "is truncated: no end line"},
        {std::string(valid_vectors).erase(last, end - last), "but its end line declares"},
        {valid_vectors + valid_vectors, "has data after its end line"}};
    for (const auto& [vectors, message] : cases) {
        const ProcessResult result = run_compiled_testbench(scratch.write("wrong", vectors));
        EXPECT_NE(result.status, 0);
        EXPECT_THAT(result.out, HasSubstr(message));
    }
}

/// Returns the rising-edge times of the 1-bit signal `name`, which must be unique in the VCD.
std::vector<uint64_t> find_rising_edges(const std::string& dump, const std::string& name) {
    const size_t end = dump.find(" " + name + " $end"), first = dump.rfind(' ', end - 1) + 1;
    const std::string rise = "1" + dump.substr(first, end - first);
    std::istringstream lines(dump);
    std::vector<uint64_t> times;
    uint64_t now = 0;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('#')) now = std::stoull(line.substr(1));
        if (line == rise) times.push_back(now);
    }
    return times;
}

TEST_F(BuiltinRtlTest, ProbesAndRtlSignalsShareOneTimeAxis) {
    const StringList settings =
        small_knn_settings + make_rtl_settings(knn_blocks) +
        StringList{"--vcd", "waveform.queries=3",
                   "waveform.include=[array.plane_read, '*.rtl.plane_valid', topk.rtl]",
                   "waveform.exclude=topk.rtl.dut"};
    const Simulation run(specnn, settings);
    const std::string dump = run.read_output_file("wave.vcd");
    EXPECT_GT(find_rising_edges(dump, "plane_read").size(), 10);
    EXPECT_EQ(find_rising_edges(dump, "plane_valid"), find_rising_edges(dump, "plane_read"));
    EXPECT_THAT(dump, testing::Not(HasSubstr("module dut")));
    EXPECT_THAT(run.read_output_file("wave.gtkw"), HasSubstr("nearsim.topk.rtl.sorted_valid\n"));

    const Simulation fst_run(specnn, settings + StringList{"waveform.format=fst"});
    EXPECT_EQ(
        find_rising_edges(run_program({"fst2vcd", fst_run.get_output_path("wave.fst")}).out, "sorted_valid"),
        find_rising_edges(dump, "sorted_valid"));
    EXPECT_FALSE(std::filesystem::exists(fst_run.get_output_path("wave.vcd")));
    EXPECT_THAT(run_scenario(specnn, small_knn_settings + StringList{"--vcd", "waveform.include=arary"}).err,
                HasSubstr("matches no signal"));
}

TEST_F(BuiltinRtlTest, OnlyRtlModelsRequireVerilator) {
    setenv("PATH", (scratch / "empty").c_str(), 1);
    EXPECT_EQ(run_scenario(specnn, small_knn_settings).status, 0);
    const ProcessResult result = run_scenario(specnn, small_knn_settings + make_rtl_settings({"topk"}));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("required program verilator was not found"));
    EXPECT_THAT(run_scenario(specnn, small_knn_settings + make_rtl_settings({"controller"})).err,
                HasSubstr("has no RTL"));
}

TEST_F(BuiltinRtlTest, DefaultAreaModelIsWithinToleranceOfSynthesis) {
    setenv("NEARSIM_COMMAND", NEARSIM_COMMAND, 1);
    const std::string script = NEARSIM_SOURCE_DIR "/benchmarks/synthesis.py";
    const ProcessResult result = run_program({"python3", "-B", script, "--sizes=quick", "topk", "hamming"});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    EXPECT_THAT(result.out, HasSubstr("held out"));
}

}  // namespace
}  // namespace nearsim::test
