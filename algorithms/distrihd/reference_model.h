#pragma once

#include "nearsim/algorithms/distrihd/design.h"
#include "nearsim/algorithms/hdc/memory_image.h"

namespace nearsim::reference {

// Reference model of DistriHD for scoreboards. It calls no SIMD kernel.

/// Classifies `images` with the model stored in `memories`.
std::vector<uint32_t> predict_distrihd(const DistriDesign& design, const MemoryImages& memories,
                                       std::span<const uint8_t> images);

DistriModel train_distrihd(const DistriDesign& design, const LabelledImages& training);

}  // namespace nearsim::reference
