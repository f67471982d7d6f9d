#pragma once

#include <fmt/compile.h>

#include <filesystem>
#include <fstream>

namespace nearsim {

/// A buffered text file. A failed write throws a std::system_error that contains the path.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    OutputFile(OutputFile&&) noexcept = default;
    /// Flushes the buffer and ignores errors. Call close() to detect them.
    ~OutputFile();

    /// `format` is a string literal, or an FMT_COMPILE string for speed in large files.
    template <class Format, class... Values>
    void print(const Format& format, const Values&... values) {
        if constexpr (std::is_array_v<Format>) {
            fmt::format_to(fmt::appender(buffer_), fmt::runtime(format), values...);
        } else {
            fmt::format_to(fmt::appender(buffer_), format, values...);
        }
        if (buffer_.size() >= 1 << 16) flush();
    }
    void close();

    uint64_t size() const { return flushed_bytes_ + buffer_.size(); }
    /// Returns the underlying stream, for a writer that uses it instead of print().
    std::ostream& get_stream() { return stream_; }

private:
    void flush();
    void write_buffer();
    void truncate_partial_line();
    void throw_if_failed() const;

    std::filesystem::path path_;
    std::ofstream stream_;
    fmt::basic_memory_buffer<char, 1> buffer_;
    uint64_t flushed_bytes_ = 0;
    int saved_errno_ = 0;  ///< errno of the failed write
};

}  // namespace nearsim
