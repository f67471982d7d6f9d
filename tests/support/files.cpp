#include "support/files.h"

#include <fstream>

namespace nearsim::test {

ScratchDirectory::ScratchDirectory() {
    std::string pattern = std::filesystem::temp_directory_path() / "nearsim-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    directory_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
}

std::filesystem::path ScratchDirectory::write(const std::string& name, std::string_view content) const {
    auto file = directory_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
}

std::filesystem::path get_data_path(const std::string& name) {
    return std::filesystem::path(std::getenv("NEARSIM_DATA")) / name;
}

}  // namespace nearsim::test
