#include "nearsim/core/presets.h"
#include "nearsim/core/registry.h"
#include "nearsim/core/technology.h"

#if __has_include("core/registry.h")
#error "nearsim must add only its nearsim/ prefix to the include path"
#endif

bool has_blocks_presets_and_costs() {
    using namespace nearsim;
    const Node preset = load_preset("presets", Node::make_scalar("ddr4_2400"));
    const auto& blocks = Registry<BlockType>::get_entries();
    const Bill adder{{"adder"}};
    return blocks.contains(preset.nearest("type").text) && blocks.contains("topk") &&
           Technology().compute_cost(adder).area_um2 > 0;
}
