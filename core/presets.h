#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nearsim/core/node.h"

namespace nearsim {

/// A YAML file of `scenarios/presets` or `scenarios/technology`, compiled into the library.
struct BuiltInFile {
    std::string_view directory;
    std::string_view name;
    std::string_view text;
};
std::span<const BuiltInFile> get_built_in_files();

std::vector<std::string> get_preset_names(std::string_view directory);

/// Loads the built-in file `name` from `directory`, or a user file if `name` ends in .yaml or .yml. The
/// `extends` key is resolved recursively by the same rule.
Node load_preset(std::string_view directory, const Node& name);

/// Returns `document` merged over the base that its `extends` key names. If `directory` is empty, the base is
/// always a file path.
Node resolve_extends(std::string_view directory, Node document);

/// Returns `name` as written to a resolved scenario: a file path is made absolute.
Node resolve_preset_name(const Node& name);

}  // namespace nearsim
