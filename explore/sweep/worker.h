#pragma once

#include <sys/types.h>

#include <functional>

#include "nearsim/explore/sweep/task.h"

namespace nearsim {

/// A fork server: a small process that forks a child for each check or run, because SystemC can elaborate
/// only once per process. A fork is much cheaper than re-executing the program. fork() does not copy threads,
/// so workers must be created before OpenMP or MPI starts any. A worker and its children are killed when
/// their parent exits.
class Worker {
public:
    using Task = std::function<TaskResult(const TaskRequest&)>;

    explicit Worker(const Task& task);
    Worker(const Worker&) = delete;
    ~Worker();

    /// Sends a serialised request. At most one request may be outstanding.
    void send(const std::string& request) const;
    std::string receive() const;
    /// Returns a socket that becomes readable when the result is available.
    int get_socket() const { return socket_; }

private:
    pid_t pid_ = 0;
    int socket_ = -1;
};

}  // namespace nearsim
