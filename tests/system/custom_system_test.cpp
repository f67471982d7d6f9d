// Hand-wired `system:` sections, with a user's block types.
#include <gmock/gmock.h>

#include "nearsim/core/yaml.h"
#include "nearsim/testbench/run.h"
#include "support/custom_blocks.h"
#include "testbench/hdc/classifiers.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;

const StringList speculative_search{
    "k=4", "data.reference={generate: {kind: uniform, points: 500, dimensions: 3}}",
    "data.queries={generate: {kind: uniform, points: 60, dimensions: 3}}", "hardware.array.bits=16",
    "hardware.threshold={running_mean: {window: 3, multiplier: 0.5}}"};

/// Returns the scenario as `nearsim describe` prints it, with `system:` in place of `hardware:`.
std::string expand_scenario(const std::filesystem::path& scenario) {
    const ProcessResult result = run_nearsim({"describe", scenario});
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
}

TEST(CustomSystem, ASubclassWithAPrivateBitsKeyGivesTheResultsOfItsBaseClass) {
    const Simulation expected(get_bundled_scenario("specnn.yaml"), speculative_search);
    ASSERT_LT(expected.get_metric("recall"), 1) << "the scoreboard must have to allow for speculation";

    register_custom_mean();
    Node document =
        parse_yaml(expand_scenario(expected.get_output_path("scenario.yaml")), {"system.yaml", 1, {}});
    apply_overrides(document,
                    {"system.blocks.running_mean={type: custom_mean, bits: 12, window: 3, multiplier: 0.5}"});
    Scenario scenario(document);
    const ScratchDirectory scratch;
    const Json summary = *run_scenario(scenario, {.output_directory = scratch / "out"}).summary;
    EXPECT_EQ(summary["blocks"]["running_mean"]["counters"]["imported_bits"], 16);
    EXPECT_EQ(summary["cycles"], expected.get_cycles());
    EXPECT_EQ(read_file(scratch / "out/neighbors.csv"), expected.read_output_file("neighbors.csv"));
}

/// Runs `nearsim check` on a DistriHD system whose samples pass through `stages` in that order.
ProcessResult check_stage_order(const StringList& stages, const std::string& model) {
    const SyntheticImages images;
    const auto file = images.directory.write("system.yaml", expand_scenario(images.distrihd));
    std::string links =
        "[controller.results, results.drain], [controller.dma, memory_controller.in], "
        "[memory_controller.out, memory.in]";
    for (std::string sender = "controller"; const std::string& stage : stages + StringList{"results"})
        links += fmt::format(", [{}.out, {}.in]", std::exchange(sender, stage), stage);
    return run_nearsim({"check", file, "--set", "system.connect=[" + links + "]", "--set", model});
}

TEST(CustomSystem, SwappedStagesAreRejectedAtElaboration) {
    EXPECT_EQ(check_stage_order({"pool", "thermometer", "encoder", "votes", "argmax"}, "model.pool=2").status,
              0);
    const ProcessResult swapped =
        check_stage_order({"thermometer", "pool", "encoder", "votes", "argmax"}, "model.pool=2");
    EXPECT_EQ(swapped.status, 2);
    EXPECT_THAT(
        swapped.err,
        HasSubstr(
            "controller.out sends 144 bytes per sample (feature values), but thermometer.in expects 36"));
}

TEST(CustomSystem, StagesWithAnotherPayloadContentAreRejected) {
    const ProcessResult swapped =
        check_stage_order({"thermometer", "pool", "encoder", "votes", "argmax"}, "model.pool=1");
    EXPECT_EQ(swapped.status, 2);
    EXPECT_THAT(swapped.err, HasSubstr("(thermometer code), but pool.in expects 144 (feature values)"));
}

}  // namespace
}  // namespace nearsim::test
