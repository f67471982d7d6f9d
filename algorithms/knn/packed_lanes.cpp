#include "nearsim/algorithms/knn/packed_lanes.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace nearsim {

PackedLanes::PackedLanes(const DecodedBatches& references, Bound bound)
    : code_bytes(bound == Bound::truncated ? 1 : 2),
      // Products are signed, and their sum must fit 31 bits.
      code_bits(std::min(8 * code_bytes - 1, (31 - ceil_log2(references.dimensions)) / 2)),
      words_per_point(ceil_div(references.dimensions, get_codes_per_word())),
      lane_words(references.get_lane_word_count()),
      stripe_lanes(std::min<size_t>(64, round_up(references.lanes, 16))),
      codes(references.batch_count * lane_words * words_per_point * stripe_lanes) {
    const unsigned used_bits = std::bit_width(std::ranges::max(references.max_corner));
    dropped_bits = used_bits - std::min(used_bits, code_bits);
    const auto pack_codes = [&]<class Code>(Code /*type*/, const auto& coordinates) {
        std::vector<Code> point(words_per_point * get_codes_per_word());
        const unsigned dropped = dropped_bits;
        const size_t dimensions = references.dimensions;
        for (size_t row = 0; row < references.total_points; ++row) {
            std::transform(&coordinates[row * dimensions], &coordinates[row * dimensions] + dimensions,
                           point.begin(), [dropped](uint32_t value) { return value >> dropped; });
            const size_t lane = row % references.lanes;
            int32_t* destination =
                &codes[get_stripe(row / references.lanes, lane / 64) - codes.data()] + lane % 64;
            for (size_t word = 0; word < words_per_point; ++word)
                std::memcpy(destination + word * stripe_lanes, &point[word * (4 / sizeof(Code))], 4);
        }
    };
    references.visit_coordinates([&](const auto& coordinates) {
        code_bytes == 1 ? pack_codes(uint8_t{}, coordinates) : pack_codes(uint16_t{}, coordinates);
    });
}

void PackedQuery::set_query(const ScanLevels& levels, const PackedLanes& packed) {
    const size_t dimensions = levels.get_references().dimensions;
    const ScanLevels::Level& final_level = levels[levels.size() - 1];
    const uint64_t max_coordinate = *std::max_element(final_level.low, final_level.low + dimensions);
    const bool fits = max_coordinate >> packed.dropped_bits >> packed.code_bits == 0;
    known_levels = fits ? levels.size() - packed.dropped_bits : 0;
    windows.assign(known_levels * packed.words_per_point * 2, 0);
    known_bits_masks.assign(known_levels, 0);
    const uint64_t max_code = make_low_mask(packed.code_bits);
    for (unsigned level_index = 0; level_index < known_levels; ++level_index) {
        const ScanLevels::Level& level = levels[level_index];
        const uint64_t known_bits =
            max_code & ~make_low_mask(levels.size() - 1 - level_index - packed.dropped_bits);
        for (size_t d = 0; d < dimensions; ++d) {
            const size_t bit_offset = size_t{8} * packed.code_bytes * (d % packed.get_codes_per_word());
            int32_t* window =
                &windows[(level_index * packed.words_per_point + d / packed.get_codes_per_word()) * 2];
            const uint64_t low = uint64_t{level.low[d]} << level.shift >> packed.dropped_bits;
            const uint64_t high =
                ((uint64_t{level.high[d]} << level.shift) + make_low_mask(packed.dropped_bits)) >>
                packed.dropped_bits;
            window[0] |= static_cast<int32_t>(low << bit_offset);
            window[1] |= static_cast<int32_t>(std::min(high, max_code) << bit_offset);
            known_bits_masks[level_index] |= static_cast<int32_t>(known_bits << bit_offset);
        }
    }
}

void PackedQuery::set_limits(const ScanLevels& levels, const PackedLanes& packed) {
    const auto to_code_units = [&](uint128 value) {
        return static_cast<int32_t>(std::min<uint128>(value >> 2 * packed.dropped_bits, INT32_MAX));
    };
    candidate_limit = to_code_units(levels.get_kth_distance());
    active_limit = to_code_units(levels.get_threshold());
    if (levels.get_bound() == Bound::truncated || packed.dropped_bits == 0) return;
    // Each gap was rounded down by less than 1, so the distance is underestimated by less than
    // sqrt(dimensions).
    const double radius = std::sqrt(active_limit) - std::sqrt(levels.get_references().dimensions);
    active_limit = radius < 0 ? -1 : static_cast<int32_t>(radius * radius) - 1;
}

}  // namespace nearsim
