#include "nearsim/algorithms/knn/sliced_lanes.h"

#include <algorithm>

namespace nearsim {

SlicedLanes::SlicedLanes(const DecodedBatches& references)
    : plane_words(references.get_lane_word_count() * batches_per_word) {
    const size_t words = ceil_div(references.batch_count, batches_per_word);
    const unsigned bits = references.bits;
    planes.resize(words * bits * low_dimension_count * plane_words);
    occupied.resize(words * plane_words);
    const size_t dimensions = references.dimensions;
    LaneWord transposed;
    const auto fill_layout = [&]<class T>(Coordinates<T>& coordinates, const std::vector<T>& rows) {
        coordinates.lanes.resize(references.batch_count * low_dimension_count * references.lanes + 64);
        coordinates.boxes.resize(words * low_dimension_count * 2 * batches_per_word);
        for (size_t batch = 0; batch < references.batch_count; ++batch) {
            const size_t word = batch / batches_per_word;
            const size_t batch_in_word = batch % batches_per_word;
            for (size_t w = 0; w < references.get_lane_word_count(); ++w)
                occupied[word * plane_words + w * batches_per_word + batch_in_word] =
                    references.get_occupied_mask(batch, w);
            for (size_t d = 0; d < dimensions; ++d) {
                const std::span values(
                    &coordinates.lanes[(batch * low_dimension_count + d) * references.lanes],
                    references.count_occupied_lanes(batch));
                const T* const source = &rows[batch * references.lanes * dimensions + d];
                T min_value = *source, max_value = *source;
                for (size_t lane = 0; lane < values.size(); ++lane) {
                    values[lane] = source[lane * dimensions];
                    min_value = std::min(min_value, values[lane]);
                    max_value = std::max(max_value, values[lane]);
                }
                coordinates.boxes[(word * low_dimension_count + d) * 2 * batches_per_word + batch_in_word] =
                    min_value;
                coordinates
                    .boxes[((word * low_dimension_count + d) * 2 + 1) * batches_per_word + batch_in_word] =
                    max_value;
                for (size_t w = 0; 64 * w < values.size(); ++w) {
                    const auto word_values =
                        values.subspan(64 * w, std::min<size_t>(64, values.size() - 64 * w));
                    std::fill(std::ranges::copy(word_values, transposed.values.begin()).out,
                              transposed.values.end(), 0);
                    transposed.make_planes(bits);
                    for (unsigned level_index = 0; level_index < bits; ++level_index) {
                        const size_t plane = (word * bits + level_index) * low_dimension_count + d;
                        planes[plane * plane_words + w * batches_per_word + batch_in_word] =
                            transposed.planes[bits - 1 - level_index];
                    }
                }
            }
        }
    };
    references.is_16_bit() ? fill_layout(coordinates16, references.coordinates16)
                           : fill_layout(coordinates32, references.coordinates32);
}

}  // namespace nearsim
