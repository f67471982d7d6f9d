#pragma once

#include <variant>

#include "nearsim/core/parameters.h"
#include "nearsim/io/generate.h"

namespace nearsim {

/// A `generate:` section: the generator kind and its parameters.
struct Generator {
    using Options = std::variant<LidarOptions, UniformOptions, DriftOptions, FunctionOptions>;

    static std::vector<std::string> get_kind_names();
    static std::string get_help(const std::string& kind);

    void declare(Parameters& parameters);
    /// Reads `kind` first, since the other keys depend on it.
    void read(const Node& node);
    Dataset run(uint64_t seed) const;

    Options options;
};

}  // namespace nearsim
