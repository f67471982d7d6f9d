#pragma once

#include <deque>

#include "nearsim/explore/sweep/worker.h"

namespace nearsim {

class Ranks;

/// The worker processes of all MPI ranks, or of this process without MPI. The root rank sends a worker its
/// next request when the previous result arrives.
class WorkerPool {
public:
    using ResultCallback = std::function<void(const TaskRequest&, const TaskResult&)>;

    /// Forks this rank's workers, then initialises MPI.
    WorkerPool(unsigned worker_count, const Worker::Task& task);

    bool is_root_rank() const;
    /// Non-root ranks only: relays requests and results until the root rank calls shutdown().
    void run_worker_loop();

    /// Root rank only: executes `requests` with a progress bar, and calls `on_result` in completion order. No
    /// further request is dispatched after `should_stop` returns true.
    void run_tasks(const char* label, std::vector<TaskRequest> requests, const ResultCallback& on_result,
                   const std::function<bool()>& should_stop = {});
    void shutdown();

private:
    /// A line to or from a worker. worker_index = rank * workers per rank + index within the rank.
    struct Message {
        size_t worker_index;
        std::string line;
    };

    void send_message(size_t rank, const Message& message);
    /// Waits for the next message. The flag is true if it is from a local worker, false if from another rank.
    std::pair<Message, bool> wait_for_message();

    std::deque<Worker> workers_;
    Ranks* ranks_ = nullptr;
};

}  // namespace nearsim
