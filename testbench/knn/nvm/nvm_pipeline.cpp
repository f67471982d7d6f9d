#include "nearsim/core/yaml.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/ip/nvm_learner_topology.h"
#include "nearsim/testbench/knn/nvm/nvm_workload.h"

namespace nearsim {
namespace {

class NvmHardware : public Hardware {
public:
    void declare(Parameters& parameters) override {
        parameters.section("learner", learner_, "Parameters of the nvm_learner block");
        parameters.add(store_.memory_section(
            "store", "Non-volatile memory that stores the examples; the default size is 4 MiB"));
        parameters.add(
            memory_.memory_section("memory", "Memory that supplies the training examples and queries"));
    }

    void expand(SystemSpec& system) override {
        if (!store_.has_capability(capability::non_volatile))
            store_.location.fail("the store must be an nvm, such as mram, reram or eflash");
        if (store_.get_exported_values()["size"] == 0)
            Parameters::from_config(store_).read(parse_yaml("size: 4 MiB", store_.location));
        add_nvm_learner(system, learner_, store_, memory_);
    }

private:
    BlockSpec learner_{"learner", "nvm_learner"};
    BlockSpec store_ = BlockSpec::from_preset("store", "mram");
    BlockSpec memory_ = BlockSpec::from_preset("memory", "ideal");
};

const Registry<Pipeline> nvm_pipeline({"knn_nvm",
                                       "Class-incremental kNN with examples stored in non-volatile memory",
                                       "nvm_learner", std::make_unique<NvmWorkload>,
                                       std::make_unique<NvmHardware>});

}  // namespace
}  // namespace nearsim
