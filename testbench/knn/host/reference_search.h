#pragma once

#include "nearsim/algorithms/host_knn/points.h"

// The reference model for the host engine's scoreboard.
namespace nearsim {

/// Returns how many queries the scoreboard can check in roughly the duration of the run itself.
size_t get_host_verification_budget(size_t references, size_t dimensions);

/// Returns one row per query in `checked`: its k nearest references, computed in doubles without the filter.
Matrix<Match> run_reference_search(const Points& references, const Points& queries,
                                   std::span<const size_t> checked, size_t k);

}  // namespace nearsim
