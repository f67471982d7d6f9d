#pragma once

#include "nearsim/core/registry.h"
#include "nearsim/system/rtl_options.h"

namespace nearsim {

/// The factory for `model: rtl` of one block type. The co-simulation layer registers these.
struct CosimAdapterType {
    std::string name;  ///< name of the block type
    std::function<std::unique_ptr<Block>(const std::string& name, const BlockConfig&, const Context&,
                                         const RtlOptions&)>
        create;
};

}  // namespace nearsim
