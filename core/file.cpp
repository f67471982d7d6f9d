#include "nearsim/core/file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>

#include "nearsim/core/error.h"
#include "nearsim/core/quantity.h"

namespace nearsim {
namespace {

std::atomic<const char*> active_temporary_path = nullptr;

/// A temporary file that the destructor removes. Its random name avoids collisions between processes,
/// including those on other hosts that share the directory.
class TemporaryFile {
public:
    explicit TemporaryFile(const std::filesystem::path& destination)
        : path(destination.parent_path() / fmt::format(".nearsim-{:08x}.part", std::random_device()())),
          previous_path_(active_temporary_path.exchange(path.c_str())) {}
    TemporaryFile(const TemporaryFile&) = delete;
    ~TemporaryFile() {
        unlink(path.c_str());
        active_temporary_path = previous_path_;
    }

    const std::filesystem::path path;

private:
    const char* previous_path_;
};

}  // namespace

std::string read_file(const std::filesystem::path& file, size_t max_bytes) {
    const auto make_error = [&](const std::string& cause) {
        return InputError(file.string() + ": " + cause);
    };
    const auto make_read_error = [&] {
        return make_error(fmt::format("cannot read: {}", std::strerror(errno)));
    };
    const auto check_size = [&](size_t bytes) {
        if (bytes > max_bytes)
            throw make_error("file size exceeds the limit of " + format_quantity(max_bytes, "B"));
    };
    const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rb"), std::fclose);
    if (!stream) throw make_read_error();
    std::string content;
    if (is_regular_file(file)) {
        check_size(file_size(file));
        content.reserve(file_size(file));
    }
    char chunk[1 << 12];
    while (const size_t count = std::fread(chunk, 1, sizeof chunk, stream.get())) {
        check_size(content.size() + count);
        content.append(chunk, count);
    }
    if (std::ferror(stream.get()) != 0) throw make_read_error();
    return content;
}

void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write) {
    const TemporaryFile temporary_file(file);
    std::ofstream stream(temporary_file.path, std::ios::binary);
    try {
        // Throw at the first failure, while errno still holds the cause.
        stream.exceptions(std::ios::badbit | std::ios::failbit);
        write(stream);
        stream.close();
    } catch (const std::ios::failure&) {
        throw_write_error(file);
    }
    if (std::rename(temporary_file.path.c_str(), file.c_str()) != 0) throw_write_error(file);
}

void write_file(const std::filesystem::path& file, std::string_view content) {
    write_file(file, [&](std::ostream& stream) { stream << content; });
}

void remove_temporary_file() noexcept {
    if (const char* path = active_temporary_path) unlink(path);
}

void throw_write_error(const std::filesystem::path& file) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
}

}  // namespace nearsim
