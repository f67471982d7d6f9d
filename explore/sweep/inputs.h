#pragma once

#include <filesystem>
#include <map>

#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// Tracks the input files of a sweep, with their state at first access.
class SweepInputs {
public:
    /// Returns a hash of everything that determines a run's result: the resolved scenario, the content of
    /// each input file, and this executable. `identity` is the result of TaskKind::identify.
    std::string compute_fingerprint(const Json& identity);

    /// Throws if an input file of the run with this `fingerprint` has been modified since its first access.
    void check_unchanged(const std::string& fingerprint) const;

private:
    struct File {
        std::string signature;
        std::string digest;
    };
    using Files = std::map<std::string, File>;

    Files::const_iterator track_file(const std::string& name);

    Files files_;
    std::map<std::string, std::vector<Files::const_iterator>> files_by_fingerprint_;
};

}  // namespace nearsim
