#include "nearsim/testbench/knn/scoreboard.h"

#include <fmt/format.h>

#include "nearsim/core/error.h"
#include "nearsim/testbench/knn/exact_search.h"

namespace nearsim {
namespace {

/// Compares one query's returned entries with the exact result, for one coordinate type.
template <class Coordinate>
struct Comparison {
    using Search = ExactSearch<Coordinate>;

    /// `entries` must be distinct references, so that their maximum distance bounds the search radius.
    void compare_entries(const Search& search, std::span<const Coordinate> query,
                         std::span<const Neighbor> entries) {
        distances.clear();
        for (const Neighbor& entry : entries)
            distances.push_back(search.compute_distance(query, entry.get_index()));
        search.find_nearest(query, entries.size(), std::ranges::max(distances), expected);
    }
    size_t count_recalled() const {
        return std::ranges::count_if(distances,
                                     [&](auto distance) { return distance <= expected.back().distance; });
    }

    std::vector<typename Search::Distance> distances;
    std::vector<typename Search::Hit> expected;
};

bool is_unchanged(const PointSet& points) {
    return std::ranges::equal(points.values.values, points.quantised.values);
}

std::string find_format_error(std::span<const Neighbor> entries, size_t references,
                              std::vector<uint32_t>& indices) {
    indices.resize(entries.size());
    std::ranges::transform(entries, indices.begin(), &Neighbor::get_index);
    std::ranges::sort(indices);
    if (indices.back() >= references)
        return fmt::format("reference index {} is out of range", indices.back());
    if (const auto duplicate = std::ranges::adjacent_find(indices); duplicate != indices.end())
        return fmt::format("reference index {} is returned twice", *duplicate);
    return std::is_sorted(entries.begin(), entries.end()) ? "" : "the entries are out of order";
}

std::string find_mismatch(std::span<const Neighbor> entries, const Comparison<uint32_t>& exact,
                          const Dataset& references, bool speculative) {
    for (size_t rank = 0; rank < entries.size(); ++rank) {
        const Neighbor& entry = entries[rank];
        const ExactSearch<uint32_t>::Hit hit{entry.get_distance(), entry.get_index()};
        const bool is_correct = entry.is_valid()
                                    ? std::binary_search(exact.expected.begin(), exact.expected.end(), hit)
                                    : speculative && entry.get_distance() <= exact.distances[rank];
        if (is_correct) continue;
        return fmt::format(
            "rank {} is {} index {} at distance {} (exact distance {}); an exact search gives index {} at {}",
            rank, entry.is_valid() ? "valid" : "speculated", references.get_source_index(entry.get_index()),
            entry.get_distance(), exact.distances[rank],
            references.get_source_index(exact.expected[rank].index), exact.expected[rank].distance);
    }
    return "";
}

}  // namespace

size_t get_verification_budget(const PointSet& references) {
    if (references.values.columns <= ExactSearch<double>::max_tree_dimensions) return SIZE_MAX;
    return 20'000'000 / references.values.values.size();
}

Recall check_neighbors(const PointSet& references, const PointSet& queries, const Matrix<Neighbor>& results,
                       const std::vector<size_t>& checked, bool speculative) {
    const ExactSearch<uint32_t> quantised_search(references.quantised);
    // If quantisation did not change the values, the unquantised search is redundant.
    std::optional<ExactSearch<double>> unquantised_search;
    if (!is_unchanged(references) || !is_unchanged(queries)) unquantised_search.emplace(references.values);
    size_t recalled = 0;
    size_t recalled_unquantised = 0;
    size_t first_failed_query = SIZE_MAX;
    std::string first_error_message;

#pragma omp parallel reduction(+ : recalled, \
                                   recalled_unquantised) if (checked.size() * references.size() > 1 << 24)
    {
        Comparison<uint32_t> quantised;
        Comparison<double> unquantised;
        std::vector<uint32_t> indices;
#pragma omp for schedule(guided)
        for (const size_t query : checked) {
            const auto entries = results.row(query);
            std::string error_message = find_format_error(entries, references.size(), indices);
            if (error_message.empty()) {
                quantised.compare_entries(quantised_search, queries.quantised.row(query), entries);
                if (unquantised_search)
                    unquantised.compare_entries(*unquantised_search, queries.values.row(query), entries);
                recalled += quantised.count_recalled();
                recalled_unquantised +=
                    unquantised_search ? unquantised.count_recalled() : quantised.count_recalled();
                error_message = find_mismatch(entries, quantised, references.source, speculative);
            }
            if (error_message.empty()) continue;
#pragma omp critical
            if (query < first_failed_query) {
                first_failed_query = query;
                first_error_message = error_message;
            }
        }
    }
    if (first_failed_query != SIZE_MAX) {
        throw CheckError(fmt::format("scoreboard: query {}: {}",
                                     queries.source.get_source_index(first_failed_query),
                                     first_error_message));
    }
    const auto entries = static_cast<double>(checked.size() * results.columns);
    return {static_cast<double>(recalled) / entries, static_cast<double>(recalled_unquantised) / entries};
}

}  // namespace nearsim
