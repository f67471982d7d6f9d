#pragma once

#include <string>
#include <vector>

#include "nearsim/core/clock.h"
#include "nearsim/core/error.h"

namespace nearsim {

/// Thrown when the RTL mismatches its TLM reference model, violates the handshake protocol, or times out.
struct Divergence : CheckError {
    using CheckError::CheckError;

    Tick dump_start_time = 0;  ///< time of the first VCD sample
    Tick failure_time = 0;
    std::string vcd_text;             ///< VCD of the block around `failure_time`
    std::vector<std::string> scopes;  ///< VCD scopes to open in the waveform viewer
};

}  // namespace nearsim
