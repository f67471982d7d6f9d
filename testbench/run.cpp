#include "nearsim/testbench/run.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/testbench/ranks.h"
#include "nearsim/testbench/results/run_observer.h"
#include "nearsim/testbench/results/summary.h"
#include "nearsim/testbench/system/baselines.h"
#include "nearsim/testbench/system/slowdowns.h"
#include "nearsim/testbench/system/system.h"

namespace nearsim {
namespace {

/// Reads VmHWM, because getrusage() would also include the peak memory of the parent process.
double read_peak_memory_mb() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) continue;
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// Measures the wall time per stage for the `host` section of the summary.
class Stopwatch {
public:
    /// Adds the time since the last call to `stage`.
    void record_stage(const char* stage) {
        const auto now = std::chrono::steady_clock::now();
        stages_[stage] = stages_.value(stage, 0.0) + std::chrono::duration<double>(now - last_time_).count();
        last_time_ = now;
    }
    Json make_report() {
        stages_["peak_memory_mb"] = read_peak_memory_mb();
        return stages_;
    }

private:
    Json stages_ = Json::object();
    std::chrono::steady_clock::time_point last_time_ = std::chrono::steady_clock::now();
};

void load_jobs(Scenario& scenario) {
    for (const Scenario::Job& job : scenario.jobs) job.workload->load();
}

HostRunner* find_host_work(const Scenario& scenario) {
    for (const Scenario::Job& job : scenario.jobs) {
        HostRunner* work = job.workload->get_host_runner();
        if (work == nullptr) continue;
        if (scenario.jobs.size() == 1) return work;
        job.workload->setting.keys.nearest("engine").fail(fmt::format(
            "engine=host requires exactly one workload; the system has {}", scenario.jobs.size()));
    }
    return nullptr;
}

RunResult finish_run(ResultDirectory& output_directory, Json summary, Stopwatch& stopwatch) {
    summary["host"].update(stopwatch.make_report());
    output_directory.finish_run(summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    return {output_directory.get_path(), std::make_shared<Json>(std::move(summary))};
}

RunResult run_on_host(HostRunner& work, Scenario& scenario, const RunOptions& options) {
    Ranks& ranks = Ranks::get_world();
    std::optional<ResultDirectory> output_directory;
    if (ranks.is_root_rank())
        output_directory.emplace(options.output_directory, options.title, options.force,
                                 scenario.to_resolved_node());
    if (options.waveform) throw InputError("--vcd: engine=host runs no simulation and produces no waveform");
    Stopwatch stopwatch;
    work.load();
    stopwatch.record_stage("load_s");
    if (output_directory) output_directory->begin_run();
    work.prepare();
    stopwatch.record_stage("prepare_s");
    work.run();
    stopwatch.record_stage("simulate_s");
    if (output_directory && options.write_result_files) {
        ResultFiles files(*output_directory, "");
        work.write(files);
    }
    stopwatch.record_stage("write_s");
    Json report = Json::object();
    work.score(report);
    stopwatch.record_stage("verify_s");
    RunResult result;
    if (output_directory)
        result = finish_run(*output_directory, make_host_summary(scenario, report), stopwatch);
    ranks.finalize();
    return result;
}

}  // namespace

void check_scenario(Scenario& scenario) {
    if (HostRunner* work = find_host_work(scenario)) {
        work->load();
        return Ranks::get_world().finalize();
    }
    load_jobs(scenario);
    const System system(scenario, prepare_jobs(scenario), std::make_shared<Observer>());
}

RunResult run_scenario(Scenario& scenario, const RunOptions& options) {
    if (HostRunner* work = find_host_work(scenario)) return run_on_host(*work, scenario, options);
    if (Ranks::is_mpi_launch())
        throw InputError(
            "mpirun: a simulation runs in a single process; only engine=host supports MPI ranks");
    ResultDirectory output_directory(options.output_directory, options.title, options.force,
                                     scenario.to_resolved_node());
    Stopwatch stopwatch;
    load_jobs(scenario);
    stopwatch.record_stage("load_s");

    const auto observer = std::make_shared<RunObserver>(scenario, options.waveform);
    System system(scenario, prepare_jobs(scenario), observer);
    const Baselines baselines(scenario);
    const Slowdowns slowdowns(scenario, system);
    output_directory.begin_run();
    stopwatch.record_stage("prepare_s");

    observer->run_simulation(system, output_directory);
    stopwatch.record_stage("simulate_s");

    std::vector<Json> reports;
    for (const Scenario::Job& job : scenario.jobs) {
        ResultFiles files(output_directory,
                          scenario.jobs.size() > 1 ? scenario.system.blocks[job.controller].name : "");
        if (options.write_result_files) job.workload->write(files);
        stopwatch.record_stage("write_s");
        job.workload->score(system.make_engine(job), reports.emplace_back(Json::object()));
        stopwatch.record_stage("verify_s");
    }

    Json summary = make_summary(scenario, system, reports);
    if (baselines.run(summary)) stopwatch.record_stage("baselines_s");
    if (slowdowns.run(summary)) stopwatch.record_stage("baselines_s");
    return finish_run(output_directory, std::move(summary), stopwatch);
}

}  // namespace nearsim
