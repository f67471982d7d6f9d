#pragma once

#include "nearsim/algorithms/host_knn/packed_references.h"

namespace nearsim {

/// How the work items of a search are distributed over threads. The results do not depend on the schedule.
struct Schedule {
    enum class Kind { loops, tasks };

    Kind kind = Kind::loops;
    size_t threads = 1;  ///< 1 is sequential
};

/// Returns one row per query in `query_range`: its k nearest references by (distance, index), identical to a
/// linear scan with compute_squared_distance(). Slots beyond the number of references stay empty.
Matrix<Match> find_nearest_matches(const PackedReferences& references, const Points& queries,
                                   RowRange query_range, size_t k, Schedule schedule = {});

/// Finds the k nearest references of all queries on one thread.
Matrix<Match> find_nearest_matches(const Points& references, const Points& queries, size_t k);

/// Merges each row of `other_matches` into the same row of `matches`, keeping the k nearest.
void merge_matches(Matrix<Match>& matches, std::span<const Match> other_matches);

}  // namespace nearsim
