#include "nearsim/algorithms/hdc/level_scale.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/hdc/level_scale.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// These loops are simple enough for the compiler to vectorise for each target.
HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {

void update_ranges(const float* HWY_RESTRICT values, size_t count, float* HWY_RESTRICT low,
                   float* HWY_RESTRICT high) {
    for (size_t i = 0; i < count; ++i) {
        low[i] = values[i] < low[i] ? values[i] : low[i];
        high[i] = values[i] > high[i] ? values[i] : high[i];
    }
}

void quantise_levels(const float* HWY_RESTRICT values, size_t count, const float* HWY_RESTRICT low,
                     const double* HWY_RESTRICT gain, double max_level, uint8_t* HWY_RESTRICT levels) {
    for (size_t i = 0; i < count; ++i) {
        const double scaled = (static_cast<double>(values[i]) - low[i]) * gain[i];
        const double non_negative = scaled > 0 ? scaled : 0;
        levels[i] =
            static_cast<uint8_t>(static_cast<int32_t>(non_negative < max_level ? non_negative : max_level));
    }
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(update_ranges);
HWY_EXPORT(quantise_levels);

LevelScale LevelScale::from_feature_ranges(const Matrix<float>& training) {
    const auto first_row = training.row(0);
    LevelScale scale{{first_row.begin(), first_row.end()}, {first_row.begin(), first_row.end()}};
    for (size_t row = 1; row < training.rows(); ++row) {
        HWY_DYNAMIC_DISPATCH(update_ranges)
        (training.row(row).data(), training.columns, scale.low.data(), scale.high.data());
    }
    return scale;
}

LevelScale LevelScale::from_global_range(const Matrix<float>& training) {
    LevelScale scale = from_feature_ranges(training);
    std::ranges::fill(scale.low, std::ranges::min(scale.low));
    std::ranges::fill(scale.high, std::ranges::max(scale.high));
    return scale;
}

Matrix<uint8_t> LevelScale::quantise(const Matrix<float>& samples, unsigned levels) const {
    std::vector<double> gain(low.size());
    for (size_t i = 0; i < gain.size(); ++i) {
        gain[i] = high[i] > low[i] ? levels / (static_cast<double>(high[i]) - low[i]) : 0;
    }
    Matrix<uint8_t> result(samples.rows(), samples.columns);
    for (size_t row = 0; row < samples.rows(); ++row) {
        HWY_DYNAMIC_DISPATCH(quantise_levels)
        (samples.row(row).data(), samples.columns, low.data(), gain.data(), levels - 1,
         result.row(row).data());
    }
    return result;
}

}  // namespace nearsim
#endif
