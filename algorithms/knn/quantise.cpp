#include "nearsim/algorithms/knn/quantise.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "nearsim/algorithms/integers.h"

namespace nearsim {

void Extent::include_points(const Matrix<double>& points) {
    low.resize(points.columns, std::numeric_limits<double>::infinity());
    high.resize(points.columns, -std::numeric_limits<double>::infinity());
    for (size_t row = 0; row < points.rows(); ++row) {
        for (size_t d = 0; const double value : points.row(row)) {
            low[d] = std::min(low[d], value);
            high[d] = std::max(high[d], value);
            ++d;
        }
    }
    all_integers =
        all_integers && std::ranges::all_of(points.values, [](double x) { return x == std::floor(x); });
}

Quantiser::Quantiser(const Extent& extent, unsigned bits)
    : origin_(extent.low.size()), max_code_(static_cast<double>(make_low_mask(bits))) {
    if (extent.all_integers && std::ranges::min(extent.low) >= 0 &&
        std::ranges::max(extent.high) <= max_code_)
        return;
    origin_ = extent.low;
    double max_extent = 0;
    for (size_t d = 0; d < origin_.size(); ++d)
        max_extent = std::max(max_extent, extent.high[d] - extent.low[d]);
    if (max_extent > 0) scale_ = max_code_ / max_extent;
}

Matrix<uint32_t> Quantiser::apply(const Matrix<double>& points) const {
    Matrix<uint32_t> quantised(points.rows(), points.columns);
    for (size_t i = 0; i < points.values.size();) {
        for (const double origin : origin_) {
            quantised.values[i] =
                static_cast<uint32_t>(std::clamp((points.values[i] - origin) * scale_ + 0.5, 0.0, max_code_));
            ++i;
        }
    }
    return quantised;
}

}  // namespace nearsim
