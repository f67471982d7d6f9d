#include "nearsim/algorithms/distrihd/features.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/distrihd/features.cpp"
#include <hwy/foreach_target.h>

#include "nearsim/algorithms/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

/// Replaces each value with the maximum of `window` values at stride `step`. Reads up to one vector past the
/// last of them.
void compute_running_max(uint8_t* values, size_t count, size_t window, size_t step) {
    const hn::CappedTag<uint8_t, 64> tag;
    for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
        auto maxima = hn::LoadU(tag, values + i);
        for (size_t k = 1; k < window; ++k) maxima = hn::Max(maxima, hn::LoadU(tag, values + i + k * step));
        hn::StoreU(maxima, tag, values + i);
    }
}

HWY_INLINE uint64_t compare_to_threshold(const uint8_t* values, uint8_t threshold) {
    const hn::CappedTag<uint8_t, 64> tag;
    uint64_t below_mask = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
        below_mask |= get_mask_bits(tag, hn::Lt(hn::LoadU(tag, values + i), hn::Set(tag, threshold))) << i;
    }
    return ~below_mask;
}

void encode_thermometer_kernel(std::span<const uint8_t> values, std::span<const uint8_t> thresholds,
                               uint64_t* code) {
    const size_t full_words = values.size() / 64, tail_size = values.size() % 64;
    uint8_t padded_values[64];
    if (full_words == 0) std::ranges::copy(values, std::fill_n(padded_values, 64 - tail_size, 0));
    const uint8_t* tail = full_words == 0 ? padded_values : &values[values.size() - 64];
    for (const uint8_t threshold : thresholds) {
        for (size_t word = 0; word < full_words; ++word)
            *code++ = compare_to_threshold(&values[64 * word], threshold);
        if (tail_size != 0) *code++ = compare_to_threshold(tail, threshold) >> (64 - tail_size);
    }
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(compute_running_max);
HWY_EXPORT(encode_thermometer_kernel);

MaxPool::MaxPool(const ImageShape& shape, size_t window)
    : shape_(shape),
      window_(window),
      maxima_(shape.get_value_count() + window * shape.width * shape.channels + 64),
      pooled_(shape.get_pooled_shape(window).get_value_count()) {
    const size_t pooled_width = shape.get_pooled_shape(window).width;
    for (size_t i = 0; i < pooled_.size(); ++i) {
        const size_t pixel = i / shape.channels;
        window_offsets_.push_back((pixel / pooled_width * shape.width + pixel % pooled_width) * window *
                                      shape.channels +
                                  i % shape.channels);
    }
}

std::span<const uint8_t> MaxPool::pool_image(std::span<const uint8_t> image) {
    if (window_ == 1) return image;
    uint8_t* const maxima = maxima_.data();
    std::ranges::copy(image, maxima);
    HWY_DYNAMIC_DISPATCH(compute_running_max)(maxima, image.size(), window_, shape_.width * shape_.channels);
    HWY_DYNAMIC_DISPATCH(compute_running_max)(maxima, image.size(), window_, shape_.channels);
    std::ranges::transform(window_offsets_, pooled_.begin(),
                           [maxima](uint32_t offset) { return maxima[offset]; });
    return pooled_;
}

void encode_thermometer(std::span<const uint8_t> values, std::span<const uint8_t> thresholds,
                        std::span<uint64_t> code) {
    HWY_DYNAMIC_DISPATCH(encode_thermometer_kernel)(values, thresholds, code.data());
}

}  // namespace nearsim
#endif
