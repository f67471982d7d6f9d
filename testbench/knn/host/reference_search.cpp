#include "nearsim/testbench/knn/host/reference_search.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "nearsim/testbench/knn/exact_search.h"

namespace nearsim {
namespace {

using TreeSearch = ExactSearch<double>;

/// Number of queries scanned together, to hide the latency of each query's serially dependent additions.
constexpr size_t query_block_size = 8;

template <class T>
void scan_query_block(const Matrix<T>& references, const Matrix<double>& queries, size_t first,
                      Matrix<Match>& matches) {
    const size_t count = std::min(query_block_size, queries.rows() - first);
    std::vector<std::array<double, query_block_size>> coordinates(queries.columns);
    for (size_t lane = 0; lane < count; ++lane) {
        for (size_t d = 0; d < queries.columns; ++d) coordinates[d][lane] = queries.row(first + lane)[d];
    }
    for (size_t index = 0; index < references.rows(); ++index) {
        std::array<double, query_block_size> sums{};
        for (size_t d = 0; const double value : references.row(index)) {
#pragma GCC unroll 8
            for (size_t lane = 0; lane < query_block_size; ++lane)
                sums[lane] += (coordinates[d][lane] - value) * (coordinates[d][lane] - value);
            ++d;
        }
        for (size_t lane = 0; lane < count; ++lane) {
            const auto heap = matches.row(first + lane);
            if (sums[lane] >= heap.front().distance) continue;
            std::ranges::pop_heap(heap);
            heap.back() = {sums[lane], index};
            std::ranges::push_heap(heap);
        }
    }
    for (size_t lane = 0; lane < count; ++lane) std::ranges::sort(matches.row(first + lane));
}

void search_tree(const Points& references, const Matrix<double>& queries, Matrix<Match>& matches) {
    Matrix<double> values(0, queries.columns);
    std::visit([&](const auto& source) { values.values.assign(source.values.begin(), source.values.end()); },
               references);
    const TreeSearch search(values);
    std::vector<TreeSearch::Hit> hits;
    for (size_t query = 0; query < queries.rows(); ++query) {
        search.find_nearest(queries.row(query), matches.columns, HUGE_VAL, hits);
        std::ranges::transform(hits, matches.row(query).begin(),
                               [](const auto& hit) { return Match{hit.distance, hit.index}; });
    }
}

}  // namespace

size_t get_host_verification_budget(size_t references, size_t dimensions) {
    return dimensions <= TreeSearch::max_tree_dimensions ? SIZE_MAX : 200'000'000 / (references * dimensions);
}

Matrix<Match> run_reference_search(const Points& references, const Points& queries,
                                   std::span<const size_t> checked, size_t k) {
    Matrix<double> checked_queries(checked.size(), get_column_count(queries));
    for (size_t row = 0; row < checked.size(); ++row)
        std::visit(
            [&](const auto& source) {
                std::ranges::copy(source.row(checked[row]), checked_queries.row(row).begin());
            },
            queries);
    Matrix<Match> matches(checked.size(), k);
    // Building the tree costs as much as about a thousand scans.
    if (checked_queries.columns <= TreeSearch::max_tree_dimensions && checked.size() > 1000) {
        search_tree(references, checked_queries, matches);
        return matches;
    }
#pragma omp parallel for schedule(dynamic) if (checked_queries.values.size() * get_row_count(references) > \
                                                   1 << 26)
    for (size_t first = 0; first < checked.size(); first += query_block_size)
        std::visit([&](const auto& matrix) { scan_query_block(matrix, checked_queries, first, matches); },
                   references);
    return matches;
}

}  // namespace nearsim
