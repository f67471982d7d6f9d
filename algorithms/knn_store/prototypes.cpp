#include "nearsim/algorithms/knn_store/prototypes.h"

#include <algorithm>

#include "nearsim/algorithms/host_knn/brute_force.h"
#include "nearsim/algorithms/rows.h"

namespace nearsim {
namespace {

uint8_t compute_rounded_mean(double sum, uint64_t count) {
    return static_cast<uint8_t>(std::lround(sum / count));
}

struct MergeCandidate {
    double added_error;
    uint32_t kept, dropped;

    auto operator<=>(const MergeCandidate&) const = default;
};

/// Pairs each of `active_rows` with its nearest neighbours, and sorts the pairs by added error.
std::vector<MergeCandidate> list_merge_candidates(const Prototypes& prototypes,
                                                  std::span<const uint32_t> active_rows) {
    const Points points = gather_rows(prototypes.points, active_rows);
    const Matrix<Match> nearest =
        find_nearest_matches(points, points, std::min<size_t>(active_rows.size(), 16));
    std::vector<MergeCandidate> merges;
    for (size_t row = 0; row < active_rows.size(); ++row) {
        for (const Match& match : nearest.row(row)) {
            const auto [kept, dropped] = std::minmax(active_rows[row], active_rows[match.index]);
            const double a = prototypes.weights[kept], b = prototypes.weights[dropped];
            if (kept != dropped) merges.push_back({match.distance * a * b / (a + b), kept, dropped});
        }
    }
    std::ranges::sort(merges);
    return merges;
}

}  // namespace

std::vector<uint32_t> choose_random_rows(size_t total, size_t count, Random& random) {
    std::vector<uint32_t> rows = make_indices(total);
    count = std::min(count, total);
    for (size_t i = 0; i < count; ++i) std::swap(rows[i], rows[i + random.next_below(total - i)]);
    rows.resize(count);
    std::ranges::sort(rows);
    return rows;
}

Prototypes run_k_means(const Points& samples, size_t count, unsigned iterations, Random& random,
                       uint64_t& macs) {
    const auto& sample_matrix = std::get<Matrix<uint8_t>>(samples);
    Prototypes centres{gather_rows(sample_matrix, choose_random_rows(sample_matrix.rows(), count, random)),
                       {}};
    centres.weights.assign(centres.points.rows(), 1);
    for (unsigned iteration = 0; iteration < iterations && count < sample_matrix.rows(); ++iteration) {
        const Matrix<Match> nearest = find_nearest_matches(centres.points, samples, 1);
        Matrix<uint32_t> sums(count, sample_matrix.columns);
        std::vector<uint64_t> member_counts(count);
        for (size_t row = 0; row < sample_matrix.rows(); ++row) {
            const size_t centre = nearest.values[row].index;
            // More members would overflow the 32-bit sums, and barely change the mean.
            if (member_counts[centre] == UINT32_MAX / 255) continue;
            ++member_counts[centre];
            std::ranges::transform(sums.row(centre), sample_matrix.row(row), sums.row(centre).begin(),
                                   std::plus());
        }
        for (size_t centre = 0; centre < count; ++centre) {
            if (member_counts[centre] == 0) continue;
            centres.weights[centre] = member_counts[centre];
            std::ranges::transform(sums.row(centre), centres.points.row(centre).begin(), [&](uint32_t sum) {
                return compute_rounded_mean(sum, member_counts[centre]);
            });
        }
        macs += sample_matrix.values.size() * (count + 1) + sums.values.size();
    }
    return centres;
}

void merge_prototypes(Prototypes& prototypes, size_t count, uint64_t& macs) {
    std::vector<uint64_t>& weights = prototypes.weights;
    std::vector<uint32_t> active_rows = make_indices(weights.size());
    while (active_rows.size() > count) {
        // Merges of disjoint prototype pairs share one neighbour search.
        size_t remaining_merges = std::min(active_rows.size() - count, active_rows.size() / 8 + 1);
        macs += (active_rows.size() * active_rows.size() + 2 * remaining_merges) * prototypes.points.columns;
        std::vector<bool> is_merged(weights.size());
        for (const MergeCandidate& merge : list_merge_candidates(prototypes, active_rows)) {
            if (remaining_merges == 0 || is_merged[merge.kept] || is_merged[merge.dropped]) continue;
            is_merged[merge.kept] = is_merged[merge.dropped] = true;
            const uint64_t a = weights[merge.kept], b = std::exchange(weights[merge.dropped], 0);
            const auto kept = prototypes.points.row(merge.kept);
            std::ranges::transform(
                kept, prototypes.points.row(merge.dropped), kept.begin(),
                [&](uint8_t x, uint8_t y) { return compute_rounded_mean(a * x + b * y, a + b); });
            weights[merge.kept] = a + b;
            --remaining_merges;
        }
        std::erase_if(active_rows, [&](uint32_t row) { return weights[row] == 0; });
    }
}

}  // namespace nearsim
