#pragma once

#include "nearsim/system/cosim_adapter_type.h"

namespace nearsim {

class Transactor;

/// Base class of an RTL co-simulation adapter, which is a block with `model: rtl`. An adapter also derives
/// from its TLM block, which owns the sockets, counts the actions and is the reference model for the RTL.
class Twin {
public:
    virtual ~Twin() = default;
    virtual Transactor& get_transactor() = 0;
};

/// Registers the adapter class `Module`, whose constructor takes (name, Config of the TLM block, Context,
/// RtlOptions).
template <class Module>
Registry<CosimAdapterType> register_cosim_adapter(const char* block_type) {
    return Registry<CosimAdapterType>({block_type, [](const std::string& name, const BlockConfig& config,
                                                      const Context& context, const RtlOptions& options) {
                                           using Typed = TypedConfig<typename Module::Config>;
                                           return std::make_unique<Module>(
                                               name.c_str(), dynamic_cast<const Typed&>(config).config,
                                               context, options);
                                       }});
}

}  // namespace nearsim
