#pragma once

#include "nearsim/algorithms/crossbar/reader.h"

namespace nearsim::reference {

/// Reference model of CrossbarReader::multiply() for scoreboards. Computes one ADC conversion at a time and
/// calls no SIMD kernel.
std::vector<int32_t> compute_crossbar_product(const ProgrammedArray& array, const CrossbarReadout& readout,
                                              std::span<const uint8_t> inputs, uint64_t product_index);

}  // namespace nearsim::reference
