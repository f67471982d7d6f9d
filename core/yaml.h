#pragma once

#include <filesystem>
#include <string>

#include "nearsim/core/node.h"

namespace nearsim {

/// Parses one YAML document strictly: aliases and `<<` are expanded, and a repeated key is an error.
/// Nodes get line numbers when `origin.line` is not 0.
Node parse_yaml(const std::string& text, const SourceLocation& origin);

Node load_yaml(const std::filesystem::path& file, int layer = 0);

std::string to_yaml(const Node& node);

}  // namespace nearsim
