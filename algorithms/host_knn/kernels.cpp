#include "nearsim/algorithms/host_knn/kernels.h"

#include <algorithm>
#include <cstring>

#include "nearsim/algorithms/integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/host_knn/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {
namespace {

/// Reference vectors per query group: the maximum for which all accumulators fit in registers.
constexpr size_t stripe_vectors = word_lanes == 16 ? 4 : 2;
constexpr size_t stripe_rows = stripe_vectors * word_lanes;

bool target_has_byte_products() { return HWY_TARGET == HWY_AVX3_DL; }

/// The filter's slow path: appends the lanes with score >= min_score to `out`.
HWY_INLINE FilterMatch* list_candidates(const int32_t* scores, const int32_t* negated_norms,
                                        int32_t min_score, FilterMatch first, FilterMatch* out) {
    const WordTag tag;
    uint64_t passed = 0;
    for (size_t lane = 0; lane < stripe_rows; lane += word_lanes) {
        passed |= get_mask_bits(tag, hn::Gt(hn::Load(tag, scores + lane), hn::Set(tag, min_score - 1)))
                  << lane;
    }
    for_each_bit(passed, [&](unsigned lane) {
        *out++ = {first.query, first.index + lane, -2 * scores[lane] - (negated_norms[lane] & 1)};
    });
    return out;
}

/// score = dot(query, reference) - ceil(reference norm / 2).
template <size_t CodeBytes, size_t Rows>
size_t filter_group(FilterPass& pass, FilterMatch* candidates, size_t count, size_t target_count) {
    const WordTag tag;
    const size_t words = pass.grid.get_word_count();
    const int32_t* const queries = pass.queries + pass.first_query * words;
    const int32_t* const min_scores = pass.min_scores + pass.first_query;
    const size_t end = pass.end_panel * panel_rows;
    size_t index = pass.panel * panel_rows;
    for (; index < end && (count < target_count || index % panel_rows != 0); index += stripe_rows) {
        const int32_t* const stripe = pass.panels + (index - index % panel_rows) * words + index;
        WordVector sums[Rows][stripe_vectors];
        HWY_UNROLL(4) for (size_t v = 0; v < stripe_vectors; ++v) {
            const WordVector start = hn::ShiftRight<1>(hn::Load(tag, stripe + v * word_lanes));
            HWY_UNROLL(6) for (size_t row = 0; row < Rows; ++row) sums[row][v] = start;
        }
        size_t word = 0;
        do {
            WordVector references[stripe_vectors];
            HWY_UNROLL(4)
            for (size_t v = 0; v < stripe_vectors; ++v)
                references[v] = hn::Load(tag, stripe + (word + 1) * panel_rows + v * word_lanes);
            HWY_UNROLL(6) for (size_t row = 0; row < Rows; ++row) {
                const WordVector query = hn::Set(tag, queries[row * words + word]);
                HWY_UNROLL(4)
                for (size_t v = 0; v < stripe_vectors; ++v)
                    sums[row][v] = add_products<CodeBytes>(sums[row][v], references[v], query);
            }
        } while (++word < words);

        unsigned rows_passed = 0;
        HWY_UNROLL(6) for (size_t row = 0; row < Rows; ++row) {
            WordVector max_score = sums[row][0];
            HWY_UNROLL(4)
            for (size_t v = 1; v < stripe_vectors; ++v) max_score = hn::Max(max_score, sums[row][v]);
            rows_passed |= unsigned{!hn::AllTrue(tag, hn::Lt(max_score, hn::Set(tag, min_scores[row])))}
                           << row;
        }
        if (HWY_LIKELY(rows_passed == 0)) continue;

        HWY_ALIGN int32_t scores[Rows][stripe_rows];
        HWY_UNROLL(6) for (size_t row = 0; row < Rows; ++row) {
            HWY_UNROLL(4)
            for (size_t v = 0; v < stripe_vectors; ++v)
                hn::Store(sums[row][v], tag, scores[row] + v * word_lanes);
        }
        for (; rows_passed != 0; rows_passed &= rows_passed - 1) {
            const unsigned row = std::countr_zero(rows_passed);
            const FilterMatch first{pass.first_query + row, static_cast<uint32_t>(index), 0};
            count =
                list_candidates(scores[row], stripe, min_scores[row], first, candidates + count) - candidates;
        }
    }
    pass.panel = index / panel_rows;
    return count;
}

size_t run_filter(FilterPass& pass, FilterMatch* candidates, size_t count, size_t target_count) {
    if (target_has_byte_products() && pass.grid.code_bytes == 1)
        return (pass.is_single_query ? filter_group<1, 1> : filter_group<1, group_rows>)(pass, candidates,
                                                                                         count, target_count);
    return (pass.is_single_query ? filter_group<2, 1> : filter_group<2, group_rows>)(pass, candidates, count,
                                                                                     target_count);
}

/// All three arrays are padded with zeros to whole vectors.
HWY_INLINE EncodingInfo round_to_grid(const QuantisationGrid& grid, std::span<const double> origin,
                                      const double* values, int32_t* codes) {
    const hn::CappedTag<double, 8> tag;
    const hn::Rebind<int32_t, decltype(tag)> code_tag;
    auto squared_error = hn::Zero(tag);
    bool is_exact = grid.is_integer;
    for (size_t d = 0; d < origin.size(); d += hn::Lanes(tag)) {
        const auto value = hn::LoadU(tag, values + d), low = hn::LoadU(tag, origin.data() + d);
        const auto steps = hn::Mul(hn::Sub(value, low), hn::Set(tag, grid.scale));
        const auto clamped = hn::Min(hn::Max(steps, hn::Zero(tag)), hn::Set(tag, grid.max_code));
        const auto code = hn::Round(clamped), residual = hn::Sub(code, clamped);
        squared_error = hn::MulAdd(residual, residual, squared_error);
        is_exact &= hn::AllTrue(tag, hn::Eq(hn::Add(low, code), value));
        hn::StoreU(hn::DemoteTo(code_tag, code), code_tag, codes + d);
    }
    return {0, is_exact, hn::GetLane(hn::SumOfLanes(tag, squared_error))};
}

/// Returns the squared norm. 8-bit query codes are offset by -128 to make them signed; the reference norms
/// compensate for the offset.
template <class Code, class Value>
HWY_INLINE int32_t store_codes(const Value* HWY_RESTRICT codes, size_t count, CodeRole role, int32_t* words) {
    const int32_t shift = sizeof(Code) == 1 ? 128 : 0;
    const int32_t code_offset = role == CodeRole::query ? shift : 0, norm_offset = 2 * (shift - code_offset);
    auto* HWY_RESTRICT bytes = reinterpret_cast<unsigned char*>(words);
    int32_t norm = 0;
    for (size_t d = 0; d < count; ++d) {
        const auto code = static_cast<Code>(codes[d] - code_offset);
        std::memcpy(bytes + d * sizeof code, &code, sizeof code);
        norm += static_cast<int16_t>(codes[d]) * static_cast<int16_t>(codes[d] - norm_offset);
    }
    return norm;
}

template <class Code, class Value>
void encode_as(const QuantisationGrid& grid, const Value* rows, CodeRole role,
               std::span<EncodingInfo> encoding_info, int32_t* words) {
    const size_t dimensions = grid.dimensions, padded = grid.is_identity ? 0 : round_up(dimensions, 8);
    std::vector<double> origin(padded), values(padded * encoding_info.size());
    std::vector<int32_t> codes(values.size());
    std::fill_n(words, encoding_info.size() * grid.get_word_count(), 0);
    if (!grid.is_identity) {
        // Separate passes avoid store-forwarding stalls from loading a vector right after scalar stores.
        std::ranges::copy(grid.origin, origin.begin());
        for (size_t row = 0; row < encoding_info.size(); ++row) {
            for (size_t d = 0; d < dimensions; ++d) values[row * padded + d] = rows[row * dimensions + d];
        }
        for (size_t row = 0; row < encoding_info.size(); ++row)
            encoding_info[row] = round_to_grid(grid, origin, &values[row * padded], &codes[row * padded]);
    }
    for (size_t row = 0; row < encoding_info.size(); ++row, words += grid.get_word_count()) {
        if (!grid.is_identity) {
            encoding_info[row].norm = store_codes<Code>(&codes[row * padded], dimensions, role, words);
        } else if constexpr (sizeof(Value) == 1) {
            encoding_info[row] = {store_codes<Code>(rows + row * dimensions, dimensions, role, words)};
        }
    }
}

void encode_points(const QuantisationGrid& grid, const Points& points, size_t first, CodeRole role,
                   std::span<EncodingInfo> encoding_info, int32_t* words) {
    std::visit(
        [&]<class Value>(const Matrix<Value>& matrix) {
            const auto encode_function =
                grid.code_bytes == 1 ? encode_as<uint8_t, Value> : encode_as<int16_t, Value>;
            encode_function(grid, matrix.row(first).data(), role, encoding_info, words);
        },
        points);
}

}  // namespace
}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(target_has_byte_products);
HWY_EXPORT(run_filter);
HWY_EXPORT(encode_points);

bool has_byte_products() { return HWY_DYNAMIC_DISPATCH(target_has_byte_products)(); }

void encode_rows(const QuantisationGrid& grid, const Points& points, size_t first, CodeRole role,
                 std::span<EncodingInfo> encoding_info, int32_t* words) {
    HWY_DYNAMIC_DISPATCH(encode_points)(grid, points, first, role, encoding_info, words);
}

size_t filter_panels(FilterPass& pass, FilterMatch* candidates, size_t count, size_t target_count) {
    return HWY_DYNAMIC_DISPATCH(run_filter)(pass, candidates, count, target_count);
}

}  // namespace nearsim
#endif
