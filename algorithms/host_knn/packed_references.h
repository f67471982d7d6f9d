#pragma once

#include <memory>

#include "nearsim/algorithms/host_knn/grid.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {

/// The half-open row range [first, end).
struct RowRange {
    size_t first;
    size_t end;

    size_t size() const { return end - first; }
    /// Returns one of `part_count` nearly equal parts. Each starts at `first` plus a multiple of `step`.
    RowRange get_part(size_t part_index, size_t part_count, size_t step = 1) const {
        const size_t step_count = ceil_div(size(), step);
        const auto get_boundary = [&](size_t index) {
            return std::min(end, first + step_count * index / part_count * step);
        };
        return {get_boundary(part_index), get_boundary(part_index + 1)};
    }
};

/// References and their codes, laid out for the filter. `references` must outlive this object.
class PackedReferences {
public:
    /// The grid is fitted to both `references` and `queries`.
    PackedReferences(const Points& references, const Points& queries, size_t threads = 1);

    /// Fills one row of `matches` per query in `query_range` with its k nearest references in
    /// `reference_range`, by (distance, index). `reference_range` must start at a panel boundary, and end at
    /// a panel boundary or at size().
    void search(const Points& queries, RowRange query_range, RowRange reference_range, size_t k,
                Match* matches) const;

    size_t size() const { return get_row_count(points_); }
    const QuantisationGrid& get_grid() const { return grid_; }

private:
    class Search;

    const Points& points_;
    QuantisationGrid grid_;
    std::shared_ptr<int32_t[]> panels_;
    bool is_exact_ = true;
    double max_error_ = 0;  ///< maximum norm of a reference's rounding error, in quantisation steps
};

}  // namespace nearsim
