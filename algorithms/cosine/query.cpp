#include "nearsim/algorithms/cosine/query.h"

#include <algorithm>

namespace nearsim {
namespace {

/// Calls `callback(index, sums)` for each sample.
template <class Callback>
void for_each_encoded(const IdLevelEncoder& encoder, std::span<const uint8_t> samples, Callback callback) {
    constexpr size_t batch_size = 32;
    const size_t features = encoder.get_feature_count(), dimensions = encoder.get_dimension_count(),
                 sample_count = samples.size() / features;
    std::vector<int32_t> sums(batch_size * dimensions);
    for (size_t first = 0; first < sample_count; first += batch_size) {
        const size_t count = std::min(batch_size, sample_count - first);
        encoder.compute_sums(samples.subspan(first * features, count * features),
                             std::span(sums).first(count * dimensions));
        for (size_t i = 0; i < count; ++i)
            callback(first + i, std::span(sums).subspan(i * dimensions, dimensions));
    }
}

/// The operands are passed by value so that the compiler knows the stores do not alias them.
template <class Element>
void shift_and_saturate(const int32_t* sums, const int32_t* centre, unsigned shift, int max_magnitude,
                        std::span<Element> result) {
    for (size_t d = 0; d < result.size(); ++d)
        result[d] =
            static_cast<Element>(std::clamp((sums[d] - centre[d]) >> shift, -max_magnitude, max_magnitude));
}

}  // namespace

QueryCoder::QueryCoder(size_t features, const MemoryImage& centre) : QueryCoder(features, centre.words) {
    for (size_t d = 0; d < centre_.size(); ++d)
        centre_[d] = static_cast<int32_t>(centre.get_bits(d) - features);
}

QueryCoder::QueryCoder(const IdLevelEncoder& encoder, std::span<const uint8_t> samples)
    : QueryCoder(encoder.get_feature_count(), encoder.get_dimension_count()) {
    std::vector<int64_t> totals(centre_.size());
    for_each_encoded(encoder, samples, [&](size_t /*index*/, std::span<const int32_t> sums) {
        std::ranges::transform(totals, sums, totals.begin(), std::plus{});
    });
    const size_t count = samples.size() / feature_count_;
    for (size_t d = 0; d < centre_.size(); ++d)
        centre_[d] = static_cast<int32_t>(std::lround(static_cast<double>(totals[d]) / count));
}

unsigned QueryCoder::compute_shift(size_t features) {
    unsigned shift = 0;
    while (16 * features > uint64_t{int8_max_magnitude} * int8_max_magnitude << 2 * shift) ++shift;
    return shift;
}

MemoryImage QueryCoder::make_centre_image() const {
    MemoryImage image(centre_.size(), get_centre_bits(feature_count_));
    for (size_t d = 0; d < centre_.size(); ++d)
        image.set_bits(d, 0, image.width, centre_[d] + feature_count_);
    return image;
}

void QueryCoder::encode_query(std::span<const int32_t> sums, std::span<uint64_t> bits) const {
    std::ranges::fill(bits, 0);
    for (size_t d = 0; d < centre_.size(); ++d) bits[d / 64] |= uint64_t{sums[d] > centre_[d]} << d % 64;
}

void QueryCoder::encode_query(std::span<const int32_t> sums, std::span<int8_t> query) const {
    shift_and_saturate(sums.data(), centre_.data(), shift_, int8_max_magnitude, query);
}

void QueryCoder::encode_query(std::span<const int32_t> sums, std::span<float> query) const {
    std::ranges::transform(sums, centre_, query.begin(), std::minus{});
}

Matrix<int16_t> QueryCoder::make_training_vectors(const IdLevelEncoder& encoder,
                                                  std::span<const uint8_t> samples, bool use_signs) const {
    Matrix<int16_t> vectors(samples.size() / feature_count_, centre_.size());
    for_each_encoded(encoder, samples, [&](size_t index, std::span<const int32_t> sums) {
        if (!use_signs)
            return shift_and_saturate(sums.data(), centre_.data(), shift_, INT16_MAX, vectors.row(index));
        std::ranges::transform(sums, centre_, vectors.row(index).begin(),
                               [](int32_t sum, int32_t centre) { return sum > centre ? 1 : -1; });
    });
    return vectors;
}

}  // namespace nearsim
