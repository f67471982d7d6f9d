#include "support/bit_accurate_knn.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace nearsim::test {
namespace {

using Signed = __int128_t;
using Value = __uint128_t;
using Point = std::span<const uint32_t>;
constexpr Value infinite_value = ~Value{0};

struct LaneResult {
    Value value;
    unsigned levels;
};

LaneResult run_lane(const KnnCase& test, Point query, Point reference, Value threshold) {
    std::vector<Signed> prefix_difference(query.size());
    std::vector<Signed> known_prefix(query.size());
    Signed prefix_distance = 0;
    for (unsigned level = 1;; ++level) {
        const unsigned unknown_bits = test.bits - level;
        Signed corrections = 0;
        Signed gaps = 0;
        prefix_distance *= 4;
        for (size_t d = 0; d < query.size(); ++d) {
            const Signed bit = reference[d] >> unknown_bits & 1;
            const Signed bit_difference = static_cast<Signed>(query[d] >> unknown_bits & 1) - bit;
            prefix_distance += bit_difference * bit_difference + 4 * bit_difference * prefix_difference[d];
            prefix_difference[d] = 2 * prefix_difference[d] + bit_difference;
            if (prefix_difference[d] != 0)
                corrections +=
                    2 * (prefix_difference[d] < 0 ? -prefix_difference[d] : prefix_difference[d]) - 1;
            known_prefix[d] += bit << unknown_bits;
            const Signed gap =
                std::max({known_prefix[d] - query[d],
                          query[d] - (known_prefix[d] + (Signed{1} << unknown_bits) - 1), Signed{0}});
            gaps += gap * gap;
        }
        if (unknown_bits == 0) return {static_cast<Value>(prefix_distance), level};
        const auto value =
            static_cast<Value>(test.interval ? gaps : (prefix_distance - corrections) << 2 * unknown_bits);
        if (value > threshold) return {value, level};
    }
}

struct BitAccurateColumn {
    void insert_candidate(const BitAccurateEntry& entry, size_t k) {
        if (std::ranges::any_of(topk, [&](const auto& stored) { return stored.index == entry.index; }))
            return;
        topk.push_back(entry);
        std::sort(topk.begin(), topk.end(), [](const auto& a, const auto& b) {
            return a.distance != b.distance ? a.distance < b.distance : a.index < b.index;
        });
        if (topk.size() > k) topk.pop_back();
    }
    Value get_kth_distance(size_t k) const {
        return topk.size() == k ? topk.back().distance : infinite_value;
    }

    std::vector<BitAccurateEntry> topk, pending;
    std::vector<Value> kth_distances;
    Value cap = infinite_value;
    Point query;
};

class BitAccurateReference {
public:
    explicit BitAccurateReference(const KnnCase& test) : test_(test), all_columns_(test.columns) {
        for (unsigned level = 1; level <= test.bits; ++level) {
            const auto has_plane = [&](uint8_t width) { return width + level > test.bits; };
            cycles_.push_back(cycles_.back() + std::ranges::count_if(test.compute_widths(), has_plane));
        }
    }

    BitAccurateResult run() {
        for (size_t first = 0; first < test_.queries.rows(); first += test_.columns) {
            columns_ =
                std::span(all_columns_).first(std::min<size_t>(test_.columns, test_.queries.rows() - first));
            for (size_t c = 0; c < columns_.size(); ++c)
                start_query(columns_[c], test_.queries.row(first + c));
            if (test_.previous_knn && first > 0) {
                result_.cache_cycles += test_.k;
                result_.stall_cycles += test_.insert_latency;
            }
            for (size_t batch = 0; batch < test_.references.rows(); batch += test_.lanes) run_batch(batch);
            finish_drain(0);
            for (BitAccurateColumn& column : columns_) {
                result_.results.insert(result_.results.end(), column.topk.begin(), column.topk.end());
                column.kth_distances.push_back(column.get_kth_distance(test_.k));
            }
        }
        return result_;
    }

private:
    void start_query(BitAccurateColumn& column, Point query) const {
        column.query = query;
        if (test_.window > 0 && column.kth_distances.size() >= test_.window) {
            Value sum = 0;
            for (const Value kth_distance : std::span(column.kth_distances).last(test_.window))
                sum += kth_distance;
            column.cap = sum * test_.multiplier_sixteenths / (Value{16} * test_.window);
        }
        const std::vector<BitAccurateEntry> previous = column.topk;
        column.topk.clear();
        for (const BitAccurateEntry& entry :
             test_.previous_knn ? previous : std::vector<BitAccurateEntry>{}) {
            const Value distance =
                run_lane(test_, query, test_.references.row(entry.index), infinite_value).value;
            column.insert_candidate({distance, entry.index, distance <= column.cap}, test_.k);
        }
    }

    void run_batch(size_t first) {
        const size_t occupied = std::min<size_t>(test_.lanes, test_.references.rows() - first);
        std::vector<std::vector<BitAccurateEntry>> candidates(columns_.size());
        uint64_t compute_cycles = 0;
        uint64_t last_candidate_cycle = 0;
        for (size_t c = 0; c < columns_.size(); ++c) {
            const Value kth_distance = columns_[c].get_kth_distance(test_.k);
            const Value threshold = std::min(columns_[c].cap, kth_distance);
            for (uint32_t lane = 0; lane < occupied; ++lane) {
                const LaneResult lane_result =
                    run_lane(test_, columns_[c].query, test_.references.row(first + lane), threshold);
                compute_cycles = std::max(compute_cycles, cycles_[lane_result.levels]);
                result_.lane_bit_cycles += cycles_[lane_result.levels];
                if (lane_result.value > kth_distance) continue;
                candidates[c].push_back(
                    {lane_result.value, static_cast<uint32_t>(first + lane), lane_result.value <= threshold});
                last_candidate_cycle = std::max<uint64_t>(last_candidate_cycle,
                                                          test_.drain_all ? lane + 1 : candidates[c].size());
            }
        }
        result_.compute_cycles += compute_cycles;
        result_.stall_cycles += test_.stop_latency;
        finish_drain(compute_cycles + test_.stop_latency);
        for (size_t c = 0; c < columns_.size(); ++c) columns_[c].pending = candidates[c];
        remaining_drain_cycles_ = test_.drain_all ? occupied : last_candidate_cycle;
        remaining_sort_cycles_ = last_candidate_cycle > 0 ? last_candidate_cycle + test_.insert_latency : 0;
        if (!test_.overlap_drain) finish_drain(0);
    }

    /// `overlapped_cycles` cycles of the drain ran in parallel with other work.
    void finish_drain(uint64_t overlapped_cycles) {
        result_.drain_cycles +=
            remaining_drain_cycles_ - std::min(remaining_drain_cycles_, overlapped_cycles);
        result_.stall_cycles +=
            remaining_sort_cycles_ -
            std::min(remaining_sort_cycles_, std::max(remaining_drain_cycles_, overlapped_cycles));
        remaining_drain_cycles_ = remaining_sort_cycles_ = 0;
        for (BitAccurateColumn& column : columns_) {
            for (const BitAccurateEntry& entry : column.pending) column.insert_candidate(entry, test_.k);
            column.pending.clear();
        }
    }

    const KnnCase& test_;
    std::vector<BitAccurateColumn> all_columns_;
    std::span<BitAccurateColumn> columns_;
    std::vector<uint64_t> cycles_{0};
    uint64_t remaining_drain_cycles_ = 0, remaining_sort_cycles_ = 0;
    BitAccurateResult result_;
};

/// A random walk gives batches small bounding boxes. It occasionally jumps to a random point or to a corner.
Matrix<uint32_t> generate_random_walk(Random& random, size_t count, const std::vector<uint64_t>& max_values,
                                      uint64_t step) {
    Matrix<uint32_t> points(count, max_values.size());
    for (size_t row = 0; row < count; ++row) {
        const uint64_t kind = row == 0 ? 0 : random.next_below(60);
        for (size_t d = 0; d < max_values.size(); ++d) {
            uint64_t value =
                kind == 1 ? random.next_below(2) * max_values[d] : random.next_below(max_values[d] + 1);
            if (kind > 1) {
                const uint64_t shifted = points.row(row - 1)[d] + random.next_below(2 * step + 1);
                value = std::min(shifted - std::min(shifted, step), max_values[d]);
            }
            points.row(row)[d] = value;
        }
    }
    return points;
}

}  // namespace

KnnCase KnnCase::make_random(uint64_t seed) {
    Random random(seed);
    const auto choose = [&](std::initializer_list<unsigned> values) {
        return values.begin()[random.next_below(values.size())];
    };
    const auto next_bool = [&] { return random.next_below(2) == 1; };
    KnnCase test;
    test.bits = choose({1, 2, 5, 8, 12, 16, 16, 16, 17, 24, 32});
    test.lanes = choose({1, 2, 3, 7, 16, 24, 33, 64, 100});
    test.columns = choose({1, 1, 2, 5});
    std::vector<uint64_t> max_values(choose({1, 2, 3, 3, 3, 3, 4, 7, 16, 70}));
    for (uint64_t& max_value : max_values)
        max_value = ((uint64_t{1} << test.bits) - 1) >> (next_bool() ? 0 : random.next_below(test.bits + 1));
    const uint64_t step = (uint64_t{1} << random.next_below(test.bits)) - random.next_below(2);
    test.references =
        generate_random_walk(random, 1 + random.next_below(100 + 1500 / max_values.size()), max_values, step);
    test.queries = generate_random_walk(random, 1 + random.next_below(12), max_values, step);
    if (next_bool()) {
        const size_t shared = std::min(test.queries.values.size(), test.references.values.size());
        std::ranges::copy(std::span(test.references.values).last(shared), test.queries.values.begin());
    }
    test.k = 1 + random.next_below(std::min<uint64_t>(test.references.rows(), choose({1, 8, 40})));
    for (bool* option : {&test.interval, &test.dimension_wise, &test.drain_all, &test.previous_knn})
        *option = next_bool();
    test.overlap_drain = random.next_below(4) == 0;
    test.window = choose({0, 0, 1, 3});
    test.multiplier_sixteenths = choose({1, 8, 17, 32});
    test.stop_latency = choose({0, 0, 2});
    test.insert_latency = choose({0, 0, 1, 30});
    return test;
}

std::vector<uint8_t> KnnCase::compute_widths() const {
    std::vector<uint8_t> widths(references.columns, dimension_wise ? 0 : bits);
    for (const auto* points : {&references, &queries}) {
        for (size_t i = 0; i < points->values.size(); ++i) {
            uint8_t& width = widths[i % widths.size()];
            width = std::max<uint8_t>(width, std::bit_width(points->values[i]));
        }
    }
    return widths;
}

BitAccurateResult run_bit_accurate_reference(const KnnCase& test) { return BitAccurateReference(test).run(); }

}  // namespace nearsim::test
