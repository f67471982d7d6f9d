#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace nearsim {

inline constexpr size_t max_file_bytes = size_t{4} << 30;

/// Returns the raw content of `file`. Throws InputError if the file is unreadable or exceeds `max_bytes`.
std::string read_file(const std::filesystem::path& file, size_t max_bytes = max_file_bytes);

/// Replaces `file` atomically by writing a temporary file in the same directory and renaming it. Throws a
/// std::system_error that names `file` on an I/O error. Exceptions from `write` propagate.
void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);
void write_file(const std::filesystem::path& file, std::string_view content);

/// Removes the temporary file of a write_file() call in progress, if any. Intended for a signal handler that
/// terminates the process.
void remove_temporary_file() noexcept;

/// Throws the std::system_error for `errno`, after a write to `file` has failed.
[[noreturn]] void throw_write_error(const std::filesystem::path& file);

}  // namespace nearsim
