#include "nearsim/explore/sweep/inputs.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/testbench/cache/digest.h"

namespace nearsim {
namespace {

std::string get_file_signature(const std::string& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return "";
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
}

}  // namespace

SweepInputs::Files::const_iterator SweepInputs::track_file(const std::string& name) {
    const auto [entry, is_new] = files_.try_emplace(name);
    if (!is_new) return entry;
    std::error_code ignored_error;
    if (std::filesystem::is_other(name, ignored_error))
        throw InputError(name + ": a sweep reads its data more than once, so it must be a regular file");
    entry->second = {get_file_signature(name), compute_file_digest(name)};
    return entry;
}

std::string SweepInputs::compute_fingerprint(const Json& identity) {
    std::string text = track_file("/proc/self/exe")->second.digest + identity["digest"].get<std::string>();
    std::vector<Files::const_iterator> files;
    for (const std::vector<char> name : identity["files"])
        text += files.emplace_back(track_file({name.begin(), name.end()}))->second.digest;
    files_by_fingerprint_[compute_digest(text)] = files;
    return compute_digest(text);
}

void SweepInputs::check_unchanged(const std::string& fingerprint) const {
    for (const auto& file : files_by_fingerprint_.at(fingerprint)) {
        if (get_file_signature(file->first) != file->second.signature)
            throw std::runtime_error(file->first + " changed during the sweep; run the sweep again");
    }
}

}  // namespace nearsim
