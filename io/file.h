#pragma once

#include <memory>

#include "nearsim/core/file.h"

namespace nearsim {

/// Decompressed size limit: gzip_allowance_bytes + max_gzip_ratio * compressed size.
inline constexpr size_t gzip_allowance_bytes = size_t{64} << 20;
inline constexpr size_t max_gzip_ratio = 200;

/// The content of a file, decompressed if it is gzipped. An uncompressed file is memory-mapped if possible,
/// so only the accessed pages are read. Throws InputError on failure or if the size exceeds `max_bytes`.
class FileBytes {
public:
    explicit FileBytes(const std::filesystem::path& file, size_t max_bytes = max_file_bytes);

    std::string_view get_view() const {
        return mapping_ ? std::string_view(mapping_.get(), mapped_size_) : buffer_;
    }

private:
    std::shared_ptr<char> mapping_;
    size_t mapped_size_ = 0;
    std::string buffer_;
};

}  // namespace nearsim
