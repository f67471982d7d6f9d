#include "nearsim/modules/hdc/associative_memory.h"

#include "nearsim/core/registry.h"
#include "nearsim/modules/hdc/cosine_memory.h"
#include "nearsim/modules/hdc/hamming_memory.h"

namespace nearsim {
namespace {

struct AssociativeMemoryFactory : TypedConfig<AssociativeMemoryConfig> {
    AssociativeMemoryFactory() : TypedConfig({}) {}

    std::unique_ptr<Block> create(const std::string& name, const Context& context) const override {
        if (config.shape.precision == Precision::binary)
            return std::make_unique<HammingMemory>(name.c_str(), config.to_module_config<HammingMemory>(),
                                                   context);
        return std::make_unique<CosineMemory>(name.c_str(), config.to_module_config<CosineMemory>(), context);
    }
};

const Registry<BlockType> associative_memory_type(
    {"associative_memory",
     "hdc",
     "Class vectors, searched by Hamming distance if binary, and by cosine at INT8 or FP32",
     std::make_unique<AssociativeMemoryFactory>,
     {capability::digital_inference}});

}  // namespace
}  // namespace nearsim
