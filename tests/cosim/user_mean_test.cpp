// Tests elaboration, termination and export of user RTL, using a running mean whose window never fills.
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "cosim/rtl_fixture.h"

namespace nearsim::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// mode.hex selects the injected fault at run time, so that all tests share one Verilator build.
constexpr const char* faulty_mean_source = R"(module mean #(parameter int W `ifdef __ICARUS__ = 1 `endif) (
    input clk, reset, clear_valid, record_valid, output record_ready, cap_valid, output [W-1:0] cap_value);
  logic [7:0] modes[1], mode;
  logic response_valid, duplicate_valid;
  int records;
  initial begin
    $readmemh("mode.hex", modes);
    mode = modes[0];
    if (mode == 1) $fatal(1, "fatal at startup");
  end
  wire fifth = record_valid && records == 4;
  assign record_ready = mode == 8 ? 1'bx : 1;
  assign cap_value = '1;
  assign cap_valid = response_valid || duplicate_valid || mode == 7;
  always @(posedge clk) begin
    records <= reset ? 0 : records + record_valid;
    response_valid <= !reset && record_valid && !(fifth && mode == 4);
    duplicate_valid <= !reset && response_valid && (mode == 6 && records == 5 || mode == 9 && records == 30);
    if (!reset && fifth) begin
      if (mode == 2) $display("fifth record at %0t", $time);
      assert (mode != 2) else $error("injected assertion");
      if (mode == 3) $finish;
      for (logic [3:0] i = 0; mode == 5 && i < records + 12; i++) $write("%0s", "");
    end
  end
endmodule
)";

class UserRunningMeanTest : public RtlTest {
protected:
    enum Mode {
        no_fault,
        fatal_at_startup,
        assertion,
        finish,
        missing_response,
        infinite_loop,
        duplicate_response,
        always_valid,
        unknown_ready,
        duplicate_last_response
    };

    UserRunningMeanTest() { std::filesystem::current_path(scratch / "."); }

    void select_mode(Mode mode) { scratch.write("mode.hex", fmt::format("{:x}\n", static_cast<int>(mode))); }

    /// `rtl_settings` are relative to the `rtl` section.
    ProcessResult run_with_rtl(const StringList& rtl_settings) {
        StringList settings =
            small_knn_settings + StringList{"hardware.threshold.running_mean={window: 100, model: rtl}"};
        for (const std::string& key : rtl_settings)
            settings.push_back("hardware.threshold.running_mean.rtl." + key);
        return run_scenario(get_bundled_scenario("specnn.yaml"), settings);
    }
    ProcessResult run_with_rtl(Mode mode, const StringList& rtl_settings = {}) {
        select_mode(mode);
        return run_with_rtl(StringList{"sources=" + source.string(), "parameters.W=DISTANCE_BITS"} +
                            rtl_settings);
    }

    static uint64_t parse_cycle(const std::string& message) {
        return std::stoull(message.substr(message.find(" in cycle ") + 10));
    }

    /// The cache key includes the source path, so a fixed path avoids one build per test.
    const std::filesystem::path source = [] {
        const std::filesystem::path directory = std::getenv("NEARSIM_CACHE"),
                                    temporary_file = directory / fmt::format("{}.sv", getpid());
        std::filesystem::create_directories(directory);
        std::ofstream(temporary_file) << faulty_mean_source;
        std::filesystem::rename(temporary_file, directory / "mean.sv");
        return directory / "mean.sv";
    }();
};

TEST_F(UserRunningMeanTest, TerminationReportsSourceLineAndPrintsOnce) {
    const ProcessResult failed = run_with_rtl(assertion);
    EXPECT_EQ(failed.status, 3);
    EXPECT_THAT(failed.err, ContainsRegex("running_mean: .*a failed assertion.*mean.sv:21"));
    EXPECT_THAT(failed.err, HasSubstr(fmt::format("fifth record at {}\n", 2000 * parse_cycle(failed.err))));
    for (const char* printed : {"fifth record", "injected assertion"})
        EXPECT_EQ(failed.err.find(printed), failed.err.rfind(printed));

    const ProcessResult finished = run_with_rtl(finish), failed_at_startup = run_with_rtl(fatal_at_startup);
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.err, ContainsRegex("running_mean: .*[$]finish at .*mean.sv:22"));
    EXPECT_EQ(failed_at_startup.status, 3);
    EXPECT_THAT(failed_at_startup.err,
                ContainsRegex("fatal at startup.*running_mean: the RTL terminated during reset"));
}

TEST_F(UserRunningMeanTest, TimeoutVcdCoversStartOfWaitForAnyTimeout) {
    for (const int timeout : {20, 70000}) {
        const ProcessResult result = run_with_rtl(
            missing_response, {fmt::format("timeout={}", timeout), "window=5", "idle_cycles=1e9"});
        EXPECT_EQ(result.status, 3);
        EXPECT_THAT(result.err,
                    HasSubstr(fmt::format("cap_valid not asserted in the next {} cycles", timeout)));
        const std::string dump = read_file(scratch / "out/divergence.vcd");
        EXPECT_EQ(std::stoull(dump.substr(dump.find("\n#") + 2)), 2000 * (parse_cycle(result.err) - 5));
    }
}

TEST_F(UserRunningMeanTest, WatchdogStopsInfiniteLoop) {
    const ProcessResult result = run_with_rtl(infinite_loop);
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err, ContainsRegex("running_mean: the RTL hangs in cycle [1-9].*did not finish"));
}

TEST_F(UserRunningMeanTest, ClockStopsAfterIdleCycles) {
    const auto get_cycle_counts = [this](const char* idle_cycles) {
        EXPECT_EQ(run_with_rtl(no_fault, {std::string("idle_cycles=") + idle_cycles}).status, 0);
        const auto summary = nlohmann::json::parse(read_file(scratch / "out/summary.json"));
        return std::pair<uint64_t, uint64_t>(summary["cycles"],
                                             summary["blocks"]["running_mean"]["counters"]["rtl_cycles"]);
    };
    const auto [cycles, ungated_rtl_cycles] = get_cycle_counts("1e9");
    const auto [gated_total_cycles, gated_rtl_cycles] = get_cycle_counts("2");
    EXPECT_EQ(gated_total_cycles, cycles);
    EXPECT_NEAR(ungated_rtl_cycles, cycles, 16);
    EXPECT_LT(gated_rtl_cycles, 30 * 6);
}

TEST_F(UserRunningMeanTest, ExportedTestbenchDetectsSameFaultsAsCosimulation) {
    const std::vector<std::pair<Mode, std::string>> cases{
        {duplicate_response, "cap_valid is 1 before the input beats were accepted"},
        {always_valid, "cap_valid is 1 before the input beats were accepted"},
        {duplicate_last_response,
         "unexpected output transfer: cap_valid=1, but the reference model has no pending"},
        {missing_response, "timeout: cap_valid not asserted"}};
    for (const auto& [mode, message] : cases) EXPECT_EQ(run_with_rtl(mode).status, 3) << message;

    ASSERT_EQ(run_with_rtl(no_fault, {"export=1000", "timeout=100"}).status, 0);
    EXPECT_THAT(run_icarus(scratch / "out", "running_mean", {source}).out,
                HasSubstr("PASS: 30 output beats"));
    const auto run_testbench = [this](Mode mode) {
        select_mode(mode);
        return run_compiled_testbench(scratch / "out/running_mean.vectors").out;
    };
    // The testbench sends the next record immediately, so it accepts a duplicate beat as the next response
    // and fails later on the extra beat.
    for (const auto& [mode, message] : cases)
        EXPECT_THAT(run_testbench(mode), HasSubstr(mode == duplicate_response ? "FAIL" : message));
    EXPECT_THAT(run_testbench(unknown_ready), HasSubstr("record_ready is x"));
}

TEST_F(UserRunningMeanTest, PathsMayContainSpacesAndIncludesInvalidateCache) {
    std::filesystem::create_directories(scratch / "my ip/inc dir");
    scratch.write("my ip/a mean.sv", R"(`include "cap.svh"
module mean (input clk, reset, clear_valid, record_valid, output logic cap_valid, output [13:0] cap_value);
  assign cap_value = `CAP;
  always_ff @(posedge clk) cap_valid <= record_valid && !reset;
endmodule
)");
    const StringList rtl_settings{"sources=my ip/a mean.sv", "include=my ip/inc dir", "top=mean"};
    scratch.write("my ip/inc dir/cap.svh", "`define CAP '1\n");
    EXPECT_EQ(run_with_rtl(rtl_settings).status, 0);
    scratch.write("my ip/inc dir/cap.svh", "`define CAP 5\n");
    EXPECT_THAT(run_with_rtl(rtl_settings).err, HasSubstr("cap_value is 5"));
}

TEST_F(UserRunningMeanTest, UnsupportedFeaturesAreReported) {
    scratch.write(
        "mean.sv",
        R"(module mean (input clk, record_valid, inout vdd, output cap_valid, output [13:0] cap_value);
  import "DPI-C" function int my_cap(input int seed);
  assign {cap_valid, cap_value} = my_cap(record_valid);
endmodule
)");
    EXPECT_THAT(run_with_rtl(StringList{"sources=mean.sv", "ports.vdd=1"}).err,
                HasSubstr("inout 'vdd' cannot be connected to the constant 1"));
    const ProcessResult result = run_with_rtl(StringList{"sources=mean.sv"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("imports 'my_cap' through DPI, which is not supported"));
}

}  // namespace
}  // namespace nearsim::test
