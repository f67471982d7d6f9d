// An integer filter rejects nearly all pairs, and the remaining distances are computed in doubles. By the
// triangle inequality, code distance <= point distance (in quantisation steps) + both rounding errors.
#include <algorithm>
#include <cmath>
#include <utility>

#include "nearsim/algorithms/host_knn/kernels.h"
#include "nearsim/algorithms/host_knn/packed_references.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {
namespace {

bool is_nearer(const Match& a, const Match& b) {
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.index < b.index));
}

/// Quickselect with branch-free partitioning: moves the k nearest to the front, with the k-th at index k - 1.
void select_nearest(std::span<Match> matches, size_t k) {
    for (int rounds = 0; matches.size() > 4 && rounds < 64; ++rounds) {
        Match &low = matches.front(), &middle = matches[matches.size() / 2], &last = matches.back();
        if (is_nearer(middle, low)) std::swap(middle, low);
        if (is_nearer(last, low)) std::swap(last, low);
        if (is_nearer(middle, last)) std::swap(middle, last);
        const Match pivot = last;
        size_t partition_size = 0;
        for (Match& match : matches.first(matches.size() - 1)) {
            const bool is_below = is_nearer(match, pivot);
            std::swap(match, matches[partition_size]);
            partition_size += is_below ? 1 : 0;
        }
        std::swap(last, matches[partition_size]);
        if (partition_size + 1 == k) return;
        matches = partition_size >= k ? matches.first(partition_size) : matches.subspan(partition_size + 1);
        k -= partition_size >= k ? 0 : partition_size + 1;
    }
    std::ranges::sort(matches, is_nearer);
}

}  // namespace

class PackedReferences::Search {
public:
    Search(const PackedReferences& references, const Points& queries, RowRange query_range, size_t k)
        : references_(references),
          grid_(references.grid_),
          queries_(queries),
          query_range_(query_range),
          k_(k),
          encoding_info_(query_range.size()),
          states_(query_range.size()),
          matches_(query_range.size(), k <= max_sorted_k ? k : 2 * k),
          min_scores_(round_up(query_range.size(), group_rows), INT32_MAX),
          words_(min_scores_.size() * grid_.get_word_count()) {
        encode_rows(grid_, queries, query_range.first, CodeRole::query, encoding_info_, words_.data());
        for (size_t query = 0; query < query_range.size(); ++query) set_radius(query, HUGE_VAL);
    }

    /// Processes the panels in tiles that stay in the cache while all queries are filtered against them.
    void scan_references(RowRange reference_range) {
        const size_t tile_panels = ceil_div(tile_bytes, 4 * panel_rows * (grid_.get_word_count() + 1));
        const size_t end = ceil_div(reference_range.end, panel_rows);
        FilterPass pass{grid_, references_.panels_.get(), words_.data(), min_scores_.data(),
                        query_range_.size() == 1};
        for (size_t first = ceil_div(reference_range.first, panel_rows); first < end; first += tile_panels) {
            pass.end_panel = std::min(first + tile_panels, end);
            for (pass.first_query = 0; pass.first_query < query_range_.size();
                 pass.first_query += group_rows) {
                for (pass.panel = first; pass.panel < pass.end_panel;) {
                    pending_count_ =
                        filter_panels(pass, candidates_.data(), pending_count_, candidate_batch_size);
                    if (pending_count_ >= candidate_batch_size) evaluate_candidates();
                }
            }
        }
        evaluate_candidates();
    }

    void write_matches(Match* matches) {
        for (size_t query = 0; query < query_range_.size(); ++query) {
            const auto stored = matches_.row(query);
            if (states_[query].count > k_) select_nearest(stored.first(states_[query].count), k_);
            if (k_ > max_sorted_k) std::ranges::sort(stored.first(k_), is_nearer);
            std::ranges::copy(stored.first(k_), matches + query * k_);
        }
    }

private:
    static constexpr size_t tile_bytes = 128 << 10;
    /// Number of candidates whose coordinates are prefetched together.
    static constexpr size_t candidate_batch_size = 64;
    /// Up to this k, matches are kept sorted. A larger k collects 2k matches and then discards the farther
    /// half.
    static constexpr size_t max_sorted_k = 48;

    struct QueryState {
        size_t count = 0;
        double radius = 0;        ///< upper bound on the k-th distance
        int32_t max_partial = 0;  ///< maximum partial distance within the radius
    };

    bool is_exact(size_t query) const { return references_.is_exact_ && encoding_info_[query].is_exact; }

    void set_radius(size_t query, double radius) {
        double code_radius = radius;
        if (!is_exact(query)) {
            // The margins cover underflow and the rounding of doubles, here and in the distances.
            const double steps = std::sqrt(radius + 1e-300) * grid_.scale +
                                 std::sqrt(encoding_info_[query].squared_error) + references_.max_error_ +
                                 1e-4;
            code_radius = steps * steps;
        }
        QueryState& state = states_[query];
        state.radius = radius;
        state.max_partial =
            static_cast<int32_t>(std::min<double>(code_radius, QuantisationGrid::max_code_distance)) -
            encoding_info_[query].norm;
        min_scores_[query] = FilterPass::compute_min_score(state.max_partial);
    }

    /// Matches arrive in ascending index order, so a match exactly at the radius loses the tie.
    void insert_match(size_t query, Match match) {
        QueryState& state = states_[query];
        if (match.distance >= state.radius && state.count >= k_) return;
        const auto stored = matches_.row(query);
        if (k_ <= max_sorted_k) {
            state.count = std::min(state.count + 1, k_);
            size_t i = state.count - 1;
            for (; i > 0 && match.distance < stored[i - 1].distance; --i) stored[i] = stored[i - 1];
            stored[i] = match;
        } else {
            stored[state.count++] = match;
            if (state.count < stored.size()) return;
            select_nearest(stored, state.count = k_);
        }
        if (state.count == k_) set_radius(query, stored[k_ - 1].distance);
    }

    template <class Query, class Reference>
    void evaluate_candidates(const Matrix<Query>& queries, const Matrix<Reference>& references) {
        const auto pending = std::span(candidates_).first(std::exchange(pending_count_, 0));
        for (size_t i = 0; !references_.is_exact_ && i < pending.size(); ++i) {
            const auto row = references.row(pending[i].index);
            __builtin_prefetch(&row.front());
            __builtin_prefetch(&row[row.size() / 2]);
            __builtin_prefetch(&row.back());
        }
        for (const auto [query, index, partial] : pending) {
            if (partial > states_[query].max_partial) continue;
            insert_match(query,
                         {is_exact(query) ? partial + encoding_info_[query].norm
                                          : compute_squared_distance(queries.row(query_range_.first + query),
                                                                     references.row(index)),
                          index});
        }
    }
    void evaluate_candidates() {
        std::visit([this](const auto& a, const auto& b) { this->evaluate_candidates(a, b); }, queries_,
                   references_.points_);
    }

    const PackedReferences& references_;
    const QuantisationGrid& grid_;
    const Points& queries_;
    RowRange query_range_;
    size_t k_;
    std::vector<EncodingInfo> encoding_info_;
    std::vector<QueryState> states_;
    Matrix<Match> matches_;
    std::vector<int32_t> min_scores_;
    std::vector<int32_t> words_;
    std::array<FilterMatch, candidate_batch_size + group_rows * panel_rows> candidates_;
    size_t pending_count_ = 0;
};

void PackedReferences::search(const Points& queries, RowRange query_range, RowRange reference_range, size_t k,
                              Match* matches) const {
    if (query_range.size() == 0) return;
    Search search(*this, queries, query_range, k);
    search.scan_references(reference_range);
    search.write_matches(matches);
}

}  // namespace nearsim
