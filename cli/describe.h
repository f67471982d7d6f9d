#pragma once

#include <string>

namespace nearsim {

enum class Markup { plain, markdown };

/// Lists the pipelines, block types, generators, presets and technology tables.
std::string describe_all(Markup markup);

/// Describes the entry of describe_all() called `name`. Throws an InputError for an unknown name.
std::string describe_named(const std::string& name, Markup markup);

}  // namespace nearsim
