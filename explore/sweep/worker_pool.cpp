#include "nearsim/explore/sweep/worker_pool.h"

#include <poll.h>

#include "nearsim/testbench/ranks.h"
#include "nearsim/testbench/results/interrupt.h"
#include "nearsim/testbench/results/progress.h"

namespace nearsim {

WorkerPool::WorkerPool(unsigned worker_count, const Worker::Task& task) {
    const auto task_without_mpi = [&](const TaskRequest& request) {
        Ranks::disable_mpi();
        return task(request);
    };
    for (unsigned i = 0; i < worker_count; ++i) workers_.emplace_back(task_without_mpi);
    ranks_ = &Ranks::get_world();
}

bool WorkerPool::is_root_rank() const { return ranks_->is_root_rank(); }

void WorkerPool::send_message(size_t rank, const Message& message) {
    ranks_->send(rank, std::to_string(message.worker_index) + ' ' + message.line);
}

std::pair<WorkerPool::Message, bool> WorkerPool::wait_for_message() {
    std::vector<pollfd> sockets;
    sockets.reserve(workers_.size());
    for (const Worker& worker : workers_) sockets.push_back({worker.get_socket(), POLLIN, 0});
    // Poll with a timeout: a blocking MPI receive busy-waits, which would take a core from the workers.
    const timespec poll_timeout{0, ranks_->size > 1 ? 500'000 : 100'000'000};
    for (;;) {
        if (const std::optional<size_t> sender = ranks_->probe_source_rank()) {
            const std::vector<char> bytes = ranks_->receive<char>(*sender);
            const std::string text(bytes.begin(), bytes.end());
            return {{std::stoul(text), text.substr(text.find(' ') + 1)}, false};
        }
        const bool is_readable = ppoll(sockets.data(), sockets.size(), &poll_timeout, nullptr) > 0;
        InterruptGuard::throw_if_interrupted("; the same command resumes the sweep");
        if (!is_readable) continue;
        const size_t ready_index = std::ranges::find_if(sockets, &pollfd::revents) - sockets.begin();
        return {{ranks_->rank * workers_.size() + ready_index, workers_[ready_index].receive()}, true};
    }
}

void WorkerPool::run_worker_loop() {
    for (;;) {
        const auto [message, from_worker] = wait_for_message();
        if (from_worker) {
            send_message(0, message);
        } else if (message.line.empty()) {
            return ranks_->finalize();
        } else {
            workers_[message.worker_index % workers_.size()].send(message.line);
        }
    }
}

void WorkerPool::run_tasks(const char* label, std::vector<TaskRequest> requests,
                           const ResultCallback& on_result, const std::function<bool()>& should_stop) {
    Progress progress(label);
    std::vector<size_t> request_index_by_worker(workers_.size() * ranks_->size);
    size_t dispatched_count = 0;
    const auto dispatch_next = [&](size_t worker_index) {
        if (dispatched_count == requests.size() || (should_stop && should_stop())) return;
        TaskRequest& request = requests[request_index_by_worker[worker_index] = dispatched_count++];
        request.process_count = std::min(workers_.size(), requests.size());
        if (worker_index < workers_.size()) return workers_[worker_index].send(request.to_line());
        send_message(worker_index / workers_.size(), {worker_index, request.to_line()});
    };
    for (size_t worker = 0; worker < workers_.size(); ++worker) {
        for (size_t rank = 0; rank < ranks_->size; ++rank) dispatch_next(rank * workers_.size() + worker);
    }
    for (size_t completed_count = 0; completed_count < dispatched_count; ++completed_count) {
        const Message message = wait_for_message().first;
        const TaskRequest& request = requests[request_index_by_worker[message.worker_index]];
        dispatch_next(message.worker_index);
        on_result(request, TaskResult::parse(message.line));
        progress.update(static_cast<double>(completed_count + 1) / static_cast<double>(requests.size()));
    }
}

void WorkerPool::shutdown() {
    for (size_t rank = 1; rank < ranks_->size; ++rank) send_message(rank, {0, ""});
    ranks_->finalize();
}

}  // namespace nearsim
