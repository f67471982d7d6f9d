#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace nearsim {

/// Returns the 128-bit XXH3 hash in hexadecimal.
std::string compute_digest(std::string_view bytes);
std::string compute_file_digest(const std::filesystem::path& file);

}  // namespace nearsim
