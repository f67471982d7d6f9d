#include "nearsim/io/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>
#include <vector>

#include "nearsim/core/error.h"
#include "nearsim/core/quantity.h"

namespace nearsim {
namespace {

constexpr size_t chunk_bytes = size_t{1} << 18;

// Checks four bytes: zlib's gzread checks only two, which match 1 in 65,536 raw LiDAR frames.
bool is_gzip(std::string_view bytes) {
    return bytes.size() > 3 && bytes.starts_with("\x1f\x8b\x08") && (bytes[3] & 0xe0) == 0;
}

std::string decompress_gzip(const std::filesystem::path& file, std::string_view compressed,
                            size_t max_bytes) {
    const auto make_error = [&](const std::string& cause) {
        return InputError(file.string() + ": " + cause);
    };
    const size_t compressed_size = compressed.size();
    z_stream stream{};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> guard(&stream, inflateEnd);
    std::string content;
    content.reserve(std::min(8 * compressed.size(), max_bytes));
    std::vector<char> chunk(chunk_bytes);
    // A gzip file may have several members.
    while (compressed.find_first_not_of('\0') != std::string_view::npos) {
        for (int status = inflateReset(&stream); status != Z_STREAM_END;) {
            const size_t input_size = std::min(compressed.size(), chunk_bytes);
            stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(compressed.data()));
            stream.avail_in = static_cast<uInt>(input_size);
            stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
            stream.avail_out = chunk_bytes;
            status = inflate(&stream, Z_NO_FLUSH);
            if (status != Z_OK && status != Z_STREAM_END) {
                const char* cause = stream.msg != nullptr ? stream.msg : "unexpected end of file";
                throw make_error(fmt::format("corrupt gzip file: {}", cause));
            }
            compressed.remove_prefix(input_size - stream.avail_in);
            const size_t size = content.size() + chunk_bytes - stream.avail_out;
            if (size > max_bytes)
                throw make_error("decompressed size exceeds the limit of " + format_quantity(max_bytes, "B"));
            if (size > gzip_allowance_bytes + max_gzip_ratio * (compressed_size - compressed.size())) {
                throw make_error(
                    fmt::format("compression ratio exceeds the limit of {}; decompress the file with gunzip",
                                max_gzip_ratio));
            }
            content.append(chunk.data(), chunk_bytes - stream.avail_out);
        }
    }
    return content;
}

}  // namespace

FileBytes::FileBytes(const std::filesystem::path& file, size_t max_bytes) {
    std::error_code size_error;
    mapped_size_ = std::filesystem::file_size(file, size_error);
    if (const int descriptor = mapped_size_ <= max_bytes ? open(file.c_str(), O_RDONLY) : -1;
        descriptor >= 0) {
        void* start = mmap(nullptr, mapped_size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
        close(descriptor);
        if (start != MAP_FAILED)
            mapping_.reset(static_cast<char*>(start),
                           [size = mapped_size_](char* bytes) { munmap(bytes, size); });
    }
    if (!mapping_) buffer_ = read_file(file, max_bytes);
    if (!is_gzip(get_view())) return;
    buffer_ = decompress_gzip(file, get_view(), max_bytes);
    mapping_.reset();
}

}  // namespace nearsim
