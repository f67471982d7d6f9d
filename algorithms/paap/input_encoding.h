#pragma once

#include <algorithm>
#include <cstdint>

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Converts PAAP-HD samples to crossbar inputs. A sample has one byte per feature: the feature's value,
/// normalised to its training range, in steps of 1/256.
struct CrossbarInputEncoding {
    unsigned rows_per_feature = 1;
    unsigned input_bits = 8;

    /// With few features, each gets several crossbar rows, which makes the fused model piecewise linear.
    static unsigned get_default_rows_per_feature(size_t feature_count) {
        return std::clamp<size_t>(256 / feature_count, 1, 12);
    }

    /// Computes the crossbar inputs. Row j of a feature ramps from 0 to the maximum input across segment j of
    /// the feature's range.
    void encode_inputs(std::span<const uint8_t> samples, std::span<uint8_t> inputs) const;
    Matrix<uint8_t> encode_inputs(const Matrix<uint8_t>& samples) const;
};

/// Computes the encoder inputs: quantises each byte to one of `level_count` levels of equal width.
void to_levels(std::span<const uint8_t> samples, unsigned level_count, std::span<uint8_t> levels);
Matrix<uint8_t> to_levels(Matrix<uint8_t> samples, unsigned level_count);

}  // namespace nearsim
