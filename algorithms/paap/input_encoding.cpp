#include "nearsim/algorithms/paap/input_encoding.h"

namespace nearsim {

void CrossbarInputEncoding::encode_inputs(std::span<const uint8_t> samples, std::span<uint8_t> inputs) const {
    const int rows = static_cast<int>(rows_per_feature), shift = 8 - static_cast<int>(input_bits);
    if (rows == 1) return to_levels(samples, 1U << input_bits, inputs);
    auto output = inputs.begin();
    for (const int value : samples) {
        for (int row = 0; row < rows; ++row)
            *output++ = static_cast<uint8_t>(std::clamp(value * rows - 256 * row, 0, 255) >> shift);
    }
}

Matrix<uint8_t> CrossbarInputEncoding::encode_inputs(const Matrix<uint8_t>& samples) const {
    Matrix<uint8_t> inputs(samples.rows(), samples.columns * rows_per_feature);
    encode_inputs(samples.values, inputs.values);
    return inputs;
}

void to_levels(std::span<const uint8_t> samples, unsigned level_count, std::span<uint8_t> levels) {
    std::ranges::transform(samples, levels.begin(), [level_count](uint8_t value) {
        return static_cast<uint16_t>(value * level_count) >> 8;
    });
}

Matrix<uint8_t> to_levels(Matrix<uint8_t> samples, unsigned level_count) {
    to_levels(samples.values, level_count, samples.values);
    return samples;
}

}  // namespace nearsim
