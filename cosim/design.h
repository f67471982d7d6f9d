#pragma once

#include <memory>

#include "nearsim/cosim/harness/model.h"
#include "nearsim/cosim/interface.h"
#include "nearsim/cosim/tools.h"
#include "nearsim/system/rtl_options.h"

namespace nearsim {

/// The ports and parameters of a user's module, as elaborated by Verilator.
struct UserModule {
    struct Port {
        std::string name;
        std::string direction;  ///< input, output or inout
        size_t width = 0;       ///< 0 if the type is not a simple bit vector

        bool is_input() const { return direction == "input"; }
    };

    UserModule(const UserRtl& rtl, const Interface& replaced);

    std::string name;
    std::vector<Port> ports;
    std::vector<std::pair<std::string, std::string>> parameters;  ///< names and Verilog literals
    StringList arguments;                                         ///< Verilator arguments for the module
    std::string contents;                                         ///< concatenation of all source files
};

/// The RTL of a block inside the wrapper `nearsim_top`, whose ports are the input and output vectors of the
/// Interface.
struct RtlDesign {
    /// `lane_interface` is the interface of one BDU, or null if the block has no BDUs.
    RtlDesign(const Interface& interface, const RtlOptions& options, const Interface* lane_interface);

    /// Verilates the design unless it is cached, and loads the model. `seed` seeds the random initial state.
    std::unique_ptr<Model> load_model(const std::string& block, int seed) const;

    std::string verilog_text;  ///< generated and built-in RTL, without the user's files
    std::string defines;       ///< the user's macros as `define lines
    StringList verilator_arguments;
    std::string user_source_text;
    SourceLocation location;
    uint64_t missing_ready_mask = 0;  ///< bit i: stream i has no ready port, so it cannot be stalled
    uint64_t missing_valid_mask = 0;  ///< bit i: stream i has no valid port, so it is unconnected
    /// Set with replaces=bdu. Output word 1: bits 31:0 hold the 1-based index of the first lane with an
    /// unexpected out_valid; bits 63:32 hold that of the first stalled lane.
    bool has_lane_status = false;
};

}  // namespace nearsim
