#include <fmt/core.h>

#include <algorithm>

#include "nearsim/algorithms/random.h"
#include "nearsim/core/error.h"
#include "nearsim/io/generate.h"
#include "nearsim/io/street.h"

namespace nearsim {
namespace {

// Modelled on the Velodyne HDL-64E of the KITTI vehicle.
constexpr double sensor_height = 1.73;
constexpr double top_degrees = 2;
constexpr double bottom_degrees = -24.8;
constexpr double sensor_range = 80;

/// The interval of a ray inside a solid, as horizontal distances from the sensor.
struct RayInterval {
    double near = 0;
    double far = sensor_range;

    /// Keeps the part on which `rate * distance` is between `low` and `high`.
    void clip(double rate, double low, double high) {
        if (rate == 0) {
            if (low > 0 || high < 0) far = near;
            return;
        }
        near = std::max(near, std::min(low / rate, high / rate));
        far = std::min(far, std::max(low / rate, high / rate));
    }
};

/// The horizontal direction of an azimuth step and the solids that it intersects; shared by all beams.
struct AzimuthStep {
    double dx, dy;
    std::vector<std::pair<const Solid*, RayInterval>> intersections;
};

RayInterval intersect_footprint(const Solid& solid, double dx, double dy) {
    RayInterval interval;
    if (!solid.is_cylinder) {
        interval.clip(dx, solid.x - solid.half_x, solid.x + solid.half_x);
        interval.clip(dy, solid.y - solid.half_y, solid.y + solid.half_y);
        return interval;
    }
    const double projection = solid.x * dx + solid.y * dy;
    const double lateral_offset = solid.x * dy - solid.y * dx;
    const double half_chord =
        std::sqrt(std::max(0.0, solid.half_x * solid.half_x - lateral_offset * lateral_offset));
    interval.clip(1, projection - half_chord, projection + half_chord);
    return interval;
}

AzimuthStep make_azimuth_step(double angle, const std::vector<Solid>& solids) {
    AzimuthStep azimuth{std::cos(angle), std::sin(angle), {}};
    for (const Solid& solid : solids) {
        const RayInterval interval = intersect_footprint(solid, azimuth.dx, azimuth.dy);
        if (interval.near < interval.far) azimuth.intersections.emplace_back(&solid, interval);
    }
    return azimuth;
}

/// Returns the horizontal distance to the ray's first intersection, or sensor_range if there is none.
double find_first_hit(const AzimuthStep& azimuth, double slope, Random& random) {
    double hit = slope < 0 ? std::min(sensor_range, -sensor_height / slope) : sensor_range;
    for (auto [solid, interval] : azimuth.intersections) {
        if (interval.near >= hit) continue;
        interval.clip(slope, solid->bottom - sensor_height, solid->top - sensor_height);
        if (solid->mean_free_path > 0)
            interval.near -= solid->mean_free_path * std::log(1 - random.next_uniform());
        if (interval.near < interval.far) hit = std::min(hit, interval.near);
    }
    return hit;
}

void check_lidar_options(const LidarOptions& options) {
    const auto check_range = [](const char* name, auto value, decltype(value) min_value,
                                decltype(value) max_value) {
        if (value >= min_value && value <= max_value) return;
        throw InputError(fmt::format("lidar generator: {}={} is out of range [{}, {}]", name, value,
                                     min_value, max_value));
    };
    check_range("beams", options.beams, 1, 1024);
    check_range("steps", options.steps, 1, 65'536);
    check_range("frame", options.frame, 0, 1'000'000'000);
    check_range("noise", options.noise, 0, 1);
}

}  // namespace

Dataset generate_lidar(const LidarOptions& options, uint64_t seed) {
    check_lidar_options(options);
    const auto sensor_x = static_cast<double>(options.frame);
    std::vector<Solid> solids = generate_street(sensor_x, sensor_range, seed);
    for (Solid& solid : solids) solid.x -= sensor_x;

    Random random(Random(seed, 'l').next_uint64(), options.frame);
    const double phase = random.next_uniform();  // The rotation is not synchronised with the frames.
    std::vector<AzimuthStep> azimuths(options.steps);
    for (size_t step = 0; step < options.steps; ++step) {
        azimuths[step] = make_azimuth_step(2 * std::numbers::pi * (step + phase) / options.steps, solids);
    }

    Matrix<float> points(0, 3);
    points.values.reserve(3 * options.beams * options.steps);
    for (size_t beam = 0; beam < options.beams; ++beam) {
        const double degrees = top_degrees + (bottom_degrees - top_degrees) * (beam + 0.5) / options.beams;
        const double slope = std::tan(degrees * std::numbers::pi / 180);
        const double horizontal_noise = options.noise / std::sqrt(1 + slope * slope);
        for (const AzimuthStep& azimuth : azimuths) {
            const double hit = find_first_hit(azimuth, slope, random);
            if (hit >= sensor_range) continue;
            const double distance = hit + horizontal_noise * random.next_normal();
            for (const double rate : {azimuth.dx, azimuth.dy, slope})
                points.values.push_back(static_cast<float>(rate * distance));
        }
    }
    Dataset dataset;
    dataset.features = std::move(points);
    dataset.shape = {3};
    return dataset;
}

}  // namespace nearsim
