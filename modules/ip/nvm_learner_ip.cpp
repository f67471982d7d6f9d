#include "nearsim/modules/ip/nvm_learner_ip.h"

#include "nearsim/modules/ip/ip_design.h"
#include "nearsim/modules/ip/nvm_learner_topology.h"
#include "nearsim/modules/ip/shared_sizes.h"

namespace nearsim {
namespace {

IpDesign make_nvm_learner_design(const char* name, const NvmLearnerIp::Config& config) {
    IpDesign design(name);
    design.require_range("dimensions", config.learner.dimensions, 1, max_features);
    Nvm::Config store = config.store;
    store.size = store.get_capacity();
    add_nvm_learner(design.system, {"controller", "nvm_learner", config.learner}, {"store", "nvm", store},
                    IpDesign::make_memory_controller(config.memory_controller));
    design.resolve_parameters({{"dimensions", config.learner.dimensions}});
    return design;
}

}  // namespace

NvmLearnerIp::NvmLearnerIp(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : IpBlock(name, make_nvm_learner_design(name, config), context) {}

}  // namespace nearsim
