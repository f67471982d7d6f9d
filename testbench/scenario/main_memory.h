#pragma once

#include "nearsim/system/system_spec.h"

namespace nearsim {

/// Attaches `memory` to the memory controller of an accelerator's topology.
inline void add_main_memory(SystemSpec& system, const BlockSpec& memory) {
    system.add(memory);
    system.connect("memory_controller.out", memory.name + ".in");
}

}  // namespace nearsim
