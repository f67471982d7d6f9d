#pragma once

#include <cstdint>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Maps each feature from its training range to levels of equal width. Values outside the range are clipped.
struct LevelScale {
    std::vector<float> low;
    std::vector<float> high;

    /// Uses a separate range for each feature, as suits tabular data.
    static LevelScale from_feature_ranges(const Matrix<float>& training);

    /// Uses one range for all features, as suits pixels.
    static LevelScale from_global_range(const Matrix<float>& training);

    /// level = min(floor(levels * u), levels - 1), where u = (value - low) / (high - low). `levels` must be
    /// <= 256.
    Matrix<uint8_t> quantise(const Matrix<float>& samples, unsigned levels) const;

    bool operator==(const LevelScale&) const = default;
};

}  // namespace nearsim
