#include "nearsim/modules/ip/classifier_topology.h"

#include <algorithm>
#include <utility>

namespace nearsim {

ClassifierTopology ClassifierTopology::make_distrihd() {
    return {.stages = {{"pool", "max_pool"},
                       {"thermometer", "thermometer"},
                       {"encoder", "address_encoder"},
                       {"votes", "vote_memory"},
                       {"argmax", "argmax"}}};
}

ClassifierTopology ClassifierTopology::make_id_level() {
    return {
        .stages = {{"encoder", "id_level_encoder"}, {"search", "associative_memory"}, {"argmax", "argmax"}},
        .item_memories = {{"ids", "id_memory"}, {"levels", "level_memory"}}};
}

BlockSpec& ClassifierTopology::get_stage(std::string_view name) {
    return stages.at(std::ranges::find(stages, name, &BlockSpec::name) - stages.begin());
}

void ClassifierTopology::add_to(SystemSpec& system) const {
    using Predictor = CrossbarPath::Predictor;
    std::vector<BlockSpec> pipeline;
    system.add(controller);
    if (crossbar_path) {
        if (crossbar_path->predictor == Predictor::hdc) system.add(crossbar_path->hdc_predictor);
        system.add(crossbar_path->crossbar);
        system.add(crossbar_path->margin_predictor);
        pipeline.push_back(crossbar_path->router);
    }
    if (!crossbar_path || crossbar_path->predictor != Predictor::none) {
        system.blocks.append_range(item_memories);
        pipeline.append_range(stages);
    }
    pipeline.emplace_back("results", "result_buffer");
    system.blocks.append_range(pipeline);
    system.add(memory_controller);

    for (std::string sender = controller.name; const BlockSpec& stage : pipeline)
        system.connect(std::exchange(sender, stage.name) + ".out", stage.name + ".in");
    system.connect_existing({{"controller.results", "results.drain"},
                             {"controller.dma", "memory_controller.in"},
                             {"encoder.ids", "ids.in"},
                             {"encoder.levels", "levels.in"},
                             {"controller.bypass", "search.in"},
                             {"router.margin", "margin_predictor.in"},
                             {"router.crossbar", "crossbar.in"},
                             {"router.predictor", "hdc_predictor.in"}});
}

}  // namespace nearsim
