#include "nearsim/algorithms/crossbar/images.h"

namespace nearsim {

MemoryImage make_empty_weight_image(const CrossbarDesign& design) {
    return {design.rows * design.columns, design.weight_bits + 1};
}

MemoryImage make_weight_image(const CrossbarDesign& design, const Matrix<int16_t>& weights) {
    MemoryImage image = make_empty_weight_image(design);
    for (size_t word = 0; word < image.words; ++word) {
        const int weight = weights.values[word];
        image.set_bits(word, 0, image.width, weight < 0 ? -weight | 1 << design.weight_bits : weight);
    }
    return image;
}

Matrix<int16_t> unpack_weights(const CrossbarDesign& design, const MemoryImage& image) {
    Matrix<int16_t> weights(design.rows, design.columns);
    for (size_t word = 0; word < image.words; ++word) {
        const int stored = static_cast<int>(image.get_bits(word)),
                  magnitude = stored & design.get_max_weight();
        weights.values[word] = static_cast<int16_t>(stored == magnitude ? magnitude : -magnitude);
    }
    return weights;
}

MemoryImage make_readout_image(const CrossbarReadout& readout) {
    std::vector<uint32_t> words = readout.steps;
    words.insert(words.end(), readout.bias.begin(), readout.bias.end());
    return MemoryImage::from_values(words, 32);
}

CrossbarReadout unpack_readout(const CrossbarDesign& design, const MemoryImage& image) {
    CrossbarReadout readout = CrossbarReadout::make_unit_step(design);
    size_t word = 0;
    for (uint32_t& step : readout.steps) step = image.get_bits(word++);
    for (int32_t& bias : readout.bias) bias = static_cast<int32_t>(image.get_bits(word++));
    return readout;
}

}  // namespace nearsim
