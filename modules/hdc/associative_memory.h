#pragma once

#include "nearsim/modules/hdc/id_level_shape.h"

namespace nearsim {

/// Configuration of the associative_memory block type: a HammingMemory for binary precision, otherwise a
/// CosineMemory.
struct AssociativeMemoryConfig {
    IdLevelShape shape;
    size_t lanes = 0;

    void declare(Parameters& parameters) {
        shape.declare(parameters);
        parameters.number("lanes", lanes, {0, 1 << 20}, "",
                          "Dimensions compared or trained per cycle; 0 selects 1024 if binary, otherwise 64");
    }

    template <class Module>
    typename Module::Config to_module_config() const {
        typename Module::Config config{shape};
        if (lanes != 0) config.lanes = lanes;
        return config;
    }
};

}  // namespace nearsim
