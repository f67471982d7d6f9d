#include "nearsim/modules/ip/knn_ip.h"

#include "nearsim/modules/ip/ip_design.h"
#include "nearsim/modules/ip/knn_topology.h"
#include "nearsim/modules/ip/shared_sizes.h"

namespace nearsim {
namespace {

void check_knn_shape(const IpDesign& design, const KnnShape& shape) {
    design.require_range("references", shape.references, 1, INT32_MAX);
    design.require_range("k", shape.k, 1, std::min<uint64_t>(shape.references, 65536));
    design.require_range("dimensions", shape.dimensions, 1, max_features);
    design.require(shape.query_order != Order::kd,
                   "query_order=kd is not supported; expected file or morton");
    design.require(fits_host_memory(shape), knn_size_limit_message);
}

KnnTopology make_knn_topology(const KnnIp::Config& config) {
    constexpr std::array array_types{"bdu_array", "refill_array", "parallel_array"};
    KnnTopology topology{
        .memory_controller = IpDesign::make_memory_controller(config.memory_controller),
        .has_previous_knn = config.previous_knn,
        .has_running_mean = config.running_mean.has_value(),
        .has_vote = config.vote.has_value(),
        .has_index = config.shape.order != Order::file || config.shape.query_order != Order::file,
        .has_pruner = config.skip.index() != 0,
        .has_scratchpad = config.scratchpad.has_value()};
    topology.controller.set_config(config.controller);
    topology.topk.set_config(config.topk);
    topology.index.set_config(config.index);
    topology.dma.set_config(config.dma);
    std::visit(
        [&](const auto& array) { topology.array = {"array", array_types[config.array.index()], array}; },
        config.array);
    if (const auto* tree = std::get_if<BoxTree::Config>(&config.skip)) topology.pruner.set_config(*tree);
    if (const auto* filter = std::get_if<PrefixFilter::Config>(&config.skip))
        topology.pruner = {"skipper", "prefix_filter", *filter};
    if (config.running_mean) topology.running_mean.set_config(*config.running_mean);
    if (config.vote) topology.vote.set_config(*config.vote);
    if (config.scratchpad) {
        // There is no workload to size the scratchpad for, so size=0 means the default capacity.
        Sram::Config scratchpad = *config.scratchpad;
        scratchpad.size = scratchpad.get_capacity();
        topology.scratchpad.set_config(scratchpad);
    }
    return topology;
}

IpDesign make_knn_design(const char* name, const KnnIp::Config& config) {
    IpDesign design(name);
    KnnShape shape = config.shape;
    check_knn_shape(design, shape);
    make_knn_topology(config).add_to(design.system);
    if (config.customize) config.customize(design.system);
    design.resolve_parameters(to_sizes(Parameters::from_config(shape).get_imports()));
    check_knn_topology(design.system, 0);
    for (const BlockSpec& block : design.system.blocks) {
        if (block.has_capability(capability::on_chip) && block.get_exported_values()["size"] == 0)
            block.fail("has size=0, but an IP block has no workload to size it for");
    }
    return design;
}

}  // namespace

KnnIp::KnnIp(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : IpBlock(name, make_knn_design(name, config), context) {}

}  // namespace nearsim
