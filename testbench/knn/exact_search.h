#pragma once

#include <memory>

#include "nearsim/algorithms/integers.h"
#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// The scoreboard's reference model: an exact kd-tree search that shares no code with the modelled hardware.
/// Integer coordinates give integer distances, without rounding.
template <class Coordinate>
class ExactSearch {
public:
    using Distance = std::conditional_t<std::is_integral_v<Coordinate>, uint128, double>;
    struct Hit {
        Distance distance;
        uint32_t index;

        auto operator<=>(const Hit&) const = default;
    };

    /// Above this many dimensions a kd-tree prunes too little, and a linear scan is used.
    static constexpr size_t max_tree_dimensions = 6;

    explicit ExactSearch(const Matrix<Coordinate>& references);
    ~ExactSearch();

    Distance compute_distance(std::span<const Coordinate> query, size_t index) const;
    /// Fills `hits` with the k nearest references by (distance, index), among those with distance <=
    /// `radius`.
    void find_nearest(std::span<const Coordinate> query, size_t k, Distance radius,
                      std::vector<Hit>& hits) const;

private:
    struct Tree;
    struct Collector;

    const Matrix<Coordinate>& references_;
    std::unique_ptr<Tree> tree_;
};

}  // namespace nearsim
