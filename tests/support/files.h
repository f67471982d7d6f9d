#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "nearsim/core/file.h"

namespace nearsim::test {

/// A temporary directory that the destructor removes.
class ScratchDirectory {
public:
    ScratchDirectory();
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory();

    std::filesystem::path operator/(const std::string& name) const { return directory_ / name; }
    std::filesystem::path write(const std::string& name, std::string_view content) const;

private:
    std::filesystem::path directory_;
};

/// Returns the path of a file in the NEARSIM_DATA directory. Call NEARSIM_REQUIRE_DATA first.
std::filesystem::path get_data_path(const std::string& name);

}  // namespace nearsim::test

#define NEARSIM_REQUIRE_FASHION()                                      \
    if (!std::filesystem::exists("/usr/share/datasets/fashion-mnist")) \
    GTEST_SKIP() << "dataset-fashion-mnist is not installed"
#define NEARSIM_REQUIRE_DATA() \
    if (std::getenv("NEARSIM_DATA") == nullptr) GTEST_SKIP() << "NEARSIM_DATA is not set"
/// Skips the test unless the independent model's expected counters are in ../expected, relative to
/// NEARSIM_DATA.
#define NEARSIM_REQUIRE_CYCLE_TABLE()                         \
    NEARSIM_REQUIRE_DATA();                                   \
    if (!exists(get_data_path("../expected/knn_cycles.csv"))) \
    GTEST_SKIP() << "$NEARSIM_DATA/../expected/knn_cycles.csv does not exist"
