#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "nearsim/algorithms/matrix.h"

// The host-side steps of iterative closest point (ICP) registration in three dimensions.
namespace nearsim {

/// A rigid transform, as a row-major 4 x 4 homogeneous matrix.
struct Pose {
    std::array<double, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

    Matrix<double> apply(const Matrix<double>& points) const;
    /// Returns the transform that applies `first` and then this pose.
    Pose compose(const Pose& first) const;
    Pose get_inverse() const;
    /// Returns whether the matrix is a rotation plus a translation, within the precision of a text file
    /// (1e-3).
    bool is_rigid() const;
    double get_translation_norm() const;
    double get_rotation_degrees() const;
};

/// Returns the row of the first point in each occupied voxel of side `voxel_size`, in file order.
std::vector<uint32_t> downsample_by_voxel(const Matrix<double>& points, double voxel_size);

struct Alignment {
    Pose transform;
    size_t match_count = 0;
    double rms_error = 0;  ///< before the transform is applied
};

/// Returns the incremental transform that minimises the distance from each source point to the plane through
/// its `neighbors` in `target`. Points with fewer than three neighbours, or with collinear neighbours, are
/// skipped. Returns nullopt if the remaining points do not determine a transform.
std::optional<Alignment> align_to_planes(const Matrix<double>& source, const Matrix<double>& target,
                                         const std::vector<std::vector<uint32_t>>& neighbors);

}  // namespace nearsim
