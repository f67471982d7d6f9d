#pragma once

#include "nearsim/core/registry.h"

namespace nearsim {

/// Component costs that a program defines for its own blocks. Each row is added to any technology table that
/// has no row of the same name. Register with a static `Registry<OwnPrices>`.
struct OwnPrices {
    std::string name;
    std::string rows;  ///< YAML in the format of a technology table's `prices:` section
};

}  // namespace nearsim
