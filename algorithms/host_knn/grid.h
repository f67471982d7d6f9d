#pragma once

#include "nearsim/algorithms/host_knn/points.h"

namespace nearsim {

/// Maps each coordinate to an integer code: round(clamp((x - origin) * scale, 0, max_code)). Clamping never
/// increases a distance, so any grid gives a valid lower bound. A grid that fits the data poorly only slows
/// the search down.
struct QuantisationGrid {
    /// Upper bound on the squared distance between two codes.
    static constexpr int32_t max_code_distance = 1 << 30;

    /// Fits the grid to a sample of the points. Uses 8-bit codes if they are selective enough, otherwise
    /// 16-bit.
    QuantisationGrid(const Points& references, const Points& queries);

    /// Returns the number of 32-bit words that hold the codes of one point.
    size_t get_word_count() const { return (dimensions * code_bytes + 3) / 4; }

    size_t dimensions;
    size_t code_bytes = 2;
    double max_code = 0;
    double scale = 1;
    std::vector<double> origin;
    bool is_integer = true;   ///< scale is 1 and origin is an integer, so codes can be exact
    bool is_identity = true;  ///< all coordinates are bytes and are used as codes directly
};

}  // namespace nearsim
