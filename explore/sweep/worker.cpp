#include "nearsim/explore/sweep/worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include "nearsim/testbench/results/interrupt.h"

namespace nearsim {
namespace {

void send_line(int socket, const std::string& text) {
    const std::string line = text + '\n';
    for (size_t sent = 0; sent < line.size();) {
        const ssize_t count = ::send(socket, &line[sent], line.size() - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return;
        sent += std::max<ssize_t>(count, 0);
    }
}

/// Returns nullopt if the peer has closed the socket. The protocol allows only one outstanding line, so no
/// data follows the newline.
std::optional<std::string> receive_line(int socket) {
    std::string line;
    std::array<char, 16384> chunk{};
    while (!line.ends_with('\n')) {
        const ssize_t count = read(socket, chunk.data(), chunk.size());
        if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
        line.append(chunk.data(), std::max<ssize_t>(count, 0));
    }
    line.pop_back();
    return line;
}

/// Runs `body` in a child process, passing it one end of a socket pair. Returns the child's PID and the other
/// end.
std::pair<pid_t, int> fork_with_socket(const std::function<void(int)>& body) {
    std::array<int, 2> socket_pair{};
    const pid_t parent = getpid();
    const pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, socket_pair.data()) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child > 0) {
        close(socket_pair[1]);
        return {child, socket_pair[0]};
    }
    close(socket_pair[0]);
    reset_signal_handlers();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
        if (getppid() == parent) body(socket_pair[1]);
    } catch (...) {
        _exit(1);
    }
    _exit(0);
}

std::string describe_exit_status(int status) {
    if (!WIFSIGNALED(status)) return fmt::format("the process ended with status {}", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM) return "the run exceeded sweep.timeout";
    return fmt::format("the process ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

void serve_requests(int socket, const Worker::Task& task) {
    // Discard the output of runs: their progress bars would corrupt that of the sweep.
    const int null_fd = open("/dev/null", O_WRONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(null_fd, stream);
    while (const auto line = receive_line(socket)) {
        const TaskRequest request = TaskRequest::parse(*line);
        // Parsing a scenario elaborates nothing and is cheaper than a fork, so do it in this process.
        if (request.kind == TaskKind::identify) {
            send_line(socket, task(request).to_line());
            continue;
        }
        const auto [child, child_socket] =
            fork_with_socket([&](int parent_socket) { send_line(parent_socket, task(request).to_line()); });
        const auto result = receive_line(child_socket);
        close(child_socket);
        int status = 0;
        waitpid(child, &status, 0);
        send_line(socket, result.value_or(TaskResult{1, describe_exit_status(status)}.to_line()));
    }
}

}  // namespace

Worker::Worker(const Task& task) {
    std::tie(pid_, socket_) = fork_with_socket([&](int socket) { serve_requests(socket, task); });
}

Worker::~Worker() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    close(socket_);
}

void Worker::send(const std::string& request) const { send_line(socket_, request); }

std::string Worker::receive() const {
    const auto result = receive_line(socket_);
    if (!result) throw std::runtime_error("a worker process has died; the same command resumes the sweep");
    return *result;
}

}  // namespace nearsim
