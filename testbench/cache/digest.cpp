#include "nearsim/testbench/cache/digest.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>
#include <vector>

namespace nearsim {
namespace {

std::string to_hex(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string compute_digest(std::string_view bytes) {
    return to_hex(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string compute_file_digest(const std::filesystem::path& file) {
    XXH3_state_t state{};
    XXH3_128bits_reset(&state);
    std::ifstream stream(file, std::ios::binary);
    std::vector<char> chunk(1 << 18);
    while (stream.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
        XXH3_128bits_update(&state, chunk.data(), stream.gcount());
    return to_hex(XXH3_128bits_digest(&state));
}

}  // namespace nearsim
