#pragma once

#include <span>

#include "nearsim/algorithms/hdc/level_scale.h"
#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

/// The contents of model.bin, the classifier model that a driver loads. modules/firmware/classifier.h
/// declares the file layout.
struct DeviceModel {
    std::string pipeline;
    Sizes sizes;  ///< hardware parameters
    LevelScale scale;
    unsigned sample_levels = 256;
    MemoryImages memories;

    std::string serialize() const;
    /// Returns the hardware parameters. Throws InputError unless `packed` is a complete model for `pipeline`.
    static Sizes read_sizes(std::span<const std::byte> packed, const std::string& pipeline);
};

}  // namespace nearsim
