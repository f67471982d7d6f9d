#include "nearsim/algorithms/registration/icp.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <numbers>
#include <set>

namespace nearsim {
namespace {

using RowMajor4 = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

Eigen::Isometry3d to_isometry(const Pose& pose) {
    return Eigen::Isometry3d(Eigen::Map<const RowMajor4>(pose.matrix.data()));
}

Pose to_pose(const Eigen::Isometry3d& transform) {
    Pose pose;
    Eigen::Map<RowMajor4>(pose.matrix.data()) = transform.matrix();
    return pose;
}

Eigen::Vector3d get_point(const Matrix<double>& points, size_t row) {
    return Eigen::Vector3d(points.row(row).data());
}

struct Plane {
    Eigen::Vector3d centre;
    Eigen::Vector3d normal;
};

std::optional<Plane> fit_plane(const Matrix<double>& points, const std::vector<uint32_t>& rows) {
    if (rows.size() < 3) return std::nullopt;
    Eigen::Vector3d centre = Eigen::Vector3d::Zero();
    for (const uint32_t row : rows) centre += get_point(points, row) / static_cast<double>(rows.size());
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    for (const uint32_t row : rows)
        scatter += (get_point(points, row) - centre) * (get_point(points, row) - centre).transpose();
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    solver.computeDirect(scatter);
    // Reject point sets that are not planar or are nearly collinear. A variance ratio of 0.1 is an extent
    // ratio of about 1/3.
    const Eigen::Vector3d variances = solver.eigenvalues();
    if (variances[0] >= 0.1 * variances[1] || variances[1] < 0.01 * variances[2]) return std::nullopt;
    return Plane{centre, solver.eigenvectors().col(0)};
}

}  // namespace

Matrix<double> Pose::apply(const Matrix<double>& points) const {
    const Eigen::Isometry3d transform = to_isometry(*this);
    Matrix<double> transformed(points.rows(), 3);
    for (size_t row = 0; row < points.rows(); ++row)
        Eigen::Vector3d::Map(transformed.row(row).data()) = transform * get_point(points, row);
    return transformed;
}

Pose Pose::compose(const Pose& first) const { return to_pose(to_isometry(*this) * to_isometry(first)); }
Pose Pose::get_inverse() const { return to_pose(to_isometry(*this).inverse()); }
bool Pose::is_rigid() const {
    const Eigen::Map<const RowMajor4> homogeneous(matrix.data());
    const Eigen::Matrix3d rotation = homogeneous.topLeftCorner<3, 3>();
    return rotation.isUnitary(1e-3) && rotation.determinant() > 0 &&
           homogeneous.row(3) == Eigen::RowVector4d(0, 0, 0, 1);
}
double Pose::get_translation_norm() const { return to_isometry(*this).translation().norm(); }
double Pose::get_rotation_degrees() const {
    return Eigen::AngleAxisd(to_isometry(*this).linear()).angle() * 180 / std::numbers::pi;
}

std::vector<uint32_t> downsample_by_voxel(const Matrix<double>& points, double voxel_size) {
    std::set<std::array<double, 3>> occupied;
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < points.rows(); ++row) {
        const auto point = points.row(row);
        const std::array voxel{std::floor(point[0] / voxel_size), std::floor(point[1] / voxel_size),
                               std::floor(point[2] / voxel_size)};
        if (voxel_size == 0 || occupied.insert(voxel).second) rows.push_back(row);
    }
    return rows;
}

std::optional<Alignment> align_to_planes(const Matrix<double>& source, const Matrix<double>& target,
                                         const std::vector<std::vector<uint32_t>>& neighbors) {
    // Rotating about a point of the cloud keeps the equations well conditioned far from the origin.
    const Eigen::Vector3d pivot = get_point(source, 0);
    Eigen::Matrix<double, 6, 6> normal_matrix = Eigen::Matrix<double, 6, 6>::Zero();
    Eigen::Vector<double, 6> gradient = Eigen::Vector<double, 6>::Zero();
    Alignment alignment;
    for (size_t row = 0; row < source.rows(); ++row) {
        const std::optional<Plane> plane = fit_plane(target, neighbors[row]);
        if (!plane) continue;
        const Eigen::Vector3d point = get_point(source, row);
        const double error = plane->normal.dot(point - plane->centre);
        Eigen::Vector<double, 6> jacobian;
        jacobian << (point - pivot).cross(plane->normal), plane->normal;
        normal_matrix += jacobian * jacobian.transpose();
        gradient += jacobian * error;
        alignment.rms_error += error * error;
        ++alignment.match_count;
    }
    const Eigen::LLT<Eigen::Matrix<double, 6, 6>> cholesky(normal_matrix);
    if (alignment.match_count < 6 || cholesky.info() != Eigen::Success) return std::nullopt;
    const Eigen::Vector<double, 6> step = cholesky.solve(-gradient);
    const Eigen::AngleAxisd rotation(step.head<3>().norm(), step.head<3>().normalized());
    alignment.transform =
        to_pose(Eigen::Translation3d(pivot + step.tail<3>()) * rotation * Eigen::Translation3d(-pivot));
    alignment.rms_error = std::sqrt(alignment.rms_error / static_cast<double>(alignment.match_count));
    return alignment;
}

}  // namespace nearsim
