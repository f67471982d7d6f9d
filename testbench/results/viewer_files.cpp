#include "nearsim/testbench/results/viewer_files.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "nearsim/core/file.h"
#include "nearsim/cosim/tools.h"
#include "nearsim/cosim/vcd_header.h"

namespace nearsim {
namespace {

/// Quotes `path` as one shell argument.
std::string quote_shell_argument(const std::filesystem::path& path) {
    std::string text = path.string().starts_with('-') ? "./" + path.string() : path.string();
    const auto is_safe_character = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::strchr("./_-", c) != nullptr;
    };
    if (std::ranges::all_of(text, is_safe_character)) return text;
    std::string quoted = "'";
    for (const char character : text)
        quoted += character == '\'' ? std::string(R"('\'')") : std::string(1, character);
    return quoted + "'";
}

}  // namespace

void write_save_file(const std::filesystem::path& path, const std::filesystem::path& dump,
                     const std::vector<std::vector<std::string>>& groups, Tick from, Tick marker) {
    OutputFile file(path);
    // The line that starts with `*` holds the zoom level (log2) and the marker time.
    file.print("[size] 1400 900\n[sst_width] 200\n[signals_width] 300\n");
    file.print("[dumpfile] \"{}\"\n[timestart] {}\n*-14.0 {}\n", dump.filename().string(), from,
               static_cast<int64_t>(marker));
    for (const std::vector<std::string>& group : groups) {
        std::string scope;
        for (const std::string& signal : group) {
            // The flags after @: 200 is a caption, 24 is decimal, 28 is binary. GTKWave shows only the last
            // component of a signal name, so a caption shows the scope.
            const std::string signal_scope = signal.substr(0, signal.rfind('.'));
            if (std::exchange(scope, signal_scope) != signal_scope)
                file.print("@200\n-{}\n", signal_scope.substr(signal_scope.find('.') + 1));
            file.print("@{}\n{}\n", signal.ends_with(']') ? 24 : 28, signal);
        }
    }
    file.close();
}

std::filesystem::path convert_to_fst(ResultDirectory& directory, const std::filesystem::path& dump) {
    std::filesystem::path converted = directory.register_output_file("wave.fst");
    const ToolResult result =
        run_tool({"vcd2fst", absolute(dump), absolute(converted)}, {"waveform.format", 0, {}});
    if (result.status != 0 || !exists(converted))
        throw std::runtime_error("vcd2fst failed: " + result.out + result.err);
    remove(dump);
    return converted;
}

std::string write_divergence(ResultDirectory& directory, const Divergence& divergence) {
    const std::filesystem::path dump = directory.register_output_file("divergence.vcd"),
                                save_file = directory.register_output_file("divergence.gtkw");
    write_file(dump, divergence.vcd_text);
    std::vector<std::vector<std::string>> groups(divergence.scopes.size());
    for (const VcdSignalDeclaration& signal : parse_vcd_signals(divergence.vcd_text)) {
        const auto scope = std::ranges::find(divergence.scopes, signal.scope);
        if (scope != divergence.scopes.end() && signal.width <= 128 &&
            !(signal.scope == top_scope && is_pin_vector(signal.name)))
            groups[scope - divergence.scopes.begin()].push_back(signal.scope + "." + signal.name +
                                                                signal.range);
    }
    // GTKWave's initial view is about 65 ns wide and must include the mismatch.
    const Tick pre_trigger_time =
        std::min<Tick>(divergence.failure_time - divergence.dump_start_time, 44'000);
    write_save_file(save_file, dump, groups, divergence.failure_time - pre_trigger_time,
                    divergence.failure_time);
    return fmt::format("\n  to view the mismatch: gtkwave {} {}", quote_shell_argument(dump),
                       quote_shell_argument(save_file));
}

}  // namespace nearsim
