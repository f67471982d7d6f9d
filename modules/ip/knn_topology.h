#pragma once

#include "nearsim/system/system_spec.h"

namespace nearsim {

/// The blocks of a kNN engine, for a `hardware:` section and for KnnIp. Main memory attaches to
/// "memory_controller.out".
struct KnnTopology {
    BlockSpec controller{"controller", "knn_controller"};
    BlockSpec array{"array", "bdu_array"};
    BlockSpec topk{"topk", "topk"};
    BlockSpec previous_knn{"previous_knn", "previous_knn"};
    BlockSpec running_mean{"running_mean", "running_mean"};
    BlockSpec vote{"vote", "knn_vote"};
    BlockSpec index{"index", "index_builder"};
    BlockSpec pruner{"skipper", "box_tree"};
    BlockSpec scratchpad{"scratchpad", "sram"};
    BlockSpec dma{"dma", "dma"};  ///< fills the scratchpad
    BlockSpec memory_controller{"memory_controller", "memory_controller"};

    bool has_previous_knn = false;
    bool has_running_mean = false;
    bool has_vote = false;
    bool has_index = false;  ///< implied by `has_pruner`
    bool has_pruner = false;
    bool has_scratchpad = false;

    /// Adds the enabled blocks and their links to `system`.
    void add_to(SystemSpec& system) const;
};

/// Throws InputError if the sockets reachable from block `controller` match, but do not form a kNN engine.
void check_knn_topology(const SystemSpec& system, size_t controller);

}  // namespace nearsim
