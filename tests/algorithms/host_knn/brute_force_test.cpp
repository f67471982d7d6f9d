#include "nearsim/algorithms/host_knn/brute_force.h"

#include <functional>
#include <utility>

#include "nearsim/algorithms/knn/vote.h"
#include "nearsim/algorithms/random.h"
#include "support/simd_targets.h"

namespace nearsim {
namespace {

using ValueGenerator = std::function<double(Random&)>;

template <class T>
Matrix<T> generate_points(size_t rows, size_t dimensions, const ValueGenerator& generate, Random& random) {
    Matrix<T> points(rows, dimensions);
    for (T& value : points.values) value = static_cast<T>(generate(random));
    return points;
}

template <class Reference, class Query>
std::vector<Match> find_expected_matches(const Matrix<Reference>& references, const Matrix<Query>& queries,
                                         size_t k) {
    const size_t dimensions = queries.columns;
    std::vector<Match> nearest;
    for (size_t query = 0; query < queries.rows(); ++query) {
        std::vector<std::pair<double, size_t>> distances;
        const Query* const point = queries.row(query).data();
        for (const Reference* reference = references.values.data(); distances.size() < references.rows();) {
            double sum = 0;
            for (size_t d = 0; d < dimensions; ++d, ++reference)
                sum += (static_cast<double>(point[d]) - *reference) *
                       (static_cast<double>(point[d]) - *reference);
            distances.emplace_back(sum, distances.size());
        }
        std::partial_sort(distances.begin(), distances.begin() + static_cast<ptrdiff_t>(k), distances.end());
        for (size_t rank = 0; rank < k; ++rank)
            nearest.push_back({distances[rank].first, distances[rank].second});
    }
    return nearest;
}

template <class Reference, class Query = Reference>
void expect_exact(const ValueGenerator& generate, const ValueGenerator& generate_query = {}) {
    struct Size {
        size_t references, queries, dimensions, k;
    };
    Random random(7);
    for (const Size size :
         {Size{1, 1, 1, 1}, {65, 7, 2, 65}, {1500, 13, 3, 5}, {1500, 1, 16, 60}, {300, 8, 131, 1}}) {
        const auto references =
            generate_points<Reference>(size.references, size.dimensions, generate, random);
        const auto queries = generate_points<Query>(size.queries, size.dimensions,
                                                    generate_query ? generate_query : generate, random);
        const std::vector<Match> expected = find_expected_matches(references, queries, size.k);
        test::for_each_simd_target([&] {
            EXPECT_TRUE(find_nearest_matches(references, queries, size.k).values == expected)
                << size.dimensions << " dimensions";
        });
    }
}

double generate_real(Random& random) { return random.next_uniform(-1, 1); }
double generate_byte(Random& random) { return static_cast<double>(random.next_below(256)); }

TEST(HostSearch, MatchesLinearScanForEachElementType) {
    expect_exact<double>(generate_real);
    expect_exact<float>(generate_real);
    expect_exact<uint8_t>(generate_byte);
    expect_exact<uint8_t, double>(generate_byte,
                                  [](Random& random) { return random.next_uniform(-20, 300); });
    expect_exact<float, uint8_t>(generate_byte);
    expect_exact<double>([](Random& random) { return std::floor(random.next_uniform(-400, 400)); });
}

TEST(HostSearch, OrdersTiesByIndex) {
    expect_exact<uint8_t>([](Random& random) { return random.next_below(2) * 255.0; });
    expect_exact<double>([](Random& random) { return random.next_below(3) * 0.1; });
    expect_exact<double>([](Random& /*random*/) { return 0.3; });
}

TEST(HostSearch, IsExactWithPoorlyFittedGrid) {
    expect_exact<double>([](Random& random) { return 1e9 + random.next_uniform(); });
    expect_exact<double>(
        [](Random& random) { return 1e4 * random.next_below(2) + 1e-3 * random.next_uniform(); });
    expect_exact<double>(
        [](Random& random) { return random.next_below(900) == 0 ? 1e12 : random.next_normal(); });
    expect_exact<double>(
        [](Random& random) { return random.next_below(2000) == 0 ? 300.5 : generate_byte(random); });
    expect_exact<double>([](Random& random) { return std::exp(8 * random.next_normal()); });
    expect_exact<double>(generate_real, [](Random& random) { return 50 + random.next_uniform(); });
    for (const double magnitude : {1e-162, 1e-310, 1e150, 1e308})
        expect_exact<double>([magnitude](Random& random) { return magnitude * generate_real(random); });
}

TEST(HostSearch, MaxCodeDistanceDoesNotOverflow) {
    Matrix<uint8_t> references(3, 16384), queries(2, 16384);
    std::ranges::fill(references.row(1), 255);
    std::ranges::fill(queries.row(1), 255);
    test::for_each_simd_target([&] {
        EXPECT_TRUE(find_nearest_matches(references, queries, 3).values ==
                    find_expected_matches(references, queries, 3));
    });
}

TEST(HostSearch, SchedulesAgreeAcrossTilesChunksAndSlices) {
    Random random(3);
    const Points references = generate_points<float>(70'000, 16, generate_real, random);
    const Points queries = generate_points<float>(530, 16, generate_real, random);
    const PackedReferences packed(references, queries, 2);
    for (const RowRange query_range : {RowRange{0, 530}, {525, 530}}) {
        const Matrix<Match> sequential = find_nearest_matches(packed, queries, query_range, 9);
        for (const auto kind : {Schedule::Kind::loops, Schedule::Kind::tasks})
            EXPECT_TRUE(find_nearest_matches(packed, queries, query_range, 9, {kind, 3}) == sequential);
        Matrix<float> last_query(1, 16);
        std::ranges::copy(std::get<Matrix<float>>(queries).row(529), last_query.values.begin());
        EXPECT_TRUE(
            std::ranges::equal(sequential.row(query_range.size() - 1),
                               find_expected_matches(std::get<Matrix<float>>(references), last_query, 9)));
    }
}

double predict_from_votes(KnnTask task, VoteWeights weights, std::vector<NeighborVote> votes) {
    return compute_prediction(task, weights, votes);
}

TEST(Vote, AppliesWeightsAndTieBreaking) {
    using enum KnnTask;
    using enum VoteWeights;
    EXPECT_EQ(predict_from_votes(classify, uniform, {{7, 1}, {2, 4}, {7, 9}, {2, 9}, {1, 9}}), 2);
    // Weights are 1 / distance, so 3 * 1/2 > 1. With 1 / distance^2, 3 * 1/4 < 1 and class 0 would be chosen.
    EXPECT_EQ(predict_from_votes(classify, inverse_distance, {{0, 1}, {5, 4}, {5, 4}, {5, 4}}), 5);
    EXPECT_EQ(predict_from_votes(classify, inverse_distance, {{3, 0}, {1, 1e-9}, {1, 1e-9}}), 3);
    EXPECT_EQ(predict_from_votes(regress, uniform, {{1, 0}, {2, 5}, {6, 7}}), 3);
    EXPECT_EQ(predict_from_votes(regress, inverse_distance, {{3, 1}, {6, 4}}), 4);
    EXPECT_EQ(predict_from_votes(regress, inverse_distance, {{1, 0}, {2, 0}, {100, 1}}), 1.5);
}

}  // namespace
}  // namespace nearsim
