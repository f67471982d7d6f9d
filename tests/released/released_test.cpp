// Files that a released version wrote or accepted must keep loading, and give the results stored with them.
#include <gmock/gmock.h>

#include "nearsim/modules/ip/classifier_ips.h"
#include "support/command.h"
#include "support/third_party_platform.h"

namespace nearsim::test {
namespace {

namespace fs = std::filesystem;

const fs::path release_directory = NEARSIM_SOURCE_DIR "/tests/released/0.1.0";
const StringList released_knn_runs{"specnn", "knn_ddr4", "knn_tree"};
const StringList released_classifier_runs{"hdc", "distrihd", "paap_hd"};

/// Drops the columns after `sample,predicted,actual`, which hold model estimates such as energy.
std::vector<StringList> read_predictions(const fs::path& file) {
    std::vector<StringList> rows = read_csv_rows(file);
    for (StringList& row : rows) row.resize(3);
    return rows;
}

template <class Ip>
std::unique_ptr<IpBlock> make_ip_for_model(const std::string& model, const Context& context) {
    return std::make_unique<Ip>("ip", Ip::Config::for_model(std::as_bytes(std::span(model))), context);
}

std::string get_parameter_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

class ReleasedKnnRun : public testing::TestWithParam<std::string> {};
class ReleasedModel : public testing::TestWithParam<std::string> {};

TEST_P(ReleasedKnnRun, GivesTheStoredNeighborsAndCycles) {
    const fs::path stored = release_directory / GetParam();
    const Simulation run(stored / "scenario.yaml", {});
    EXPECT_EQ(run.read_output_file("neighbors.csv"), read_file(stored / "neighbors.csv"));
    EXPECT_EQ(run.get_cycles(), nlohmann::json::parse(read_file(stored / "summary.json")).at("cycles"));
}

TEST_P(ReleasedModel, GivesTheStoredPredictions) {
    const fs::path stored = release_directory / GetParam();
    const auto expected = read_predictions(stored / "predictions.csv");
    ASSERT_FALSE(expected.empty());
    const Simulation loaded(stored / "scenario.yaml", {"model.load=" + (stored / "model.json").string()});
    EXPECT_EQ(read_predictions(loaded.get_output_path("predictions.csv")), expected);
    const Simulation trained(stored / "scenario.yaml", {});
    EXPECT_EQ(read_predictions(trained.get_output_path("predictions.csv")), expected);
}

TEST_P(ReleasedModel, GivesTheStoredPredictionsInAnIpBlock) {
    const std::string model = read_file(release_directory / GetParam() / "model.bin");
    const auto make_ip = [&](const Context& context) {
        if (GetParam() == "hdc") return make_ip_for_model<HdcIp>(model, context);
        if (GetParam() == "distrihd") return make_ip_for_model<DistriHdIp>(model, context);
        return make_ip_for_model<PaapHdIp>(model, context);
    };
    const ScratchDirectory scratch;
    const auto samples =
        read_csv_rows(scratch.write("test.csv", "header\n" + read_file(release_directory / "test.csv")));
    const auto expected = read_predictions(release_directory / GetParam() / "predictions.csv");
    ASSERT_EQ(samples.size(), expected.size());
    ThirdPartyPlatform platform("platform", make_ip, {}, [&](ThirdPartyPlatform& self) {
        constexpr Address sample_address = 0x80000, result_address = 0xc0000;
        const nearsim_model& header = self.load_model(model);
        for (size_t index = 0; index < samples.size(); ++index) {
            std::vector<float> features;
            for (const std::string& cell : samples[index]) features.push_back(std::stof(cell));
            nearsim_model_quantise(&header, features.data(), self.get_memory_pointer(sample_address));
            nearsim_classifier_set_job(&self.device, NEARSIM_CLASSIFIER_OPERATION_INFER, sample_address, 1, 0,
                                       result_address);
            ASSERT_EQ(nearsim_run(&self.device), 0);
            EXPECT_EQ(std::to_string(*self.get_memory_pointer(result_address)), expected[index][1])
                << "sample " << index;
        }
    });
    sc_core::sc_start();
    platform.expect_finished();
}

INSTANTIATE_TEST_SUITE_P(Version010, ReleasedKnnRun, testing::ValuesIn(released_knn_runs),
                         get_parameter_name);
INSTANTIATE_TEST_SUITE_P(Version010, ReleasedModel, testing::ValuesIn(released_classifier_runs),
                         get_parameter_name);

TEST(Released, TheTechnologyFileIsApplied) {
    const Simulation run(release_directory / "specnn/scenario.yaml",
                         {"technology=" + (release_directory / "technology_28nm.yaml").string()});
    EXPECT_THAT(run.summary.at("price_sources").at("register_bit").dump(),
                testing::HasSubstr("example library"));
}

TEST(Released, TheBestPointOfTheSweepGivesItsStoredCycles) {
    const auto best = read_csv_rows(release_directory / "sweep/pareto.csv").at(0);
    EXPECT_THAT(best, testing::Contains(std::to_string(
                          Simulation(release_directory / "sweep/best.yaml", {}).get_cycles())));
}

TEST(Released, EveryRunAndTheSweepOpenInAReport) {
    const ScratchDirectory scratch;
    fs::copy(release_directory, scratch / "release", fs::copy_options::recursive);
    for (const std::string& name : released_knn_runs + released_classifier_runs + StringList{"sweep"}) {
        const fs::path directory = scratch / "release" / name;
        const ProcessResult exit = run_nearsim({"report", directory});
        ASSERT_EQ(exit.status, 0) << name << ": " << exit.err;
        const auto stored =
            nlohmann::json::parse(read_file(directory / (name == "sweep" ? "sweep.json" : "summary.json")));
        const auto& value = name == "sweep" ? stored.at("keys").at(0) : stored.at("energy_pj");
        EXPECT_TRUE(read_file(directory / "report.html").contains(value.dump())) << name;
    }
}

}  // namespace
}  // namespace nearsim::test
