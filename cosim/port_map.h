#pragma once

#include <set>

#include "nearsim/cosim/design.h"

namespace nearsim {

/// One port of an Interface.
struct Pin {
    std::string name;
    size_t width;
    bool is_input;
    size_t offset;  ///< bit offset in the input or output vector
};
/// Returns all ports of `interface` except `clk`.
std::vector<Pin> get_pins(const Interface& interface);

/// Connects a user's module to signals named after the ports of an Interface. A port without an entry in
/// `ports` connects to the signal of the same name. Undriven outputs are tied off: `ready` to 1, all other
/// bits to 0.
class PortMap {
public:
    PortMap(const UserModule& module, const UserRtl& rtl, const Interface& interface);

    bool is_connected(const std::string& signal) const { return connected_signals_.contains(signal); }

    std::string verilog_text;  ///< the `dut` instance and the assignments of its outputs

private:
    /// `[~]signal[high:low]`
    struct Slice {
        bool inverted;
        const Pin* pin;
        size_t low, width;
    };

    std::string connect_port(const UserModule::Port& port, const Node& target);
    Slice parse_slice(const Node& target) const;
    void tie_off_outputs();

    std::vector<Pin> pins_;
    std::set<std::string> connected_signals_;
    std::map<std::string, std::vector<bool>> driven_;
};

bool is_verilog_number(const std::string& text);

}  // namespace nearsim
