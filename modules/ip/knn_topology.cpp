#include "nearsim/modules/ip/knn_topology.h"

#include "nearsim/modules/capabilities.h"

namespace nearsim {

void KnnTopology::add_to(SystemSpec& system) const {
    system.blocks.append_range(std::array{controller, array, topk});
    if (has_previous_knn) system.add(previous_knn);
    if (has_running_mean) system.add(running_mean);
    if (has_vote) system.add(vote);
    if (has_index || has_pruner) system.add(index);
    if (has_pruner) system.add(pruner);
    if (has_scratchpad) system.blocks.append_range(std::array{scratchpad, dma});
    system.add(memory_controller);

    system.connect_existing({{has_pruner ? "skipper.array" : "controller.array", "array.control"},
                             {"controller.topk", "topk.control"},
                             {"array.out", "topk.in"},
                             {"array.memory", "memory_controller.in"},
                             {"controller.dma", "memory_controller.in"},
                             {"controller.cache", "previous_knn.control"},
                             {"previous_knn.out", "topk.in"},
                             {"previous_knn.memory", "memory_controller.in"},
                             {"controller.mean", "running_mean.control"},
                             {"controller.index", "index.control"},
                             {"index.memory", "memory_controller.in"},
                             {"controller.array", "skipper.control"},
                             {"skipper.memory", "memory_controller.in"},
                             {"controller.vote", "vote.control"},
                             {"vote.memory", "memory_controller.in"},
                             {"controller.fill", "dma.control"},
                             {"array.local", "scratchpad.in"},
                             {"dma.source", "memory_controller.in"},
                             {"dma.destination", "scratchpad.in"}});
    if (has_pruner && pruner.has_capability(capability::topk_access))
        system.connect("skipper.topk", "topk.in");
}

}  // namespace nearsim
