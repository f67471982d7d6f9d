#pragma once

#include "nearsim/modules/memory/interconnect.h"
#include "nearsim/system/system_spec.h"

namespace nearsim {

/// Validates the C++ config of an IpBlock, and turns it into a SystemSpec. Errors throw InputError with the
/// IP block's name as the message prefix.
class IpDesign {
public:
    explicit IpDesign(std::string ip_name);

    /// Returns the block "memory_controller", whose output is the DMA socket of the IP block.
    static BlockSpec make_memory_controller(Interconnect::Config config);

    void require(bool condition, const std::string& message) const;
    void require_range(const char* name, uint64_t value, uint64_t min_value, uint64_t max_value) const;
    /// Validates each block's config, and sets its imports from the other blocks and from `sizes`.
    void resolve_parameters(const Sizes& sizes);

    SystemSpec system;  ///< its first block is the Accelerator

private:
    std::string name_;
};

}  // namespace nearsim
