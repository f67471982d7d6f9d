#pragma once

#include "nearsim/algorithms/crossbar/reader.h"
#include "nearsim/algorithms/hdc/memory_image.h"

namespace nearsim {

// Memory images that configure a crossbar.

/// A weight image has one word per weight, in row-major order: the magnitude, and above it a sign bit (1 =
/// negative).
MemoryImage make_empty_weight_image(const CrossbarDesign& design);
MemoryImage make_weight_image(const CrossbarDesign& design, const Matrix<int16_t>& weights);
Matrix<int16_t> unpack_weights(const CrossbarDesign& design, const MemoryImage& image);

/// A readout image has 32-bit words: the ADC step of each slice, then the bias of each column.
MemoryImage make_readout_image(const CrossbarReadout& readout);
CrossbarReadout unpack_readout(const CrossbarDesign& design, const MemoryImage& image);

}  // namespace nearsim
