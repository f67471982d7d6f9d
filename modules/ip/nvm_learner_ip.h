#pragma once

#include "nearsim/modules/ip/ip_block.h"
#include "nearsim/modules/knn/nvm/nvm_learner.h"
#include "nearsim/modules/memory/nvm.h"

namespace nearsim {

/// The learner of `pipeline: knn_nvm`, including the NVM that stores its examples.
class NvmLearnerIp : public IpBlock {
public:
    struct Config {
        NvmLearner::Config learner{};
        Nvm::Config store{.size = 4 << 20};
        Interconnect::Config memory_controller = make_zero_latency_config();
    };

    /// Throws InputError if a config value is out of range.
    NvmLearnerIp(const sc_core::sc_module_name& name, const Config& config, const Context& context = {});
};

}  // namespace nearsim
