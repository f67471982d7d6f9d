#pragma once

#include <string>
#include <vector>

namespace nearsim {

/// The VCD scope that contains the ports of a block's RTL. The block itself is the child scope `dut`.
inline const std::string top_scope = "top.nearsim_top";

/// Returns whether `name`, a signal in `top_scope`, is one of the packed vectors that the ports are slices
/// of.
inline bool is_pin_vector(const std::string& name) {
    return name == "inputs" || name == "applied" || name == "outputs";
}

struct VcdSignalDeclaration {
    std::string scope;  ///< dot-separated hierarchical path
    std::string name;
    std::string range;  ///< such as "[7:0]"; empty for a single bit
    std::string identifier_code;
    size_t width = 0;
};

/// Parses the header of a Verilated model's VCD and returns all declared signals except reals.
std::vector<VcdSignalDeclaration> parse_vcd_signals(const std::string& vcd_text);

}  // namespace nearsim
