#pragma once

#include "nearsim/algorithms/host_knn/grid.h"

// The SIMD parts of the host engine.
namespace nearsim {

/// References per panel. A panel stores the negated norms of its references, then word 0 of each, then word
/// 1, and so on.
inline constexpr size_t panel_rows = 64;
/// Number of queries that share each load of a panel.
inline constexpr size_t group_rows = 6;

/// Returns whether the processor has a multiply-accumulate that is faster for 8-bit than for 16-bit operands.
bool has_byte_products();

enum class CodeRole { reference, query };

/// Per-point results of encoding. Squared code distance = norm(a) + norm(b) - 2 * dot(a, b).
struct EncodingInfo {
    int32_t norm = 0;
    bool is_exact = true;      ///< origin + code equals the value in every dimension
    double squared_error = 0;  ///< squared norm of the rounding error, in quantisation steps
};

/// Encodes `encoding_info.size()` rows of `points`, starting at row `first`, into `words`.
void encode_rows(const QuantisationGrid& grid, const Points& points, size_t first, CodeRole role,
                 std::span<EncodingInfo> encoding_info, int32_t* words);

/// A (query, reference) pair that passed the filter.
struct FilterMatch {
    uint32_t query;
    uint32_t index;
    int32_t partial_distance;  ///< squared code distance minus the query's norm
};

/// The state of filtering one query group, or a single query, against a range of panels.
struct FilterPass {
    /// Returns the minimum score that accepts every reference with a partial distance <= `partial_distance`.
    static int32_t compute_min_score(int32_t partial_distance) { return (-partial_distance - 1) >> 1; }

    const QuantisationGrid& grid;
    const int32_t* panels;
    const int32_t* queries;     ///< the words of all queries, row by row
    const int32_t* min_scores;  ///< one per query
    bool is_single_query;
    uint32_t first_query = 0;
    size_t panel = 0;  ///< next panel to process
    size_t end_panel = 0;
};

/// Appends to the `count` existing candidates, in ascending index order per query, until the panels are
/// exhausted or `target_count` is reached. May exceed `target_count` by one panel per query. Returns the new
/// count.
size_t filter_panels(FilterPass& pass, FilterMatch* candidates, size_t count, size_t target_count);

}  // namespace nearsim
