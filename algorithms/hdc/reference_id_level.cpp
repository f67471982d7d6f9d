#include "nearsim/algorithms/hdc/reference_id_level.h"

#include <algorithm>

namespace nearsim::reference {
namespace {

std::vector<int32_t> compute_distances(const Matrix<uint8_t>& classes, const Bits& query) {
    std::vector<int32_t> distances(classes.rows());
    for (size_t label = 0; label < classes.rows(); ++label) {
        const auto bits = classes.row(label);
        int32_t distance = 0;
        for (size_t d = 0; d < query.size(); ++d) distance += bits[d] ^ query[d];
        distances[label] = distance;
    }
    return distances;
}

}  // namespace

Matrix<uint8_t> unpack_bits(const MemoryImage& memory) {
    Matrix<uint8_t> bits(memory.words, memory.width);
    for (size_t bit = 0; bit < bits.values.size(); ++bit)
        bits.values[bit] = memory.bytes[bit / 8] >> bit % 8 & 1;
    return bits;
}

IdLevelModel::IdLevelModel(const MemoryImage& ids, const MemoryImage& levels, size_t feature_count)
    : ids_(unpack_bits(ids)), levels_(unpack_bits(levels)) {
    const size_t width = ids.width;
    ids_.values.resize(feature_count * width);
    for (size_t feature = ids.words; feature < feature_count; ++feature) {
        for (size_t d = 0; d < width; ++d) ids_.row(feature)[(d + feature) % width] = ids_.row(0)[d];
    }
}

std::vector<int32_t> IdLevelModel::compute_sums(std::span<const uint8_t> sample) const {
    std::vector<int32_t> result(ids_.columns, -static_cast<int32_t>(sample.size()));
    for (size_t feature = 0; feature < sample.size(); ++feature) {
        const auto id = ids_.row(feature), level = levels_.row(sample[feature]);
        for (size_t d = 0; d < id.size(); ++d) result[d] += 2 * (id[d] ^ level[d]);
    }
    return result;
}

Bits IdLevelModel::encode(std::span<const uint8_t> sample) const {
    Bits bits;
    for (const int32_t sum : compute_sums(sample)) bits.push_back(sum > 0 ? 1 : 0);
    return bits;
}

uint32_t find_nearest_class(const Matrix<uint8_t>& classes, const Bits& query) {
    const auto distances = compute_distances(classes, query);
    return std::ranges::min_element(distances) - distances.begin();
}

Matrix<uint8_t> train_classes(const std::vector<Bits>& samples, std::span<const uint32_t> labels,
                              size_t class_count, size_t epochs, const Retraining& rule) {
    const size_t width = samples.front().size();
    Matrix<int32_t> counters(class_count, width);
    Matrix<uint8_t> vectors(class_count, width);
    const auto update_class = [&](size_t label, const Bits& sample, int32_t step) {
        const auto counter = counters.row(label);
        const auto bits = vectors.row(label);
        for (size_t d = 0; d < counter.size(); ++d) {
            counter[d] = std::clamp(counter[d] + (2 * sample[d] - 1) * step, -32768, 32767);
            bits[d] = counter[d] > 0 ? 1 : 0;
        }
    };
    for (size_t i = 0; i < samples.size(); ++i) update_class(labels[i], samples[i], 1);
    for (size_t epoch = 0; epoch < epochs && class_count > 1; ++epoch) {
        for (size_t i = 0; i < samples.size(); ++i) {
            auto distances = compute_distances(vectors, samples[i]);
            const int32_t label_distance = std::exchange(distances[labels[i]], INT32_MAX);
            const auto runner_up = std::ranges::min_element(distances);
            if (*runner_up - label_distance > rule.margin) continue;
            update_class(labels[i], samples[i], rule.step);
            update_class(runner_up - distances.begin(), samples[i], -rule.step);
        }
    }
    return vectors;
}

}  // namespace nearsim::reference
