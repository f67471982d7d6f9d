#pragma once

#include <gmock/gmock.h>

#include "support/command.h"

namespace nearsim::test {

/// The model cache is in the source tree's build directory, so that the sanitizer build shares it.
class RtlTest : public testing::Test {
protected:
    RtlTest() { setenv("NEARSIM_CACHE", NEARSIM_SOURCE_DIR "/build/rtl-cache", 0); }

    /// Runs nearsim with its output in `scratch`, without checking the exit status.
    ProcessResult run_scenario(const std::filesystem::path& scenario, const StringList& settings) {
        std::filesystem::remove_all(scratch / "out");
        StringList arguments{"run", scenario, "--out", scratch / "out"};
        for (const std::string& setting : settings)
            arguments.push_back(setting.starts_with("--") ? setting : "--set=" + setting);
        return run_nearsim(arguments);
    }

    /// Compiles and runs the testbench exported to `directory`. Expects no compiler warnings.
    ProcessResult run_icarus(const std::filesystem::path& directory, const std::string& block,
                             const StringList& sources = {}) {
        const ProcessResult compiled = run_program(
            StringList{"iverilog", "-g2012", "-o", scratch / "test", directory / (block + ".testbench.sv")} +
            sources);
        EXPECT_EQ(compiled.status, 0);
        EXPECT_EQ(compiled.err, "");
        return run_compiled_testbench(directory / (block + ".vectors"));
    }
    ProcessResult run_compiled_testbench(const std::filesystem::path& vectors) {
        return run_program({"vvp", scratch / "test", "+vectors=" + vectors.string()});
    }

    void expect_pass_under_icarus(const Simulation& run, const std::string& block,
                                  const StringList& sources = {}) {
        const ProcessResult result = run_icarus(run.get_output_path(""), block, sources);
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.out, testing::HasSubstr("PASS")) << block;
    }

    ScratchDirectory scratch;
};

inline StringList make_rtl_settings(const StringList& blocks) {
    StringList settings;
    for (const std::string& block : blocks) settings.push_back("hardware." + block + ".model=rtl");
    return settings;
}

inline StringList make_export_settings(const StringList& blocks, int beat_count) {
    StringList settings;
    for (const std::string& block : blocks)
        settings.push_back("hardware." + block + ".rtl.export=" + std::to_string(beat_count));
    return settings;
}

inline const StringList knn_blocks{"array", "topk", "threshold.previous_knn", "threshold.running_mean"};

/// SpecNN with the tutorial's sizes, so that tests share cached models. bits=6 produces many distance ties.
inline const StringList small_knn_settings{
    "k=3",
    "data.reference={generate: {kind: uniform, points: 202, dimensions: 3}}",
    "data.queries={generate: {kind: uniform, points: 30, dimensions: 3}}",
    "hardware.array={lanes: 4, bits: 6}",
    "hardware.threshold.previous_knn={}",
    "hardware.threshold.running_mean={window: 3, multiplier: 1.25}"};

/// Checks that the RTL of `blocks` was simulated and changes no result, cycle count, action count or energy.
inline void expect_rtl_matches_tlm(const std::string& scenario, const StringList& settings,
                                   const StringList& blocks, const std::string& result_file) {
    SCOPED_TRACE(testing::PrintToString(settings));
    const Simulation tlm(get_bundled_scenario(scenario), settings);
    Simulation rtl(get_bundled_scenario(scenario), settings + make_rtl_settings(blocks));
    size_t rtl_block_count = 0;
    for (auto& block : rtl.summary["blocks"]) {
        auto& counters = block["counters"];
        rtl_block_count += counters.value("rtl_beats", 0) > 0 ? 1 : 0;
        for (const char* name : {"rtl_beats", "rtl_cycles", "rtl_stall_cycles", "rtl_late_cycles"})
            counters.erase(name);
    }
    EXPECT_EQ(rtl_block_count, blocks.size());
    EXPECT_EQ(rtl.get_cycles(), tlm.get_cycles());
    EXPECT_EQ(rtl.summary["blocks"], tlm.summary["blocks"]);
    EXPECT_EQ(rtl.read_output_file(result_file), tlm.read_output_file(result_file));
}

}  // namespace nearsim::test
