#include "nearsim/modules/ip/ip_design.h"

#include <fmt/format.h>

#include <ranges>

#include "nearsim/core/error.h"
#include "nearsim/system/shared_parameters.h"

namespace nearsim {
namespace {

void set_source_location(Node& node, const std::string& source) {
    node.location.source = source;
    for (Node& item : node.items) set_source_location(item, source);
}

}  // namespace

IpDesign::IpDesign(std::string ip_name) : name_(std::move(ip_name)) {
    require(sc_core::sc_time(1, sc_core::SC_NS).value() == 1000,
            "the time resolution must be 1 ps, SystemC's default");
    system.external_sockets = {"memory_controller.out"};
}

BlockSpec IpDesign::make_memory_controller(Interconnect::Config config) {
    config.map = {{0, uint64_t{1} << 62}};
    return {"memory_controller", "memory_controller", config};
}

void IpDesign::require(bool condition, const std::string& message) const {
    if (!condition) throw InputError(name_ + ": " + message);
}

void IpDesign::require_range(const char* name, uint64_t value, uint64_t min_value, uint64_t max_value) const {
    require(value >= min_value && value <= max_value,
            fmt::format("{}={} is out of range [{}, {}]", name, value, min_value, max_value));
}

void IpDesign::resolve_parameters(const Sizes& sizes) {
    for (LinkSpec& link : system.links) link.location.source = name_;
    for (BlockSpec& block : system.blocks) {
        block.location.source = name_;
        const Parameters parameters = Parameters::from_config(*block.config);
        // The IP block's shape overrides the copy in each block's config, also where the block exports it.
        parameters.assign_imports(sizes);
        // Serialising and parsing the config applies the same range checks and rules as for scenario keys.
        Node values = parameters.write();
        set_source_location(values, name_ + "." + block.name);
        const auto default_config = block.type->make_config();
        Parameters::from_config(*default_config).read(values);
    }
    SharedParameters shared(system,
                            std::views::iota(0UZ, system.blocks.size()) | std::ranges::to<std::vector>());
    shared.add_values(sizes, "the config");
    for (const BlockSpec& block : system.blocks) shared.import_into(block);
}

}  // namespace nearsim
