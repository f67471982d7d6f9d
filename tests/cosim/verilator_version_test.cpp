// Behaviour that depends on the Verilator release. scripts/check-verilator repeats these on the current one.
#include "cosim/rtl_fixture.h"
#include "nearsim/cosim/design.h"
#include "support/vcd.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;

class VerilatorVersion : public RtlTest {
protected:
    /// Puts a shell script named verilator first on the PATH, with an installation of the given version.
    void install_mock_verilator(const std::string& version) {
        std::filesystem::create_directory(scratch / "include");
        scratch.write("include/verilated_config.h",
                      "#define VERILATOR_VERSION \"" + version + " 2020-01-01\"\n");
        const auto script = scratch.write("verilator", R"(#!/bin/sh
[ "$1" = --getenv ] && exec dirname "$0"
echo "%Error: Invalid option: $1" >&2
exit 1
)");
        std::filesystem::permissions(script, std::filesystem::perms::owner_all);
        setenv("PATH", (script.parent_path().string() + ":" + getenv("PATH")).c_str(), 1);
    }

    const std::filesystem::path tutorial = NEARSIM_SOURCE_DIR "/docs/tutorial/my_bdu.yaml";
};

TEST_F(VerilatorVersion, WaveformContainsRtlPortsAndInternalSignals) {
    const Simulation run(
        get_bundled_scenario("specnn.yaml"),
        small_knn_settings + make_rtl_settings({"topk"}) + StringList{"--vcd", "waveform.queries=3"});
    const Vcd waveform(run.get_output_path("wave.vcd"));
    EXPECT_THAT(waveform.sample_on_clock_edges("nearsim.topk.rtl.sorted_valid"), testing::Contains(1));
    EXPECT_THAT(waveform.changes,
                testing::Contains(testing::Key(testing::StartsWith("nearsim.topk.rtl.dut."))));
}

TEST_F(VerilatorVersion, PortWidthsAndParametersOfAUserModuleAreRead) {
    UserRtl rtl;
    rtl.sources = {scratch.write("unit.sv", R"(
typedef struct packed {logic a; logic [3:0] b;} struct_t;
typedef logic [6:0] word_t;
typedef enum logic [1:0] {A, B} enum_t;
module leaf (input wire q); endmodule
module unit #(parameter BITS = 4, localparam FIXED = 2) (
    input clk, input [BITS-1:0] data, output logic signed [0:BITS] sum, input word_t word, input enum_t state,
    input int count, input struct_t fields, inout pad, input real level);
  function automatic copy(input x); copy = x; endfunction
  leaf instance0 (.q(clk));
endmodule
)")};
    const Interface replaced("unit", {{"BITS", 8}, {"UNDECLARED", 1}}, {});
    const UserModule module(rtl, replaced);
    StringList ports;
    for (const auto& port : module.ports)
        ports.push_back(port.direction + " " + port.name + " " + std::to_string(port.width));
    EXPECT_THAT(ports, testing::ElementsAre("input clk 1", "input data 8", "output sum 9", "input word 7",
                                            "input state 2", "input count 32", "input fields 0",
                                            "inout pad 1", "input level 0"));
    EXPECT_THAT(module.parameters, testing::ElementsAre(testing::Pair("BITS", "8")));
    EXPECT_THAT(module.contents, HasSubstr("module unit"));
}

TEST_F(VerilatorVersion, AnOlderReleaseIsRefusedWithItsVersion) {
    install_mock_verilator("4.228");
    const ProcessResult result = run_scenario(tutorial, {});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("needs Verilator 5.006 or later, but the PATH has 4.228"));
}

TEST_F(VerilatorVersion, AnUnsupportedOptionIsNotReportedAsAnErrorInTheRtl) {
    install_mock_verilator("9.000");
    const ProcessResult result = run_scenario(tutorial, {});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("Verilator 9.000 failed"));
}

}  // namespace
}  // namespace nearsim::test
