#include "nearsim/testbench/knn/hardware.h"

#include "nearsim/core/yaml.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/testbench/knn/workload.h"
#include "nearsim/testbench/scenario/main_memory.h"

namespace nearsim {

KnnHardware::KnnHardware() { topology_.scratchpad.read_with_type(parse_yaml("size: 256 KiB", {})); }

void KnnHardware::Threshold::declare(Parameters& parameters) const {
    parameters.section("previous_knn", topology.previous_knn,
                       "Seed the TopK with the previous query's neighbours; results stay exact");
    parameters.make_optional("previous_knn", topology.has_previous_knn);
    parameters.section(
        "running_mean", topology.running_mean,
        "Cap the threshold at a multiple of the mean of recent k-th distances; results are approximate");
    parameters.make_optional("running_mean", topology.has_running_mean);
}

void KnnHardware::declare(Parameters& parameters) {
    parameters.add(topology_.array.make_typed_section("array", capability::distance_array,
                                                      "Distance array type and parameters"));
    parameters.section("topk", topology_.topk, "Parameters of the topk block");
    parameters.section("threshold", threshold_, "Blocks that set each query's initial threshold");
    parameters.section(
        "index", topology_.index,
        "Parameters of the index_builder block; `skip` without `index` adds one that keeps file order");
    parameters.make_optional("index", topology_.has_index);
    parameters.add(topology_.pruner.make_typed_section("skip", capability::batch_pruning,
                                                       "Prunes batches that cannot contain a neighbour"));
    parameters.make_optional("skip", topology_.has_pruner);
    parameters.section("vote", topology_.vote, "Parameters of the knn_vote block; unused with task=search");
    parameters.section("controller", topology_.controller, "Parameters of the knn_controller block");
    parameters.add(memory_.memory_section("memory", "Main memory"));
    parameters.section("memory_controller", topology_.memory_controller, "Controller of the main memory");
    parameters.add(make_scratchpad_section());
    parameters.section("dma", topology_.dma, "DMA engine that fills the scratchpad");
}

Parameter KnnHardware::make_scratchpad_section() {
    const auto read = [this](const Node& node) {
        if (node.text == "auto") return;
        const std::optional<Node> keys = Parameters::get_enabled_section(node);
        scratchpad_requested_ = keys.has_value();
        if (keys) Parameters::from_config(topology_.scratchpad).read(*keys);
    };
    const auto write = [this] {
        if (scratchpad_requested_ == true) return Parameters::from_config(topology_.scratchpad).write();
        return Node::make_scalar(scratchpad_requested_ ? "false" : "auto");
    };
    return {"scratchpad",
            "Local SRAM of the distance array; auto adds one unless the main memory is on-chip",
            "auto, section or false",
            read,
            write,
            [this] { return Parameters::from_config(topology_.scratchpad).describe(); }};
}

void KnnHardware::configure_for_workload(const Workload& workload) {
    const auto* knn = dynamic_cast<const KnnWorkload*>(&workload);
    topology_.has_vote = knn != nullptr && knn->has_predictions();
}

void KnnHardware::expand(SystemSpec& system) {
    topology_.has_scratchpad = scratchpad_requested_.value_or(!memory_.has_capability(capability::on_chip));
    topology_.add_to(system);
    add_main_memory(system, memory_);
}

}  // namespace nearsim
