#pragma once

#include "nearsim/algorithms/distrihd/shape.h"
#include "nearsim/algorithms/hdc/bit_matrix.h"

namespace nearsim {

class MaxPool {
public:
    MaxPool(const ImageShape& shape, size_t window);

    /// The result is valid until the next call. For a window of 1 it aliases `image`.
    std::span<const uint8_t> pool_image(std::span<const uint8_t> image);

private:
    ImageShape shape_;
    size_t window_;
    std::vector<uint32_t> window_offsets_;
    std::vector<uint8_t> maxima_, pooled_;
};

/// Writes the bit planes in the layout of PatternShape. A bit is 1 where value >= threshold.
void encode_thermometer(std::span<const uint8_t> values, std::span<const uint8_t> thresholds,
                        std::span<uint64_t> code);

}  // namespace nearsim
