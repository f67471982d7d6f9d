#pragma once

#include "nearsim/algorithms/knn/neighbors.h"
#include "nearsim/testbench/knn/point_set.h"

namespace nearsim {

struct Recall {
    double quantised = 0;
    double unquantised = 0;
};

/// Returns how many queries the scoreboard can check in roughly the duration of the run itself.
size_t get_verification_budget(const PointSet& references);

/// Checks the rows of `results` listed in `checked` against an exact search. Every valid entry must be a true
/// neighbour with its exact distance. Invalid entries are allowed only if `speculative`, and their distance
/// must be a lower bound. Throws a CheckError that names the first failing query.
Recall check_neighbors(const PointSet& references, const PointSet& queries, const Matrix<Neighbor>& results,
                       const std::vector<size_t>& checked, bool speculative);

}  // namespace nearsim
