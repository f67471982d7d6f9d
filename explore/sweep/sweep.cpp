#include "nearsim/explore/sweep/sweep.h"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <set>

#include "nearsim/core/error.h"
#include "nearsim/explore/sweep/inputs.h"
#include "nearsim/explore/sweep/metric_name_check.h"
#include "nearsim/explore/sweep/results.h"
#include "nearsim/explore/sweep/sweep_directory.h"
#include "nearsim/explore/sweep/worker_pool.h"
#include "nearsim/testbench/cache/digest.h"
#include "nearsim/testbench/ranks.h"
#include "nearsim/testbench/results/interrupt.h"

namespace nearsim {
namespace {

/// Validates, runs and reports a sweep on the root rank.
class SweepCoordinator {
public:
    SweepCoordinator(const SweepPlan& plan, WorkerPool& pool, SweepDirectory& directory, bool force)
        : plan_(plan),
          pool_(pool),
          directory_(directory),
          force_(force),
          metric_name_check_(plan),
          runs_(plan.get_run_count()) {}

    void validate_runs() {
        std::vector<TaskRequest> identify_tasks(runs_.size());
        for (size_t run = 0; run < identify_tasks.size(); ++run) identify_tasks[run].run = run;
        run_validation_tasks("reading", identify_tasks,
                             [&](const TaskRequest& task, const TaskResult& result) {
                                 const Json identity = Json::parse(result.text);
                                 runs_[task.run].fingerprint = inputs_.compute_fingerprint(identity);
                                 runs_[task.run].structure_digest = identity["shape"];
                             });
        run_validation_tasks("checking", make_pending_tasks(TaskKind::check),
                             [](const TaskRequest&, const TaskResult&) {});
        if (count_invalid_runs() == runs_.size()) throw InputError(format_run_error(0));
    }

    void execute_runs() {
        directory_.has_started_run = true;
        std::vector<TaskRequest> tasks = make_pending_tasks(TaskKind::run);
        const size_t invalid_count = count_invalid_runs();
        fmt::print(
            stderr, "points: {}{}; {} to run, {} reused, {} invalid\n", plan_.get_point_count(),
            plan_.get_runs_per_point() > 1 ? fmt::format(" x {} seeds", plan_.get_runs_per_point()) : "",
            tasks.size(), runs_.size() - tasks.size() - invalid_count, invalid_count);
        metric_name_check_.schedule_probe_runs(runs_, tasks, *directory_.journal);
        pool_.run_tasks("sweeping", tasks, [&](const TaskRequest& task, const TaskResult& result) {
            inputs_.check_unchanged(task.fingerprint);
            if (result.status != 0) return record_failure(task, result);
            directory_.journal->add_run(task.fingerprint, result.text);
            metric_name_check_.record_result(task.run, result.text);
        });
        propagate_failures_to_duplicates();
    }

    void report_results(const std::string& title) {
        SweepResults results(plan_, runs_, *directory_.journal);
        try {
            results.compute_pareto_front();
        } catch (const InputError& error) {
            directory_.publish_results(results.format_files(title));
            throw InputError(
                fmt::format("{} (the runs are kept in {})", error.what(), directory_.path.string()));
        }
        directory_.publish_results(results.format_files(title));
        fmt::print("{}", results.format_overview());
        std::fflush(stdout);
        fmt::print(stderr, "results are in {}\n", directory_.path.string());
        throw_if_failed();
    }

    size_t count_invalid_runs() const { return std::ranges::count(runs_, true, &SweepRun::invalid); }

private:
    /// Returns one request per distinct run that is neither complete nor invalid.
    std::vector<TaskRequest> make_pending_tasks(TaskKind kind) const {
        std::vector<TaskRequest> tasks;
        std::set<std::string> seen;
        for (size_t run = 0; run < runs_.size(); ++run) {
            const std::string& name = runs_[run].fingerprint;
            if (runs_[run].status != 0 || !seen.insert(name).second) continue;
            const bool has_files =
                !plan_.options.keep || exists(directory_.path / "points" / name / "summary.json");
            if (force_ || !directory_.journal->contains(name) || !has_files)
                tasks.push_back({kind, run, 1, directory_.work_directory, name});
        }
        return tasks;
    }

    /// Executes validation tasks. An input error marks the run invalid; any other failure of TaskKind::check
    /// is ignored here, and reported when the run executes.
    void run_validation_tasks(const char* label, const std::vector<TaskRequest>& tasks,
                              const WorkerPool::ResultCallback& on_success) {
        bool aborted = false;
        const auto on_result = [&](const TaskRequest& task, const TaskResult& result) {
            if (result.status == 0) return on_success(task, result);
            if (result.status != 2 && task.kind == TaskKind::check) return;
            record_failure(task, result);
            aborted = plan_.options.on_invalid == SweepOptions::OnInvalid::refuse;
        };
        pool_.run_tasks(label, tasks, on_result, [&] { return aborted; });
        propagate_failures_to_duplicates();
        if (aborted)
            throw InputError(
                format_run_error(std::ranges::find_if(runs_, &SweepRun::invalid) - runs_.begin()));
    }

    void record_failure(const TaskRequest& task, const TaskResult& result) {
        runs_[task.run] = {task.fingerprint, "", result.status, task.kind != TaskKind::run, result.text};
    }

    /// Copies each failure to the runs with the same fingerprint, since only the first of them is executed.
    void propagate_failures_to_duplicates() {
        std::map<std::string, const SweepRun*> failed;
        for (SweepRun& run : runs_) {
            if (run.status == 0 && failed.contains(run.fingerprint)) run = *failed[run.fingerprint];
            if (run.status != 0 && !run.fingerprint.empty()) failed.emplace(run.fingerprint, &run);
        }
    }

    std::string format_run_error(size_t run) const {
        return runs_[run].message + "; in " + plan_.format_label(run);
    }

    void throw_if_failed() const {
        const auto get_severity = [](const SweepRun& run) { return run.invalid ? 0 : run.status; };
        const auto most_severe = std::ranges::max_element(runs_, {}, get_severity);
        if (get_severity(*most_severe) == 0) return;
        const std::string message =
            fmt::format("{} of {} runs failed: {}", std::ranges::count_if(runs_, get_severity), runs_.size(),
                        format_run_error(most_severe - runs_.begin()));
        if (most_severe->status == 3) throw CheckError(message);
        throw std::runtime_error(message);
    }

    const SweepPlan& plan_;
    WorkerPool& pool_;
    SweepDirectory& directory_;
    bool force_;
    MetricNameCheck metric_name_check_;
    SweepInputs inputs_;
    std::vector<SweepRun> runs_;
};

std::filesystem::path get_output_directory(const SweepRequest& request) {
    if (request.check_only)
        return std::filesystem::temp_directory_path() / fmt::format("nearsim-check-{}", getpid());
    if (request.output_directory) return *request.output_directory;
    // Exclude objectives and constraints from the hash, so that changing them reuses the same runs.
    Node document = request.document;
    Node section = document.extract("sweep");
    section.extract("objectives");
    section.extract("constraints");
    return fmt::format("results/{}-sweep-{:.8}", request.title,
                       compute_digest(to_flow_yaml(document) + to_flow_yaml(section)));
}

unsigned get_worker_count(const SweepRequest& request, const SweepPlan& plan) {
    unsigned jobs = request.jobs > 0 ? request.jobs : plan.options.jobs;
    if (jobs == 0) jobs = Ranks::is_mpi_launch() ? 1 : omp_get_num_procs();
    return std::min<size_t>(jobs, plan.get_run_count());
}

}  // namespace

void run_sweep(const SweepRequest& request) {
    if (request.check_only && Ranks::is_mpi_launch())
        throw InputError("mpirun: `nearsim check` of a sweep does not support MPI; run it without mpirun");
    const SweepPlan plan(request.document);
    const std::filesystem::path path = get_output_directory(request);
    preload_builtin_tables(plan);
    WorkerPool pool(get_worker_count(request, plan),
                    [&](const TaskRequest& task) { return execute_task(task, plan, path); });
    if (!pool.is_root_rank()) return pool.run_worker_loop();

    const InterruptGuard guard;
    SweepDirectory directory(path);
    directory.check_inputs_not_overwritten(request.document);
    SweepCoordinator coordinator(plan, pool, directory, request.force);
    coordinator.validate_runs();
    if (request.check_only) {
        fmt::print(stderr, "checked all {} runs of the sweep; {} will be skipped as invalid\n",
                   plan.get_run_count(), coordinator.count_invalid_runs());
        return;
    }
    coordinator.execute_runs();
    pool.shutdown();
    coordinator.report_results(request.title);
}

}  // namespace nearsim
