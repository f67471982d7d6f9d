// pipeline: icp
#include "nearsim/algorithms/registration/icp.h"

#include <nlohmann/json.hpp>

#include "nearsim/algorithms/rows.h"
#include "nearsim/testbench/knn/hardware.h"
#include "nearsim/testbench/knn/series/series.h"
#include "nearsim/testbench/results/result_folder.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

/// Point-to-plane ICP. The engine finds correspondences; the host fits planes and solves in zero simulated
/// time.
class IcpWorkload : public KnnSeries {
public:
    void declare(Parameters& parameters) override;
    void load() override;
    Footprint prepare(Sizes& sizes) override;
    void drive(Driver& driver) override;
    void write(ResultFiles& files) const override;
    void score(const Engine& engine, Json& report) override;

private:
    struct Data {
        Data() { source.default_frame = 1; }

        DataSource target, source;
        std::filesystem::path truth;

        void declare(Parameters& parameters) {
            parameters.section("target", target, "Fixed point cloud; by default a generated LiDAR frame");
            parameters.section("source", source,
                               "Point cloud to align to the target; by default the next generated frame");
            parameters.path("truth", truth,
                            "File with the ground-truth transform from source to target, as a 4 x 4 matrix");
        }
    };

    PointSet load_scan(DataSource source, const char* key) const;
    std::vector<std::vector<uint32_t>> select_usable_neighbors(const SearchRecord& record) const;

    Data data_;
    double voxel_ = 0.25;
    double max_distance_ = 1.5;
    double tolerance_ = 1e-3;
    unsigned iterations_ = 30;

    PointSet target_, source_;
    std::optional<Pose> ground_truth_;
    std::optional<Quantiser> quantiser_;
    std::deque<PointSet> transformed_sources_;
    std::vector<Alignment> steps_;
    Pose pose_;
    bool converged_ = false;
};

void IcpWorkload::declare(Parameters& parameters) {
    declare_k(parameters);
    parameters.section("data", data_, "Source and target point clouds");
    parameters.number("voxel", voxel_, {0, 1e6}, "m",
                      "Voxel size for downsampling both point clouds; 0 disables downsampling");
    parameters.number("max_distance", max_distance_, {1e-9, 1e6}, "m", "Maximum correspondence distance");
    parameters.number("tolerance", tolerance_, {0, 1e6}, "m",
                      "Convergence threshold: maximum change of any coordinate in one iteration");
    parameters.number("iterations", iterations_, {1, 1000}, "", "Maximum number of iterations");
    parameters.rule("k", [this] { return k_ >= 3; }, "must be at least 3 for plane fitting");
}

PointSet IcpWorkload::load_scan(DataSource source, const char* key) const {
    if (!source.is_given()) source.generator = Generator{LidarOptions{.frame = source.default_frame}};
    const PointSet full_scan = PointSet::from_dataset(source.load(setting.seed));
    if (full_scan.values.columns != 3)
        setting.keys.nearest(key).fail(
            fmt::format("ICP requires 3 dimensions; the data has {}", full_scan.values.columns));
    const auto rows = downsample_by_voxel(full_scan.values, voxel_);
    PointSet downsampled{{}, gather_rows(full_scan.values, rows), {}};
    for (const uint32_t row : rows)
        downsampled.source.source_indices.push_back(full_scan.source.get_source_index(row));
    return downsampled;
}

void IcpWorkload::load() {
    if (data_.target.is_given() != data_.source.is_given())
        setting.keys.nearest("data").fail("'target' and 'source' must both be set, or neither");
    target_ = load_scan(data_.target, "data.target");
    source_ = load_scan(data_.source, "data.source");
    check_neighbor_count(setting, k_, target_.size(), source_.size() * iterations_);
    if (data_.truth.empty()) return;
    const Matrix<double> table = read_dataset(data_.truth).to_doubles();
    if (table.columns != 4 || table.rows() != 4)
        setting.keys.nearest("data.truth")
            .fail(fmt::format("data.truth must be a 4 x 4 matrix; got {} x {}", table.rows(), table.columns));
    Pose& truth = ground_truth_.emplace();
    std::ranges::copy(table.values, truth.matrix.begin());
    if (!truth.is_rigid())
        setting.keys.nearest("data.truth")
            .fail("data.truth must be a rigid transform [R t; 0 0 0 1], where R is a rotation matrix");
}

Workload::Footprint IcpWorkload::prepare(Sizes& sizes) {
    // A point outside the padded box is still too far from the target to match after it is clamped.
    Extent extent;
    extent.include_points(target_.values);
    extent.all_integers = false;
    for (double& low : extent.low) low -= 2 * max_distance_;
    for (double& high : extent.high) high += 2 * max_distance_;
    jobs_.configure_sizes({k_, 3, target_.size(), source_.size()}, sizes);
    quantiser_ = make_quantiser(extent, std::nullopt, jobs_.get_shape().bits, setting);
    target_.quantised = quantiser_->apply(target_.values);
    Matrix<double> corner(0, 3);
    corner.values = extent.high;
    jobs_.update_widths(quantiser_->apply(corner));
    return jobs_.plan_memory();
}

/// Speculative entries have no exact distance, so they are not used as correspondences.
std::vector<std::vector<uint32_t>> IcpWorkload::select_usable_neighbors(const SearchRecord& record) const {
    const double max_squared_distance = std::pow(max_distance_ * quantiser_->get_scale(), 2);
    std::vector<std::vector<uint32_t>> neighbors(record.results.rows());
    for (size_t query = 0; query < neighbors.size(); ++query) {
        for (const Neighbor& entry : record.results.row(query)) {
            const bool is_in_range = static_cast<double>(entry.get_distance()) <= max_squared_distance;
            if (entry.is_valid() && is_in_range && entry.get_index() < target_.size())
                neighbors[query].push_back(entry.get_index());
        }
    }
    return neighbors;
}

void IcpWorkload::drive(Driver& driver) {
    Matrix<double> points = source_.values;
    while (steps_.size() < iterations_ && !converged_) {
        const PointSet& queries =
            transformed_sources_.emplace_back(PointSet{source_.source, points, quantiser_->apply(points)});
        const auto step = align_to_planes(points, target_.values,
                                          select_usable_neighbors(run_search(driver, target_, queries)));
        if (!step)
            setting.keys.nearest("max_distance")
                .fail(fmt::format("too few correspondences to determine a transform; "
                                  "increase max_distance={} m or voxel={} m",
                                  max_distance_, voxel_));
        steps_.push_back(*step);
        pose_ = step->transform.compose(pose_);
        points = pose_.apply(source_.values);
        converged_ = std::ranges::equal(points.values, queries.values.values,
                                        [&](double a, double b) { return std::abs(a - b) <= tolerance_; });
    }
}

void IcpWorkload::write(ResultFiles& files) const {
    OutputFile table = files.open("iterations.csv");
    table.print("iteration,matches,rms_error,cycles,time_ns,energy_pj\n");
    for (size_t i = 0; i < steps_.size(); ++i) {
        table.print("{},{},{:.6g},{},{},{:.12g}\n", i + 1, steps_[i].match_count, steps_[i].rms_error,
                    searches_[i].cycles, searches_[i].time_ns, searches_[i].energy_pj);
    }
    table.close();
    write_neighbors(files, target_, transformed_sources_.back(), searches_.back().results);
}

void IcpWorkload::score(const Engine& engine, Json& report) {
    score_searches(engine, "iteration", report);
    Json& metrics = report["metrics"];
    metrics.update({{"iterations", steps_.size()},
                    {"converged", converged_ ? 1 : 0},
                    {"translation_m", pose_.get_translation_norm()},
                    {"rotation_deg", pose_.get_rotation_degrees()}});
    if (ground_truth_) {
        const Pose error = ground_truth_->get_inverse().compose(pose_);
        metrics.update({{"translation_error_m", error.get_translation_norm()},
                        {"rotation_error_deg", error.get_rotation_degrees()}});
    }
    report["pose"] = pose_.matrix;
    if (!converged_)
        report["warnings"].push_back(
            fmt::format("ICP did not converge within iterations={}; the pose is unreliable", iterations_));
    report["data"] = {{"references", target_.size()},
                      {"queries", source_.size()},
                      {"quantisation_scale", quantiser_->get_scale()}};
}

const Registry<Pipeline> icp_pipeline(
    {"icp", "ICP registration of two point clouds, with correspondences from a kNN engine", "knn_controller",
     std::make_unique<IcpWorkload>, std::make_unique<KnnHardware>});

}  // namespace
}  // namespace nearsim
