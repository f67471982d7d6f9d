#pragma once

#include <filesystem>
#include <set>

#include "nearsim/core/node.h"

namespace nearsim {

/// Resolves a scenario path. A relative path starts at the directory of the node's source file, `${NAME}`
/// expands to an environment variable, and `$${` is a literal `${`.
std::filesystem::path read_path(const Node& node);

/// Returns and clears the set of paths resolved by read_path(): the files that a scenario depends on.
std::set<std::filesystem::path> take_resolved_paths();

/// Returns a node that read_path() resolves to `path`.
Node write_path(const std::filesystem::path& path);

}  // namespace nearsim
