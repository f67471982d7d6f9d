#include <fmt/format.h>

#include <set>

#include "cosim/rtl_fixture.h"

namespace nearsim::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;

const fs::path source_tree = NEARSIM_SOURCE_DIR;
const fs::path tutorial_scenario = source_tree / "docs/tutorial/my_bdu.yaml";

struct InjectedFault {
    const char* name;
    std::string original, faulty;  ///< SystemVerilog expressions
    const char* expected_error_pattern;
    StringList settings{};
};

class UserRtlTest : public RtlTest {
protected:
    UserRtlTest() { fs::current_path(scratch / "."); }

    /// Writes `text` with all `faults` injected. fault.hex selects one at run time, so that all faults share
    /// one Verilator build.
    fs::path inject_faults(const std::string& name, std::string text,
                           const std::vector<InjectedFault>& faults) {
        for (size_t fault_index = 0; const InjectedFault& fault : faults) {
            const size_t position = text.rfind(fault.original);
            if (position == std::string::npos)
                throw std::logic_error("expression not found in the RTL: " + fault.original);
            text.replace(
                position, fault.original.size(),
                fmt::format("(fault[0] == {} ? {} : {})", ++fault_index, fault.faulty, fault.original));
        }
        text.insert(text.find("\n);\n") + 4,
                    "  logic [7:0] fault[1];\n  initial $readmemh(\"fault.hex\", fault);\n");
        scratch.write("fault.hex", "0\n");
        return scratch.write(name, text);
    }

    void expect_faults_detected(const fs::path& scenario, const StringList& settings,
                                const std::vector<InjectedFault>& faults) {
        for (size_t fault_index = 0; const InjectedFault& fault : faults) {
            SCOPED_TRACE(fault.name);
            scratch.write("fault.hex", "0\n");
            const ProcessResult fault_free = run_scenario(scenario, settings + fault.settings);
            EXPECT_EQ(fault_free.status, 0) << fault_free.err;
            scratch.write("fault.hex", fmt::format("{:x}\n", ++fault_index));
            const ProcessResult result = run_scenario(scenario, settings + fault.settings);
            EXPECT_EQ(result.status, 3);
            EXPECT_THAT(result.err, ContainsRegex(fault.expected_error_pattern));
            expect_vcd_covers_failure(result.err);
        }
    }

    void expect_vcd_covers_failure(const std::string& message) {
        const size_t cycle = message.find("diverges in cycle ");
        ASSERT_NE(cycle, std::string::npos);
        const uint64_t time = 2000 * std::stoull(message.substr(cycle + 18));
        const std::string dump = read_file(scratch / "out/divergence.vcd");
        EXPECT_THAT(dump, HasSubstr(fmt::format("\n#{}\n", time)));
        EXPECT_THAT(dump, HasSubstr(fmt::format("\n#{}\n", time + 8000)));
        EXPECT_THAT(read_file(scratch / "out/divergence.gtkw"), HasSubstr(fmt::format(" {}\n", time)));
    }
};

TEST_F(UserRtlTest, InjectedBduFaultsAreLocated) {
    std::string text = read_file(source_tree / "docs/tutorial/my_bdu.sv");
    text.replace(text.find("[2*W-1:0]"), 9, "[47:0]");
    const std::vector<InjectedFault> faults{
        {"a narrow distance register", "flags_1[0] ? 0 : flags_1[1] ? 4 * distance : distance",
         "(flags_1[0] ? 0 : flags_1[1] ? 4 * distance : distance) % 4096",
         "array: .*level_value.*lane [0-3], level 6 of 6"},
        {">= for >", "new_bound <= limit_1", "new_bound < limit_1",
         "level_stop.[0-3]. is 1 .0x1., expected 0"},
        {"threshold check before the last dimension of a level", "new_bound <= limit_1",
         "new_bound <= limit_1 && (flags_1[1] || alive)", "level_stop.[0-3]. is 1 .0x1., expected 0"},
        {"correction also applied at the last level", "size == 0 || bit_number == 0", "size == 0",
         "level_value.*batch 0, column 0, lane 0, level 6"},
        {"state not cleared between points", "bit_number == W - 1", "1'b0", "level_value.*level 1 of 6"},
        {"sign bit dropped", "new_f < 0", "1'b0", "level_value.*batch 0"},
        {"missing result", "en_1 && flags_1[2]", "1'b0",
         "cycle [0-9] .*timeout: level_valid.*lane 0, level 1"},
        {"duplicate result", "en_1 && flags_1[2]", "en_1 && flags_1[2] || done",
         "handshake violation: a lane's out_valid.*lane 0"},
        {"early result", "en_1 && flags_1[2]", "en && new_point",
         "cycle 2 .*handshake violation: a lane's out_valid.*lane 0, level 1"}};
    const StringList settings{"hardware.array.rtl.sources=" +
                              inject_faults("my_bdu.sv", text, faults).string()};
    expect_faults_detected(tutorial_scenario, settings, faults);

    scratch.write("fault.hex", "0\n");
    const Simulation user_rtl(tutorial_scenario, settings),
        tlm(tutorial_scenario, {"hardware.array.model=tlm"});
    EXPECT_EQ(user_rtl.read_output_file("neighbors.csv"), tlm.read_output_file("neighbors.csv"));
    // The extra pipeline stage adds one cycle per level, and a level has three planes.
    EXPECT_EQ(user_rtl.get_cycles(), tlm.get_cycles() + tlm.get_counter("compute_cycles") / 3);
    EXPECT_THAT(
        run_scenario(tutorial_scenario, settings + StringList{"hardware.array.rtl.compare=cycles"}).err,
        HasSubstr("level_valid is 0, expected 1"));
}

TEST_F(UserRtlTest, BduBackpressureIsSupportedAndStalledLaneIsReported) {
    // The built-in BDU, wrapped to accept one bit every second cycle. If hang.hex is 1, lane 2 is never
    // ready.
    scratch.write("slow.sv", R"(module slow #(parameter int BITS, DIMENSIONS, DISTANCE_BITS) (
    input clk, reset, in_valid, in_first, in_start, in_last, in_fresh, in_query, in_reference,
    input [1:0] in_dimension, input [2:0] in_shift, input [DISTANCE_BITS-1:0] in_threshold,
    output logic in_ready, output out_valid, out_stop, output [DISTANCE_BITS-1:0] out_value);
  logic hang[1];
  string path;
  initial begin
    $readmemh("hang.hex", hang);
    path = $sformatf("%m");
    if (path != "top.nearsim_top.dut.column[0].lanes.lane[2].bdu.mapped.dut") hang[0] = 0;
  end
  always_ff @(posedge clk) in_ready <= !reset && !in_ready && !hang[0];
  inner #(.BITS(BITS), .DIMENSIONS(DIMENSIONS)) bdu (
      .in_valid(in_valid && in_ready), .in_ready(), .in_gap(0), .in_square(0), .out_ready(1), .*);
endmodule
)");
    std::string inner = read_file(source_tree / "rtl/nearsim_bdu.sv");
    scratch.write("inner.sv", inner.replace(inner.find("nearsim_bdu #"), 11, "inner"));
    const StringList tlm = small_knn_settings,
                     settings =
                         tlm + make_rtl_settings({"array"}) +
                         StringList{"hardware.array.rtl={replaces: bdu, sources: [inner.sv, slow.sv]}"};
    const fs::path scenario = get_bundled_scenario("specnn.yaml");
    scratch.write("hang.hex", "0\n");
    const Simulation run(scenario, settings);
    EXPECT_EQ(run.read_output_file("neighbors.csv"),
              Simulation(scenario, tlm).read_output_file("neighbors.csv"));
    EXPECT_GT(run.get_counter("rtl_stall_cycles"), 0);

    scratch.write("hang.hex", "1\n");
    EXPECT_THAT(run_scenario(scenario, settings).err, ContainsRegex("timeout: .*column 0, lane 2, level 1"));
    EXPECT_THAT(read_file(scratch / "out/divergence.gtkw"), HasSubstr("lane[2].bdu.mapped.dut.in_ready\n"));
}

TEST_F(UserRtlTest, InjectedTopKFaultsAreLocated) {
    const std::vector<InjectedFault> faults{
        {"not cleared between queries", "clear_valid && ready", "1'b0",
         "topk: .*sorted_.*after drain 1 since"},
        {"duplicate index inserted", "same_index == 0", "1'b1", "sorted_(distance|index)"},
        {"the order is reversed", "candidate[ENTRY_BITS-1:1] < entry[ENTRY_BITS-1:1]",
         "candidate[ENTRY_BITS-1:1] > entry[ENTRY_BITS-1:1]", "sorted_distance.*slot 0"},
        {"valid does not wait for ready",
         "sorted_valid && !sorted_ready",
         "1'b0",
         "handshake violation: sorted_valid fell",
         {"links.stalls.probability=0.3"}},
        {"valid stuck at 1", "sorted_valid && !sorted_ready", "sorted_valid",
         "sorted_valid is 1 before the input beats were accepted"},
        {"ready stuck at 0", "!busy || (sorted_valid && sorted_ready)", "1'b0", "timeout: clear_ready"}};
    const fs::path source =
        inject_faults("nearsim_topk.sv", read_file(source_tree / "rtl/nearsim_topk.sv"), faults);
    const std::string section = fmt::format("hardware.topk.rtl={{sources: {}, include: {}}}", source.string(),
                                            (source_tree / "rtl").string());
    expect_faults_detected(get_bundled_scenario("specnn.yaml"),
                           small_knn_settings + make_rtl_settings({"topk"}) + StringList{section}, faults);
}

TEST_F(UserRtlTest, EarlyCandidateFailsOnlyCycleComparison) {
    // The built-in array, parameterised to drain one cycle earlier than the reference model.
    const std::string section = fmt::format(
        "hardware.array.rtl={{sources: [{0}/nearsim_bdu.sv, {0}/nearsim_bdu_column.sv, "
        "{0}/nearsim_bdu_array.sv], "
        "parameters: {{STOP_LATENCY: 1}}}}",
        (source_tree / "rtl").string());
    const StringList settings = small_knn_settings + make_rtl_settings({"array"}) +
                                StringList{"hardware.array.stop_latency=2", section};
    EXPECT_EQ(run_scenario(get_bundled_scenario("specnn.yaml"), settings).status, 0);
    const ProcessResult result = run_scenario(get_bundled_scenario("specnn.yaml"),
                                              settings + StringList{"hardware.array.rtl.compare=cycles"});
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err,
                HasSubstr("in cycle 20 (40 ns): offer_valid is 1, but the beat is expected in cycle 21"));
}

TEST_F(UserRtlTest, MissingOutputIsAnErrorUnlessUnchecked) {
    // A high-latency running mean without a cap_value port. It compiles only if DELAY is defined.
    const fs::path source = scratch.write(
        "valid_only.sv", R"(module valid_only (input clk, reset, clear_valid, record_valid, output cap_valid);
  logic [`DELAY-1:0] chain;
  assign cap_valid = chain[`DELAY-1];
  always @(posedge clk) chain <= reset ? 0 : {chain, record_valid};
endmodule
)");
    const std::string mean = "hardware.threshold.running_mean.";
    const StringList settings =
        small_knn_settings +
        StringList{mean + "model=rtl",
                   mean + "rtl={sources: valid_only.sv, defines: {DELAY: 30}, export: 100}"};
    const fs::path scenario = get_bundled_scenario("specnn.yaml");
    EXPECT_THAT(run_scenario(scenario, settings).err,
                HasSubstr("no port of module valid_only is connected to cap_value"));
    EXPECT_THAT(run_scenario(scenario, settings + StringList{mean + "rtl.unchecked=cap_valu"}).err,
                HasSubstr("did you mean 'cap_value'"));

    const Simulation run(scenario, settings + StringList{mean + "rtl.unchecked=cap_value"}),
        tlm(scenario, small_knn_settings);
    EXPECT_GT(run.get_cycles(), tlm.get_cycles());
    EXPECT_EQ(run.get_counter("rtl_stall_cycles"), run.get_cycles() - tlm.get_cycles());
    expect_pass_under_icarus(run, "running_mean", {source});
}

TEST_F(UserRtlTest, InitialStateIsDeterminedBySeed) {
    // The run passes only if `armed`, which has no reset, is randomly initialised to 0.
    scratch.write("width.svh", "`define BITS (`HALF * 2)\n");
    scratch.write("mean.sv", R"(`include "width.svh"
module mean (input clk, reset, clear_valid, record_valid, output logic cap_valid, output [`BITS-1:0] cap_value);
  logic armed;
  assign cap_value = armed ? 0 : '1;
  always_ff @(posedge clk) {armed, cap_valid} <= {armed ^ clear_valid, record_valid && !reset};
endmodule
)");
    const StringList settings =
        small_knn_settings + StringList{
                                 "hardware.threshold.running_mean={window: 100, model: rtl, "
                                 "rtl: {sources: mean.sv, defines: {HALF: 7}}}"};
    std::set<int> statuses;
    for (int seed = 1; seed <= 8; ++seed) {
        const StringList seeded = settings + StringList{fmt::format("seed={}", seed)};
        const int status = run_scenario(get_bundled_scenario("specnn.yaml"), seeded).status;
        EXPECT_EQ(run_scenario(get_bundled_scenario("specnn.yaml"), seeded).status, status);
        statuses.insert(status);
    }
    EXPECT_THAT(statuses, testing::ElementsAre(0, 3));
}

TEST_F(UserRtlTest, InvalidRtlSettingsAreRejected) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"ports.clok=clk", "did you mean 'clock'"},
        {"ports.en=in_vlaid", "did you mean 'in_valid'"},
        {"ports.en=out_valid", "'en' is an input, but out_valid is an output"},
        {"ports.dim=in_dimension[9:0]", "is not a valid slice of in_dimension[1:0]"},
        {"ports.alive=out_value[0]", "two ports drive bit 0 of out_value"},
        {"ports.done=open", "is connected to out_valid"},
        {"ports.bound=open", "is connected to out_value"},
        {"defines.A=\"1\\n2\"", "must not contain a line break"},
        {"ports={clock: clk}", "input 'rst_n' is missing from 'ports'"},
        {"parameters.W=1); $finish; //", "a parameter takes a number"},
        {"parameters.WW=1", "did you mean 'W'"},
        {"top=other", "Verilator failed to compile"},
        {"sources=absent.sv", "does not exist"}};
    for (const auto& [setting, message] : cases) {
        const ProcessResult result = run_scenario(tutorial_scenario, {"hardware.array.rtl." + setting});
        EXPECT_EQ(result.status, 2) << setting;
        EXPECT_THAT(result.err, HasSubstr(message));
    }
}

TEST_F(UserRtlTest, GtkwaveSaveFileListsSignalsOfFaultyLane) {
    EXPECT_EQ(run_scenario(tutorial_scenario, {"hardware.array.rtl.export=1000"}).status, 3);
    EXPECT_THAT(run_icarus(scratch / "out", "array", {source_tree / "docs/tutorial/my_bdu.sv"}).out,
                HasSubstr("level_value[0] is 70, expected 4166"));
    EXPECT_THAT(read_file(scratch / "out/divergence.gtkw"), HasSubstr("bdu.mapped.dut.distance[11:0]\n"));
}

}  // namespace
}  // namespace nearsim::test
