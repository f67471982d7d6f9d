#pragma once

#include "nearsim/core/parameters.h"
#include "nearsim/io/read.h"
#include "nearsim/testbench/scenario/generator.h"

namespace nearsim {

/// Where a data set comes from: a file, or a generator.
struct DataSource {
    void declare(Parameters& parameters);
    /// Declares the label keys, for workloads that set `options.labels`. A label file is specific to its
    /// sample file, so overriding `path` drops a label file inherited from another scenario file.
    void declare_labels(Parameters& parameters);

    bool is_given() const { return !path.empty() || generator.has_value(); }
    Dataset load(uint64_t seed) const;

    std::filesystem::path path;
    std::optional<Generator> generator;
    ReadOptions options;
    unsigned default_frame = 0;  ///< so that generated queries differ from generated references

private:
    Dataset read_or_generate(uint64_t seed) const;
    /// Throws if the file-only `key` is set without `path`. Returns false if the key was inherited for a file
    /// that `generate` replaces.
    bool check_file_key(const std::string& key, const Node& node) const;
    bool is_inherited(const Node& key) const;

    SourceLocation source_location_;  ///< location of `path` or `generate`
    bool dropped_labels_ = false;
};

/// Throws InputError if two tables have the same column names in a different order, because columns are
/// matched by index.
void require_same_column_order(const std::vector<std::string>& first, const std::vector<std::string>& second,
                               const Node& location);

}  // namespace nearsim
