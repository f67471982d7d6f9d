#pragma once

#include "nearsim/system/system_spec.h"

namespace nearsim {

/// Adds an NVM learner to `system`, for a `hardware:` section and for NvmLearnerIp. `dma_target` is the main
/// memory or its controller.
inline void add_nvm_learner(SystemSpec& system, const BlockSpec& learner, const BlockSpec& store,
                            const BlockSpec& dma_target) {
    system.blocks.insert(system.blocks.end(), {learner, store, dma_target});
    system.connect(learner.name + ".store", store.name + ".in");
    system.connect(learner.name + ".dma", dma_target.name + ".in");
}

}  // namespace nearsim
