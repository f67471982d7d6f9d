#include "nearsim/algorithms/cosine/reference_cosine.h"

#include <algorithm>
#include <cstring>

#include "nearsim/algorithms/dense/products.h"

namespace nearsim::reference {

IdLevelClassifier::IdLevelClassifier(const MemoryImages& memories, size_t feature_count, Precision precision)
    : encoder_(memories.at("ids"), memories.at("levels"), feature_count),
      precision_(precision),
      shift_(QueryCoder::compute_shift(feature_count)),
      centre_(memories.at("ids").width) {
    for (size_t d = 0; d < centre_.size() && memories.contains("centre"); ++d)
        centre_[d] = static_cast<int32_t>(memories.at("centre").get_bits(d) - feature_count);
    const MemoryImage& image = memories.at("classes");
    if (precision == Precision::binary) {
        classes_ = unpack_bits(image);
    } else {
        classes_.columns = image.width / 8;
        classes_.values = image.bytes;
    }
}

uint32_t IdLevelClassifier::classify(std::span<const uint8_t> sample) const {
    std::vector<int32_t> centred = encoder_.compute_sums(sample);
    for (size_t d = 0; d < centred.size(); ++d) centred[d] -= centre_[d];
    if (precision_ == Precision::binary) {
        Bits query(centred.size());
        std::ranges::transform(centred, query.begin(), [](int32_t value) { return value > 0; });
        return find_nearest_class(classes_, query);
    }
    std::vector<double> scores(classes_.rows());
    for (size_t label = 0; label < scores.size(); ++label) scores[label] = compute_score(centred, label);
    return std::ranges::max_element(scores) - scores.begin();
}

double IdLevelClassifier::compute_score(std::span<const int32_t> centred, size_t label) const {
    const auto bytes = classes_.row(label);
    if (precision_ == Precision::int8) {
        int32_t sum = 0;
        for (size_t d = 0; d < centred.size(); ++d)
            sum += std::clamp(centred[d] >> shift_, -int8_max_magnitude, int8_max_magnitude) *
                   static_cast<int8_t>(bytes[d]);
        return sum;
    }
    float sums[dense::partial_sum_count] = {};
    for (size_t d = 0; d < centred.size(); ++d) {
        float element = 0;
        std::memcpy(&element, &bytes[d * sizeof element], sizeof element);
        sums[d % dense::partial_sum_count] += element * static_cast<float>(centred[d]);
    }
    for (size_t half = dense::partial_sum_count / 2; half > 0; half /= 2) {
        for (size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
    }
    // Bit errors can produce NaN or -infinity. NaN ranks below -infinity.
    return std::isnan(sums[0]) ? -HUGE_VAL : std::max<double>(sums[0], -1e300);
}

}  // namespace nearsim::reference
