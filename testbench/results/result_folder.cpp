#include "nearsim/testbench/results/result_folder.h"

#include <dirent.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <algorithm>
#include <set>

#include "nearsim/core/error.h"
#include "nearsim/core/file.h"
#include "nearsim/core/yaml.h"
#include "nearsim/testbench/results/derived_files.h"
#include "nearsim/testbench/results/interrupt.h"

namespace nearsim {
namespace {

namespace fs = std::filesystem;

// The manifest lists the files that a run wrote, so that a later run replaces only those.
constexpr const char* manifest_name = ".nearsim-files";
constexpr const char* staging_name = ".nearsim-next";
constexpr const char* summary_name = "summary.json";

std::vector<std::string> read_manifest(const fs::path& directory) {
    std::vector<std::string> names;
    std::ifstream manifest(directory / manifest_name);
    for (std::string name; std::getline(manifest, name);) {
        if (fs::path(name).has_filename()) names.push_back(fs::path(name).filename());
    }
    return names;
}

/// Lists the files of the run in `directory`, finished or not. Falls back to the standard file names, since a
/// copied directory may lack the hidden manifest.
std::vector<std::string> list_run_files(const fs::path& directory) {
    std::vector<std::string> names = read_manifest(directory);
    std::string prefix(64, ' ');
    std::ifstream(directory / summary_name).read(prefix.data(), std::ssize(prefix));
    if (!names.empty() || !prefix.starts_with("{\n  \"version\": 1,\n  \"pipeline\"")) return names;
    return {summary_name, "scenario.yaml", "neighbors.csv",     "predictions.csv", "timing.csv", "energy.csv",
            "wave.vcd",   "wave.gtkw",     "transactions.json", "model.json",      "model.bin",  "wave.fst",
            "trials.csv", "pairs.csv",     "incremental.csv",   "iterations.csv",  "frames.csv"};
}

void remove_run(const fs::path& directory) {
    const std::vector<std::string> names = list_run_files(directory);
    if (fs::remove(directory / summary_name)) remove_reports(directory);
    for (const std::string& name : names) fs::remove(directory / name);
    fs::remove(directory / manifest_name);
}

/// Replaces the earlier run with the finished run in the staging directory. This needs no free disk space,
/// and if the process is killed partway, a second call completes the operation.
void commit_staged_run(const fs::path& directory) {
    const fs::path staging = directory / staging_name;
    if (!fs::exists(staging / summary_name)) return;
    if (fs::exists(staging / manifest_name)) {
        remove_run(directory);
        fs::rename(staging / manifest_name, directory / manifest_name);
    }
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(staging), {})) {
        if (file.filename() != summary_name) fs::rename(file, directory / file.filename());
    }
    fs::rename(staging / summary_name, directory / summary_name);
    fs::remove(staging);
}

[[noreturn]] void throw_unknown_file_error(const fs::path& file) {
    throw InputError(
        fmt::format("{} was not written by nearsim; move it, or choose another --out", file.string()));
}

}  // namespace

ResultDirectory::ResultDirectory(std::optional<fs::path> directory, std::string title, bool force,
                                 Node resolved)
    : path_(std::move(directory).value_or("")),
      title_(std::move(title)),
      force_(force),
      resolved_(std::move(resolved)) {
    if (!path_.empty() && fs::exists(path_)) lock_and_validate();
}

void ResultDirectory::lock_and_validate() {
    if (!fs::is_directory(path_)) throw InputError(fmt::format("{}: not a directory", path_.string()));
    if (fs::exists(path_ / sweep_journal_name))
        throw InputError(fmt::format("{} contains a sweep; choose another --out", path_.string()));
    DIR* const handle = opendir(path_.c_str());
    if (handle == nullptr) throw_write_error(path_);
    lock_.reset(handle, closedir);
    if (flock(dirfd(handle), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw InputError(fmt::format("{}: another run is writing to this directory", path_.string()));
    commit_staged_run(path_);
    previous_files_ = list_run_files(path_);
    if (fs::exists(path_ / summary_name)) {
        if (!std::ranges::contains(previous_files_, summary_name))
            throw_unknown_file_error(path_ / summary_name);
        if (!force_)
            throw InputError(fmt::format("{} contains a finished run; --force replaces it", path_.string()));
    }
    check_inputs_not_overwritten(resolved_);
}

void ResultDirectory::check_inputs_not_overwritten(const Node& resolved) const {
    for (const Node& item : resolved.items) check_inputs_not_overwritten(item);
    if (!resolved.text.starts_with('/')) return;
    for (const std::string& name : previous_files_) {
        std::error_code ignored_error;
        if (!fs::equivalent(resolved.text, path_ / name, ignored_error)) continue;
        throw InputError(fmt::format(
            "{} is an input of this run, and would be replaced; choose another --out", resolved.text));
    }
}

void ResultDirectory::begin_run() {
    if (path_.empty()) {
        fs::create_directories("results");
        const std::string name =
            fmt::format("results/{}-{:%Y%m%d-%H%M%S}", title_, fmt::localtime(std::time(nullptr)));
        path_ = name;
        for (int suffix = 2; !fs::create_directory(path_); ++suffix)
            path_ = fmt::format("{}-{}", name, suffix);
    }
    std::error_code error;
    if (fs::create_directories(path_, error); error) {
        if (error == std::errc::no_space_on_device) throw std::system_error(error, path_.string());
        throw InputError(fmt::format("{}: {}", path_.string(), error.message()));
    }
    if (!lock_) lock_and_validate();
    fs::remove_all(path_ / staging_name);
    write_directory_ = fs::exists(path_ / summary_name) ? path_ / staging_name : path_;
    if (write_directory_ == path_) remove_run(path_);
    fs::create_directories(write_directory_);
    write_file(register_output_file("scenario.yaml"), to_yaml(resolved_));
}

fs::path ResultDirectory::register_output_file(const std::string& name) {
    if (fs::exists(fs::symlink_status(path_ / name)) && !std::ranges::contains(previous_files_, name)) {
        throw_unknown_file_error(path_ / name);
    }
    std::ofstream manifest(write_directory_ / manifest_name, std::ios::app);
    if (!(manifest << name << '\n').flush()) throw_write_error(write_directory_ / manifest_name);
    return write_directory_ / name;
}

void ResultDirectory::finish_run(const std::string& summary) {
    const InterruptGuard interrupt_guard;
    write_file(register_output_file(summary_name), summary);
    commit_staged_run(path_);
}

}  // namespace nearsim
