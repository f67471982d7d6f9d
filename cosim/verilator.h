#pragma once

#include "nearsim/cosim/tools.h"

namespace nearsim {

/// The Verilator installation on the PATH.
struct Verilator {
    /// A missing Verilator, or one older than 5.006, is an InputError at `location`.
    static const Verilator& find(const SourceLocation& location);

    /// Runs Verilator with the options that every nearsim invocation shares.
    ToolResult run(StringList arguments, const StringList& extra_arguments,
                   const SourceLocation& location) const;
    /// Reports a failed run: an error in the RTL as an InputError at `location`, any other as a
    /// runtime_error.
    void require_success(const ToolResult& result, const SourceLocation& location) const;

    std::string include_directory;
    std::string config_header;  ///< the text of verilated_config.h, which identifies the build
    double version = 0;         ///< such as 5.006
};

}  // namespace nearsim
