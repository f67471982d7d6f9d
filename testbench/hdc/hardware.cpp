#include "nearsim/testbench/hdc/hardware.h"

#include "nearsim/testbench/scenario/main_memory.h"

namespace nearsim {

void ClassifierHardware::declare(Parameters& parameters) {
    const auto declare_block = [&parameters](BlockSpec& block) {
        parameters.section(block.name, block, "Parameters of the " + block.type->name + " block");
    };
    if (auto& path = topology_.crossbar_path) {
        parameters.choice(
            "predictor", path->predictor, {"margin", "hdc", "none"},
            "Predictor that routes each sample; none uses only the crossbar, with no INT8 path");
        for (BlockSpec* block :
             {&path->router, &path->crossbar, &path->margin_predictor, &path->hdc_predictor})
            declare_block(*block);
    }
    for (BlockSpec& stage : topology_.stages) declare_block(stage);
    declare_block(topology_.controller);
    parameters.add(memory_.memory_section("memory", "Main memory, which holds the samples"));
    parameters.section("memory_controller", topology_.memory_controller, "Controller of the main memory");
}

void ClassifierHardware::expand(SystemSpec& system) {
    topology_.add_to(system);
    add_main_memory(system, memory_);
}

}  // namespace nearsim
