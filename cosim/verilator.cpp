#include "nearsim/cosim/verilator.h"

#include <fmt/format.h>

#include "nearsim/core/file.h"

namespace nearsim {
namespace {

constexpr double min_verilator_version = 5.006;

Verilator inspect_installation(const SourceLocation& location) {
    const ToolResult root = run_tool({"verilator", "--getenv", "VERILATOR_ROOT"}, location);
    if (root.status != 0)
        throw std::runtime_error(fmt::format("verilator does not run:\n{:.1500}", root.err));
    Verilator verilator;
    verilator.include_directory = root.out.substr(0, root.out.find('\n')) + "/include";
    verilator.config_header = read_file(verilator.include_directory + "/verilated_config.h");
    const std::string_view definition = "#define VERILATOR_VERSION \"";
    if (const size_t offset = verilator.config_header.find(definition); offset != std::string::npos)
        verilator.version = std::stod(verilator.config_header.substr(offset + definition.size()));
    if (verilator.version < min_verilator_version) {
        location.fail(fmt::format("co-simulation needs Verilator {} or later, but the PATH has {:.3f}",
                                  min_verilator_version, verilator.version));
    }
    return verilator;
}

}  // namespace

const Verilator& Verilator::find(const SourceLocation& location) {
    static const Verilator verilator = inspect_installation(location);
    return verilator;
}

ToolResult Verilator::run(StringList arguments, const StringList& extra_arguments,
                          const SourceLocation& location) const {
    arguments.insert(arguments.begin(), {"verilator", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--no-timing",
                                         "--timescale-override", "1ps/1ps", "--unroll-count", "256"});
    arguments.append_range(extra_arguments);
    return run_tool(arguments, location);
}

void Verilator::require_success(const ToolResult& result, const SourceLocation& location) const {
    if (result.status == 0) return;
    const size_t offset = result.err.find("%Error");
    std::string message = result.err.substr(offset == std::string::npos ? 0 : offset);
    message = message.substr(0, message.find("\n%"));
    if (offset == std::string::npos || message.starts_with("%Error: Invalid option")) {
        throw std::runtime_error(fmt::format(
            "Verilator {:.3f} failed before it reported on the RTL:\n{:.1500}", version, message));
    }
    location.fail(fmt::format("Verilator failed to compile the RTL:\n{:.1500}", message));
}

}  // namespace nearsim
