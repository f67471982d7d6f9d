#pragma once

#include <span>

#include "nearsim/core/parameters.h"

namespace nearsim {

/// Removes repetition from the key tables of one or more pipelines.
class KeyDeduplicator {
public:
    struct Result {
        std::vector<ParameterDoc> keys;
        /// The keys that were omitted, by the name of the earlier table that has them.
        std::map<std::string, std::vector<std::string>> omitted_keys;
    };

    /// Returns `keys` without those that an earlier call listed identically. A section whose keys repeat
    /// those of an earlier section refers to it instead of listing them.
    Result add_table(const std::string& table_name, std::span<const ParameterDoc> keys);

private:
    struct Definition {
        std::string table_name, key_name;
    };

    std::map<std::string, std::string> tables_by_subtree_;
    std::map<std::string, Definition> sections_by_content_;
};

/// Returns the top-level keys, with their children, that are identical in all of `tables`.
std::vector<ParameterDoc> find_common_keys(const std::vector<std::vector<ParameterDoc>>& tables);

}  // namespace nearsim
