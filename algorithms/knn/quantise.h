#pragma once

#include <cstdint>
#include <vector>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// The bounding box of a set of points.
struct Extent {
    std::vector<double> low;
    std::vector<double> high;
    bool all_integers = true;

    void include_points(const Matrix<double>& points);
};

/// Maps coordinates to [0, 2^bits - 1]. Integer data already in that range is unchanged. Otherwise each
/// dimension is shifted by its minimum, and a common scale maps the largest extent to 2^bits - 1.
class Quantiser {
public:
    Quantiser(const Extent& extent, unsigned bits);

    /// Returns the quantisation steps per data unit. The result is not a normal number if the extent
    /// overflows or underflows a double.
    double get_scale() const { return scale_; }
    Matrix<uint32_t> apply(const Matrix<double>& points) const;

private:
    std::vector<double> origin_;
    double scale_ = 1;
    double max_code_;
};

}  // namespace nearsim
