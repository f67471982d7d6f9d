#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "nearsim/explore/report/trace_curves.h"
#include "testbench/hdc/classifiers.h"
#include "testbench/knn/small_runs.h"

namespace nearsim::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

const std::string markup = "<img src=x onerror=alert(1)>";
const std::string script_end = "</script><b>&lt;";

/// Opens a report in headless Chromium, and returns the page state that tests/explore/report/probe.js
/// collects.
nlohmann::json open_in_browser(const fs::path& report) {
    const ScratchDirectory scratch;
    const std::string probe = read_file(NEARSIM_SOURCE_DIR "/tests/explore/report/probe.js");
    std::string page = read_file(report);
    page.insert(page.find("<title>"), "<script>" + probe + "</script>");
    StringList command{"chromium",
                       "--headless",
                       "--disable-gpu",
                       "--disable-quic",
                       "--no-first-run",
                       "--disable-background-networking",
                       "--disable-component-update",
                       "--disable-sync",
                       "--user-data-dir=" + (scratch / "profile").string(),
                       "--window-size=1300,900",
                       "--virtual-time-budget=20000",
                       "--dump-dom",
                       "file://" + scratch.write("page.html", page).string()};
    if (geteuid() == 0) command.emplace_back("--no-sandbox");
    const ProcessResult result = run_program(command);
    const size_t start = result.out.find('{');
    if (start > 200) throw std::runtime_error("probe.js produced no output: " + result.err);
    nlohmann::json page_state =
        nlohmann::json::parse(result.out.substr(start, result.out.rfind('}') + 1 - start));

    EXPECT_THAT(page_state["errors"], IsEmpty());
    EXPECT_THAT(page_state["requests"], IsEmpty());
    EXPECT_EQ(page_state["foreign_elements"], 0);
    for (const auto& [title, chart] : page_state["charts"].items()) {
        EXPECT_GT(chart["marks"], 0) << title;
        EXPECT_EQ(chart["saves_as"], "image/svg+xml") << title;
        EXPECT_NE(chart["tooltip"], "") << title;
    }
    return page_state;
}

StringList get_chart_titles(const nlohmann::json& page_state) {
    StringList titles;
    for (const auto& [title, chart] : page_state["charts"].items()) titles.push_back(title);
    return titles;
}

void run_or_throw(const StringList& arguments) {
    const ProcessResult result = run_nearsim(arguments);
    if (result.status != 0) throw std::runtime_error(result.err);
}

TEST(Report, RendersRunWithUnitsCostSourcesAndTables) {
    const Simulation run = run_small_lidar({"hardware.memory.preset=ddr4_2400"});
    std::ofstream(run.get_output_path("pairs.csv"))
        << "storage,bits,k,sample_size,first_class,second_class,accuracy_mean,accuracy_std\n"
           "random,8,5,10,\"a,\"\"b\",'=c,0.875,0.01\n";
    std::ofstream(run.get_output_path("incremental.csv"))
        << "storage,bits,k,capacity_bytes,class_order,classes,accuracy_mean,accuracy_std,examples_mean\n"
           "random,8,5,131072,sorted,2,0.9,,166\nrandom,8,5,131072,sorted,3,0.8,,165\n";
    run_or_throw({"report", run.get_output_path("")});
    const auto page_state = open_in_browser(run.get_output_path("report.html"));
    EXPECT_THAT(get_chart_titles(page_state),
                IsSupersetOf({"Energy by block", "Area by block", "Power over time", "Utilisation over time",
                              "Stalls by cause"}));
    EXPECT_THAT(page_state["charts"]["Area by block"]["texts"], Contains("area (mm²)"));
    EXPECT_THAT(page_state["charts"]["Utilisation over time"]["texts"], Contains("utilisation (%)"));
    EXPECT_THAT(page_state["charts"]["Accuracy of each pair of classes"]["texts"],
                IsSupersetOf({"a,\"b", "=c", "87.5"}));
    EXPECT_THAT(page_state["charts"]["Class-incremental accuracy"]["texts"],
                Contains("128 KiB, random, 8 bits, k = 5"));
    EXPECT_EQ(page_state["charts"]["Contents of the memory at each stage"]["marks"], 2 + 3);
    EXPECT_THAT(page_state["text"], HasSubstr("DRAMsim3"));
    EXPECT_NEAR(page_state["charts"]["Area by block"]["sum_x"], run.summary["area_mm2"], 1e-9);
    for (const auto& source : run.summary["price_sources"])
        EXPECT_THAT(page_state["text"], HasSubstr(source));
}

TEST(Report, ComparesRunsAndEscapesMarkup) {
    const SyntheticImages images({markup, script_end, "%{x}"});
    const fs::path first = images.directory / markup, second = images.directory / "plain";
    run_or_throw({"run", images.hdc, "--out", first});
    run_or_throw({"run", images.distrihd, "--out", second});
    run_or_throw({"report", first, second});
    const auto page_state = open_in_browser(first / "comparison.html");
    EXPECT_THAT(page_state["charts"]["Accuracy"]["texts"], IsSupersetOf({markup, std::string("plain")}));
    EXPECT_THAT(page_state["charts"]["Confusion matrix: " + markup]["texts"],
                IsSupersetOf({markup, script_end, std::string("%{x}")}));
}

TEST(Report, RendersSweep) {
    const ScratchDirectory scratch;
    const fs::path scenario = scratch.write(
        markup + ".yaml",
        "data: {reference: {generate: {kind: uniform, points: 200}}}\nsweep:\n  list: [{name: '" +
            script_end +
            "'}, {name: b, k: 2}, {name: bad, k: 0}]\n  grid: {hardware.array.lanes: [8, 16, 64]}\n  seeds: "
            "2\n"
            "  on_invalid: skip\n  objectives: [min energy_pj, min cycles]\n  constraints: area_mm2 < 0.1");
    run_or_throw({"sweep", scenario, "--out", scratch / "out"});
    run_or_throw({"report", scratch / "out"});
    const auto page_state = open_in_browser(scratch / "out/report.html");
    EXPECT_THAT(page_state["charts"]["Pareto front"]["texts"], IsSupersetOf({"best", "infeasible"}));
    EXPECT_THAT(page_state["charts"]["Cycles against lanes"]["texts"], Contains(script_end));
    EXPECT_THAT(page_state["text"],
                AllOf(HasSubstr(markup), HasSubstr("k=0 is out of range"), HasSubstr("CACTI")));
}

TEST(Report, DownsampledTracePreservesEnergy) {
    const Simulation run = run_small_lidar({"data.queries.limit=0", "traces.interval=1 ns"});
    const auto curves =
        read_trace_curves(run.get_output_path("energy.csv"), "power_mw", run.summary["time_ns"]);
    const std::vector<double> edges = curves["edges_ns"];
    EXPECT_LE(edges.size(), 402);
    EXPECT_GT(edges.size(), 200);
    for (const auto& [name, power] : curves["blocks"].items()) {
        double energy = 0;
        for (size_t i = 1; i < edges.size(); ++i)
            energy += power.at(i - 1).get<double>() * (edges[i] - edges[i - 1]);
        EXPECT_NEAR(energy / run.summary["blocks"][name]["energy_pj"].get<double>(), 1, 1e-5) << name;
    }
}

TEST(Report, RejectsInvalidInputAndOverwritesOnlyReports) {
    const Simulation run = run_small_lidar();
    const ScratchDirectory scratch;
    const auto get_rejection_message = [](const StringList& arguments) {
        const ProcessResult result = run_nearsim(StringList{"report"} + arguments);
        EXPECT_EQ(result.status, 2);
        return result.err;
    };
    for (int repetition = 0; repetition < 2; ++repetition) run_or_throw({"report", run.get_output_path("")});
    EXPECT_THAT(get_rejection_message({run.get_output_path(""), "--out", scratch.write("mine.html", "mine")}),
                HasSubstr("not written by nearsim"));
    EXPECT_THAT(get_rejection_message({run.get_output_path(""), run.get_output_path(".")}),
                HasSubstr("given twice"));
    EXPECT_THAT(get_rejection_message({scratch / "none"}), HasSubstr("not a directory"));
    EXPECT_THAT(get_rejection_message({scratch / ""}), HasSubstr("no finished run"));
    scratch.write("summary.json", run.read_output_file("summary.json").substr(0, 500));
    EXPECT_THAT(get_rejection_message({scratch / ""}), HasSubstr("truncated, or not a nearsim result file"));
    scratch.write("summary.json", R"({"version": 2})");
    EXPECT_THAT(get_rejection_message({scratch / ""}), HasSubstr("version 1, not 2"));
    scratch.write("summary.json", run.read_output_file("summary.json"));
    scratch.write("energy.csv", "start_ns,end_ns,block,power_mw\n0,x,array,1\n");
    EXPECT_THAT(get_rejection_message({scratch / ""}), HasSubstr("energy.csv:2: expected"));
}

}  // namespace
}  // namespace nearsim::test
