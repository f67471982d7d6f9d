#pragma once

#include "nearsim/algorithms/knn/scan.h"
#include "nearsim/core/technology.h"
#include "nearsim/modules/knn/shape.h"

namespace nearsim {

inline void declare_bound(Bound& bound, Parameters& parameters) {
    parameters.choice("bound", bound, {"truncated", "interval"},
                      "Lower bound on a lane's distance: BitNN's (truncated), or the distance to the "
                      "interval that the known bits allow (interval)");
}

/// Gate counts of an array of bit-serial distance units (BDUs), in total and switched per action.
struct BduCost {
    /// With per-lane bit levels, level-dependent logic cannot be shared between lanes.
    enum class LevelMode { shared, per_lane };

    BduCost(const KnnShape& shape, Bound bound, LevelMode level_mode = LevelMode::shared);

    Bill bit_step;     ///< one lane processes one bit
    Bill level_check;  ///< one lane compares its value with the threshold
    Bill column_step;  ///< per-cycle logic shared by a column's lanes

    Bill inventory;
    Bill critical_path;
};

}  // namespace nearsim
