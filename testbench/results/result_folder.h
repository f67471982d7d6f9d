#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nearsim/core/node.h"
#include "nearsim/testbench/results/output_file.h"

namespace nearsim {

/// The output directory of a run. Files that nearsim did not write are never overwritten, and a finished run
/// that is being replaced stays intact until the new run has finished.
class ResultDirectory {
public:
    /// Throws if `directory` is unusable, is locked by another run, or contains an input of the `resolved`
    /// scenario that would be replaced. Without `directory`, a new one is created under results/, named after
    /// `title`.
    ResultDirectory(std::optional<std::filesystem::path> directory, std::string title, bool force,
                    Node resolved);

    /// Creates the directory and writes scenario.yaml.
    void begin_run();
    /// Adds the result file `name` to the manifest, and returns the path to write it to.
    std::filesystem::path register_output_file(const std::string& name);
    /// Writes summary.json, which marks the run as finished. Call it last.
    void finish_run(const std::string& summary);

    const std::filesystem::path& get_path() const { return path_; }

private:
    void lock_and_validate();
    void check_inputs_not_overwritten(const Node& resolved) const;

    std::filesystem::path path_;
    std::string title_;
    bool force_;
    Node resolved_;
    std::shared_ptr<void> lock_;
    std::filesystem::path write_directory_;
    std::vector<std::string> previous_files_;
};

/// The result files of one workload. With several accelerators, "neighbors.csv" becomes "neighbors.NAME.csv".
class ResultFiles {
public:
    ResultFiles(ResultDirectory& directory, std::string tag) : directory_(directory), tag_(std::move(tag)) {}

    std::filesystem::path register_output_file(std::string name) {
        return directory_.register_output_file(tag_.empty() ? name
                                                            : name.insert(name.rfind('.'), "." + tag_));
    }
    ResultFiles with_tag(const std::string& tag) {
        return {directory_, tag_.empty() ? tag : tag_ + "." + tag};
    }
    OutputFile open(const std::string& name) { return OutputFile(register_output_file(name)); }

private:
    ResultDirectory& directory_;
    std::string tag_;
};

}  // namespace nearsim
