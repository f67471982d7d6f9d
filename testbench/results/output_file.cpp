#include "nearsim/testbench/results/output_file.h"

#include "nearsim/core/file.h"

namespace nearsim {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), stream_(path_, std::ios::binary) {
    throw_if_failed();
}

OutputFile::~OutputFile() {
    if (stream_.is_open() && stream_) write_buffer();
}

void OutputFile::flush() {
    throw_if_failed();
    write_buffer();
    throw_if_failed();
}

void OutputFile::write_buffer() {
    stream_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    if (!stream_.flush()) truncate_partial_line();
    flushed_bytes_ += buffer_.size();
    buffer_.clear();
}

/// Truncates the file after its last complete line, since a write to a full disk can be partial.
void OutputFile::truncate_partial_line() {
    saved_errno_ = errno;
    stream_.close();
    std::error_code ignored;
    const std::string_view written(
        buffer_.data(),
        std::min<uint64_t>(buffer_.size(), std::filesystem::file_size(path_, ignored) - flushed_bytes_));
    if (!written.empty())
        std::filesystem::resize_file(path_, flushed_bytes_ + written.rfind('\n') + 1, ignored);
    stream_.setstate(std::ios::badbit);
}

void OutputFile::close() {
    if (stream_) write_buffer();
    // After a failed write through get_stream(), close() retries the buffered bytes, which sets errno.
    stream_.close();
    throw_if_failed();
}

void OutputFile::throw_if_failed() const {
    if (stream_) return;
    if (saved_errno_ != 0) errno = saved_errno_;
    throw_write_error(path_);
}

}  // namespace nearsim
