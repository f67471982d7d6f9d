#include "nearsim/cosim/tools.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "nearsim/core/file.h"

namespace nearsim {
namespace {

namespace fs = std::filesystem;

struct ScopedDescriptor {
    int fd;
    ~ScopedDescriptor() { close(fd); }
};

/// An in-memory file that captures the output of a child process. Unlike a pipe, it never blocks the writer.
struct OutputCapture {
    OutputCapture() {
        if (file.fd < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
    }
    std::string read_text() const { return read_file(fmt::format("/proc/self/fd/{}", file.fd)); }

    ScopedDescriptor file{memfd_create("output", MFD_CLOEXEC)};
};

fs::path get_cache_root() {
    for (const auto& [name, subdirectory] :
         {std::pair{"NEARSIM_CACHE", ""}, {"XDG_CACHE_HOME", "nearsim"}, {"HOME", ".cache/nearsim"}}) {
        const char* directory = std::getenv(name);
        if (directory != nullptr && *directory != 0) return fs::absolute(directory) / subdirectory;
    }
    throw std::runtime_error("no cache directory for Verilated models; set NEARSIM_CACHE");
}

}  // namespace

std::string_view get_builtin_rtl(std::string_view name) {
    return std::ranges::find(get_builtin_rtl(), name, &BuiltInFile::name)->text;
}

ToolResult run_tool(const StringList& command, const SourceLocation& location) {
    const OutputCapture out, err;
    posix_spawn_file_actions_t file_actions;
    posix_spawn_file_actions_init(&file_actions);
    posix_spawn_file_actions_adddup2(&file_actions, out.file.fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&file_actions, err.file.fd, STDERR_FILENO);
    std::vector<char*> argv;
    for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
    argv.push_back(nullptr);
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &file_actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&file_actions);
    if (error != 0) location.fail(fmt::format("required program {} was not found on the PATH", command[0]));

    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) throw std::system_error(errno, std::generic_category(), command[0]);
    }
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out.read_text(),
            err.read_text()};
}

fs::path get_or_build_cache_entry(const std::string& kind, const std::string& key,
                                  const std::function<void(const fs::path&)>& build) {
    fs::path directory =
        get_cache_root() / "v1" / fmt::format("{}-{:016x}", kind, std::hash<std::string>{}(key));
    fs::create_directories(directory.parent_path());
    const std::string lock_file = directory.string() + ".lock";
    const ScopedDescriptor lock{open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    if (lock.fd < 0 || flock(lock.fd, LOCK_EX) != 0)
        throw std::system_error(errno, std::generic_category(), lock_file);
    // The key is written last, so that an interrupted build is repeated.
    if (fs::exists(directory / "key") && read_file(directory / "key") == key) return directory;
    fs::remove_all(directory);
    fs::create_directory(directory);
    build(directory);
    write_file(directory / "key", key);
    return directory;
}

}  // namespace nearsim
