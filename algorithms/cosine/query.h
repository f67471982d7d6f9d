#pragma once

#include "nearsim/algorithms/hdc/id_level_encoder.h"
#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/algorithms/integers.h"
#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Element type of a hypervector.
enum class Precision { binary, int8, fp32 };

constexpr unsigned get_element_bits(Precision precision) {
    return precision == Precision::binary ? 1 : precision == Precision::int8 ? 8 : 32;
}

/// The largest INT8 magnitude. -128 is excluded so that saturation is symmetric.
constexpr int int8_max_magnitude = 127;

/// Converts an encoder's sums into a query. With value = sum - centre[dimension], a binary element is value >
/// 0, an FP32 element is the value itself, and an INT8 element is the value shifted right and saturated.
class QueryCoder {
public:
    /// Uses a centre of 0 in all dimensions.
    QueryCoder(size_t features, size_t dimensions)
        : shift_(compute_shift(features)), feature_count_(features), centre_(dimensions) {}
    /// `centre` has one word per dimension, which stores the centre value + `features`.
    QueryCoder(size_t features, const MemoryImage& centre);
    /// Sets the centre to the rounded mean of the sums of `samples`, which must not be empty.
    QueryCoder(const IdLevelEncoder& encoder, std::span<const uint8_t> samples);

    static unsigned get_centre_bits(size_t features) { return ceil_log2(2 * features + 1); }
    /// Returns the smallest shift for which four standard deviations of a sum, 4 * sqrt(features), fit in
    /// INT8.
    static unsigned compute_shift(size_t features);
    MemoryImage make_centre_image() const;

    void encode_query(std::span<const int32_t> sums, std::span<uint64_t> bits) const;
    void encode_query(std::span<const int32_t> sums, std::span<int8_t> query) const;
    void encode_query(std::span<const int32_t> sums, std::span<float> query) const;

    /// Returns the training vectors, one row per sample: shifted as for INT8, but saturated to 16 bits. If
    /// `use_signs` is set, each element is +1 or -1.
    Matrix<int16_t> make_training_vectors(const IdLevelEncoder& encoder, std::span<const uint8_t> samples,
                                          bool use_signs) const;

private:
    unsigned shift_;
    size_t feature_count_;
    std::vector<int32_t> centre_;
};

}  // namespace nearsim
