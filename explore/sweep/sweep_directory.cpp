#include "nearsim/explore/sweep/sweep_directory.h"

#include <fmt/format.h>

#include "nearsim/core/error.h"
#include "nearsim/core/file.h"
#include "nearsim/testbench/results/derived_files.h"

namespace nearsim {
namespace {

namespace fs = std::filesystem;

constexpr const char* work_directory_name = ".nearsim-work";

void check_output_directory(const fs::path& directory) {
    if (fs::exists(directory) && !fs::is_directory(directory))
        throw InputError(directory.string() + ": not a directory");
    if (fs::exists(directory / "summary.json"))
        throw InputError(directory.string() + " contains a finished run; choose another --out");
    if (fs::exists(directory / sweep_journal_name)) return;
    for (const char* name : SweepDirectory::result_names) {
        if (!fs::exists(fs::symlink_status(directory / name))) continue;
        throw InputError(fmt::format("{} exists without {}; move it, or choose another --out",
                                     (directory / name).string(), sweep_journal_name));
    }
}

}  // namespace

SweepDirectory::SweepDirectory(fs::path directory)
    : path(std::move(directory)), is_new_journal_(!fs::exists(path / sweep_journal_name)) {
    check_output_directory(path);
    created_directory_ = fs::create_directories(path);
    journal.emplace(path);
    // Discard the cache of a killed sweep: its input files may have changed since.
    std::error_code ignored;
    fs::remove_all(path / work_directory_name, ignored);
    fs::create_directory(path / work_directory_name);
    std::string path_template = path / work_directory_name / "XXXXXX";
    if (mkdtemp(path_template.data()) == nullptr) throw_write_error(path_template);
    work_directory = work_directory_name / fs::path(path_template).filename();
}

SweepDirectory::~SweepDirectory() {
    std::error_code ignored;
    fs::remove_all(path / work_directory_name, ignored);
    if (is_new_journal_ && !has_started_run) fs::remove(path / sweep_journal_name, ignored);
    if (created_directory_ && !has_started_run) fs::remove(path, ignored);
}

void SweepDirectory::check_inputs_not_overwritten(const Node& scenario) const {
    for (const Node& item : scenario.items) check_inputs_not_overwritten(item);
    for (const char* name : result_names) {
        const std::string& source = scenario.location.source;
        std::error_code ignored_error;
        if (!source.ends_with(name) || !fs::equivalent(source, path / name, ignored_error)) continue;
        throw InputError(source + " is an input of this sweep, and would be replaced; choose another --out");
    }
}

void SweepDirectory::publish_results(const std::map<std::string, std::string>& files) const {
    for (const auto& [name, text] : files) write_file(path / work_directory / name, text);
    if (fs::remove(path / result_names.back())) remove_reports(path);
    for (const char* name : result_names) {
        if (files.contains(name)) {
            fs::rename(path / work_directory / name, path / name);
        } else {
            fs::remove(path / name);
        }
    }
}

}  // namespace nearsim
