#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "nearsim/core/presets.h"

namespace nearsim {

/// Returns the SystemVerilog sources of `rtl/` and the files of `rtl/harness/`, which are embedded in the
/// library.
std::span<const BuiltInFile> get_builtin_rtl();
std::string_view get_builtin_rtl(std::string_view name);

using StringList = std::vector<std::string>;

struct ToolResult {
    int status;  ///< exit status, or 128 + the signal number
    std::string out, err;
};

/// Runs a program from the PATH without a shell and waits for it to exit. Throws an InputError at `location`
/// if the program is not found.
ToolResult run_tool(const StringList& command, const SourceLocation& location);

/// Returns the cache directory for `key`, and calls `build` to populate it on a cache miss. A file lock
/// serialises processes that request the same entry. The cache root is $NEARSIM_CACHE, or `nearsim` in the
/// user's cache directory.
std::filesystem::path get_or_build_cache_entry(
    const std::string& kind, const std::string& key,
    const std::function<void(const std::filesystem::path&)>& build);

}  // namespace nearsim
