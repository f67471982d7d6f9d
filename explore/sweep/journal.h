#pragma once

#include <filesystem>
#include <fstream>
#include <map>

#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// journal.jsonl has one line per successful run, with its fingerprint and summary. The file is append-only,
/// so killing the process can truncate only the last line. A sweep holds an exclusive lock on it.
class Journal {
public:
    explicit Journal(const std::filesystem::path& directory);

    bool contains(const std::string& fingerprint) const { return offsets_.contains(fingerprint); }
    /// `summary` is JSON on one line.
    void add_run(const std::string& fingerprint, const std::string& summary);
    Json read_summary(const std::string& fingerprint);

private:
    void append_line(const std::string& line);

    std::filesystem::path path_;
    std::unique_ptr<FILE, int (*)(FILE*)> file_;
    std::ifstream reader_;
    std::map<std::string, uint64_t> offsets_;
    uint64_t size_ = 0;
};

}  // namespace nearsim
