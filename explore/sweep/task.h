#pragma once

#include "nearsim/explore/sweep/plan.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// The tasks of each run, in execution order. `check` and `run` elaborate a SystemC design, so each needs its
/// own process.
enum class TaskKind {
    identify,  ///< validates the keys; returns the resolved scenario's `digest`, `shape` and input `files`
    check,     ///< reads the data, prepares, and builds the system
    run,       ///< simulates, and returns the summary
};

/// A request to a worker, serialised as one line.
struct TaskRequest {
    TaskKind kind = TaskKind::identify;
    size_t run = 0;
    unsigned process_count = 1;  ///< number of processes that share the cores
    std::string work_directory;  ///< subdirectory for the artifact cache and temporary result files
    std::string fingerprint;     ///< identifies the run, and names its output directory

    std::string to_line() const;
    static TaskRequest parse(const std::string& line);
};

/// The result of a task, serialised as one line.
struct TaskResult {
    int status = 0;    ///< same encoding as the command's exit status
    std::string text;  ///< JSON if `status` is 0, otherwise the error message

    std::string to_line() const;
    static TaskResult parse(const std::string& line);
};

/// Parses the built-in tables. Call it before forking the workers, so that they inherit the result.
void preload_builtin_tables(const SweepPlan& plan);

/// Executes `request`. The calling process must not have elaborated a design or started threads. `directory`
/// is the sweep's output directory.
TaskResult execute_task(const TaskRequest& request, const SweepPlan& plan,
                        const std::filesystem::path& directory);

}  // namespace nearsim
