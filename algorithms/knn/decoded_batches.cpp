#include "nearsim/algorithms/knn/decoded_batches.h"

#include <algorithm>

namespace nearsim {

DecodedBatches::DecodedBatches(const PlaneLayout& layout, std::span<const std::byte> planes,
                               size_t point_count)
    : total_points(point_count),
      batch_count(layout.count_batches(point_count)),
      lanes(layout.get_lane_count()),
      dimensions(layout.get_dimension_count()),
      bits(layout.get_bits()),
      min_corner(dimensions, UINT32_MAX),
      max_corner(dimensions, 0) {
    const auto decode_into = [&](auto& coordinates) {
        std::vector<uint32_t> decoded(dimensions * lanes);
        coordinates.resize(batch_count * decoded.size());
        for (size_t batch = 0; batch < batch_count; ++batch) {
            layout.decode(planes.data() + batch * layout.get_batch_bytes(), decoded);
            for (size_t d = 0; d < dimensions; ++d) {
                auto* destination = &coordinates[batch * decoded.size() + d];
                uint32_t min_value = min_corner[d], max_value = max_corner[d];
                for (size_t index = 0;
                     const uint32_t value : std::span(&decoded[d * lanes], count_occupied_lanes(batch))) {
                    destination[index++ * dimensions] = value;
                    min_value = std::min(min_value, value);
                    max_value = std::max(max_value, value);
                }
                min_corner[d] = min_value;
                max_corner[d] = max_value;
            }
        }
    };
    is_16_bit() ? decode_into(coordinates16) : decode_into(coordinates32);
}

}  // namespace nearsim
