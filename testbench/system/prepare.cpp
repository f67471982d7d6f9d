#include <algorithm>

#include "nearsim/testbench/system/system.h"

namespace nearsim {
namespace {

void check_ownership(const Scenario& scenario) {
    for (size_t index = 0; index < scenario.system.blocks.size(); ++index) {
        const BlockSpec& block = scenario.system.blocks[index];
        const auto owners = std::ranges::count_if(scenario.jobs, [&](const Scenario::Job& job) {
            return std::ranges::binary_search(job.blocks, index);
        });
        if (owners == 0) block.fail("is not connected to any accelerator");
        if (owners > 1 && !block.is_memory())
            block.fail("belongs to two accelerators; only memories can be shared");
    }
}

}  // namespace

Workload::Footprint prepare_workload(const SystemSpec& system, Scenario::Job& job, SharedParameters& shared) {
    for (const size_t index : job.blocks) job.workload->setting.blocks.push_back(system.blocks[index]);
    Sizes sizes = shared.get_values();
    const Workload::Footprint footprint = job.workload->prepare(sizes);
    shared.add_values(sizes, "the workload");
    return footprint;
}

std::vector<uint64_t> prepare_jobs(Scenario& scenario) {
    check_ownership(scenario);
    std::vector<BlockSpec>& blocks = scenario.system.blocks;
    std::vector<Workload::Footprint> allocated(blocks.size());
    std::vector<uint64_t> bases;
    for (Scenario::Job& job : scenario.jobs) {
        SharedParameters shared(scenario.system, job.blocks);
        const Workload::Footprint footprint = prepare_workload(scenario.system, job, shared);
        // Workloads that share a memory are allocated consecutively in it.
        uint64_t base = 0;
        for (const size_t index : job.blocks) base = std::max(base, allocated[index].bytes);
        bases.push_back(scenario.system.base + base);
        job.required_bytes = footprint.checks_capacity ? 0 : base + footprint.bytes;
        const auto main_memories = scenario.system.find_leaf_targets(job.controller, "dma");
        for (const size_t index : job.blocks) {
            allocated[index] = {base + footprint.bytes, allocated[index].model_bytes + footprint.model_bytes};
            // A scratchpad holds only the model.
            const bool is_main = std::ranges::contains(main_memories, index);
            SharedParameters memory_sizes;
            memory_sizes.add_values(
                {{"needed_bytes", is_main ? allocated[index].bytes : allocated[index].model_bytes},
                 {"model_bytes", allocated[index].model_bytes}},
                "the workload");
            (blocks[index].is_memory() ? memory_sizes : shared).import_into(blocks[index]);
        }
    }
    return bases;
}

}  // namespace nearsim
