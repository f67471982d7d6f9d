#include "nearsim/testbench/knn/exact_search.h"

#include <algorithm>
#include <nanoflann.hpp>
#include <string_view>

namespace nearsim {
namespace {

/// Vectorised pre-filter: sums in doubles in any order, and exits early once the sum exceeds `radius`.
template <class Coordinate>
bool may_be_within(std::span<const Coordinate> a, std::span<const Coordinate> b, double radius) {
    constexpr size_t chunk_size = 32;
    double sum = 0;
    for (size_t first = 0; first < a.size() && sum <= radius; first += chunk_size) {
        const size_t end = std::min(first + chunk_size, a.size());
#pragma omp simd reduction(+ : sum)
        for (size_t d = first; d < end; ++d) {
            const double gap = static_cast<double>(a[d]) - static_cast<double>(b[d]);
            sum += gap * gap;
        }
    }
    return sum <= radius;
}

}  // namespace

/// Stores each distinct point once, because thousands of duplicates would make pruning ineffective.
template <class Coordinate>
struct ExactSearch<Coordinate>::Tree {
    using Metric = nanoflann::L2_Simple_Adaptor<double, Tree>;
    using Index = nanoflann::KDTreeSingleIndexAdaptor<Metric, Tree>;

    explicit Tree(const Matrix<Coordinate>& references)
        : dimensions(references.columns), rows(references.rows()) {
        // Sorting by hash makes equal points adjacent. A hash collision only leaves a harmless duplicate.
        std::vector<uint64_t> keys(rows.size());
        for (uint32_t row = 0; row < keys.size(); ++row) {
            const auto point = references.row(row);
            const std::string_view bytes(reinterpret_cast<const char*>(point.data()), point.size_bytes());
            keys[row] = std::hash<std::string_view>()(bytes) << 32 | row;
        }
        std::ranges::sort(keys);
        distinct_points.reserve(references.values.size());
        for (uint32_t i = 0; i < rows.size(); ++i) {
            rows[i] = static_cast<uint32_t>(keys[i]);
            const auto point = references.row(rows[i]);
            if (i > 0 && std::ranges::equal(point, references.row(rows[i - 1]))) continue;
            first_row.push_back(i);
            distinct_points.insert(distinct_points.end(), point.begin(), point.end());
        }
        first_row.push_back(rows.size());
        index = std::make_unique<Index>(dimensions, *this, nanoflann::KDTreeSingleIndexAdaptorParams(32));
    }

    size_t kdtree_get_point_count() const { return first_row.size() - 1; }
    double kdtree_get_pt(size_t point, size_t dimension) const {
        return distinct_points[point * dimensions + dimension];
    }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
        return false;
    }

    size_t dimensions;
    std::vector<uint32_t> rows;       ///< row indices; equal points are adjacent, in ascending order
    std::vector<uint32_t> first_row;  ///< offset in `rows` of each distinct point
    std::vector<double> distinct_points;
    std::unique_ptr<Index> index;
};

/// The tree prunes in doubles with a safety margin; the points that it returns are then ranked exactly.
template <class Coordinate>
struct ExactSearch<Coordinate>::Collector {
    void set_radius(Distance new_radius) {
        radius = new_radius;
        padded_radius = static_cast<double>(new_radius) * (1 + 1e-9) + std::numeric_limits<double>::min();
    }
    bool add_hit(Hit hit) {
        if (hit.distance > radius || (hits.size() == k && hits.back() < hit)) return false;
        if (hits.size() == k) hits.pop_back();
        hits.insert(std::upper_bound(hits.begin(), hits.end(), hit), hit);
        if (hits.size() == k) set_radius(hits.back().distance);
        return true;
    }

    // The result-set interface that nanoflann requires.
    bool addPoint(double /*rounded*/, size_t point) {
        const Tree& tree = *search.tree_;
        uint32_t i = tree.first_row[point];
        const Distance distance = search.compute_distance(query, tree.rows[i]);
        while (i < tree.first_row[point + 1] && add_hit({distance, tree.rows[i]})) ++i;
        return true;
    }
    double worstDist() const { return padded_radius; }
    bool full() const { return hits.size() == k; }

    const ExactSearch& search;
    std::span<const Coordinate> query;
    size_t k;
    std::vector<Hit>& hits;
    Distance radius = 0;
    double padded_radius = 0;
};

template <class Coordinate>
ExactSearch<Coordinate>::ExactSearch(const Matrix<Coordinate>& references)
    : references_(references),
      tree_(references.columns <= max_tree_dimensions ? std::make_unique<Tree>(references) : nullptr) {}

template <class Coordinate>
ExactSearch<Coordinate>::~ExactSearch() = default;

template <class Coordinate>
auto ExactSearch<Coordinate>::compute_distance(std::span<const Coordinate> query, size_t index) const
    -> Distance {
    Distance sum = 0;
    for (size_t d = 0; const Coordinate value : references_.row(index)) {
        const auto gap = std::max(value, query[d]) - std::min(value, query[d]);
        sum += static_cast<Distance>(gap) * gap;
        ++d;
    }
    return sum;
}

template <class Coordinate>
void ExactSearch<Coordinate>::find_nearest(std::span<const Coordinate> query, size_t k, Distance radius,
                                           std::vector<Hit>& hits) const {
    hits.clear();
    Collector collector{*this, query, k, hits};
    collector.set_radius(radius);
    if (!tree_) {
        for (uint32_t index = 0, rows = references_.rows(); index < rows; ++index) {
            if (may_be_within(query, references_.row(index), collector.padded_radius))
                collector.add_hit({compute_distance(query, index), index});
        }
        return;
    }
    std::array<double, max_tree_dimensions> point{};
    std::ranges::copy(query, point.begin());
    tree_->index->findNeighbors(collector, point.data(), {});
}

template class ExactSearch<uint32_t>;
template class ExactSearch<double>;

}  // namespace nearsim
