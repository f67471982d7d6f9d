#pragma once

#include <cstdint>
#include <vector>

namespace nearsim {

/// An axis-aligned box, or a vertical cylinder of radius half_x. Units are metres: x is along the street, y
/// is to the left, and z is the height above the road.
struct Solid {
    double x, y;
    double half_x, half_y;
    double bottom, top;
    bool is_cylinder = false;
    double mean_free_path = 0;  ///< Mean free path of a ray in the solid; positive for foliage.
};

/// Generates the pavements, houses, cars, lamp posts and trees within `range` of `x` on the infinite street
/// that `seed` determines.
std::vector<Solid> generate_street(double x, double range, uint64_t seed);

}  // namespace nearsim
