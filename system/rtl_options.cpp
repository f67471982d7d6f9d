#include "nearsim/system/rtl_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/paths.h"

namespace nearsim {
namespace {

Parameter make_path_list_parameter(const std::string& name, std::vector<std::filesystem::path>& paths,
                                   SourceLocation& location, const std::string& help) {
    const auto read = [&paths, &location, name](const Node& node) {
        location = node.location;
        paths.clear();
        for (const Node& item : node.kind == Node::Kind::list ? std::span(node.items) : std::span(&node, 1)) {
            if (item.kind != Node::Kind::scalar) item.fail("'" + name + "' must be a list of paths");
            if (!std::filesystem::exists(paths.emplace_back(read_path(item))))
                item.fail(paths.back().string() + " does not exist");
        }
    };
    const auto write = [&paths] {
        Node list = paths.empty() ? Node{} : Node::make_list();
        for (const auto& path : paths) list.items.push_back(write_path(path));
        return list;
    };
    return {name, help, "list of paths", read, write};
}

Parameter make_name_map_parameter(const std::string& name, Node& map, const std::string& help) {
    const auto read = [&map, name](const Node& node) {
        if (node.kind != Node::Kind::map && node.kind != Node::Kind::null)
            node.fail("'" + name + "' must be a map");
        for (size_t i = 0; i < node.keys.size(); ++i) {
            if (!is_verilog_identifier(node.keys[i]))
                node.items[i].fail(fmt::format("'{:.60}' is not a valid Verilog identifier", node.keys[i]));
            if (node.items[i].kind == Node::Kind::list || node.items[i].kind == Node::Kind::map)
                node.items[i].fail("'" + node.keys[i] + "' must be a scalar");
            if (node.items[i].text.find_first_of("\r\n") != std::string::npos ||
                node.items[i].text.ends_with('\\'))
                node.items[i].fail("'" + node.keys[i] +
                                   "' must not contain a line break or end with a backslash");
        }
        map = node;
    };
    return {name, help, "map", read, [&map] { return map; }};
}

}  // namespace

bool is_verilog_identifier(const std::string& text) {
    return !text.empty() && text.size() <= 1024 && (std::isalpha(text[0] & 0xff) != 0 || text[0] == '_') &&
           std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '$'; });
}

bool UserRtl::is_unchecked(const std::string& signal) const {
    return std::ranges::contains(unchecked, signal);
}

void UserRtl::declare(Parameters& keys) {
    keys.add(make_path_list_parameter("include", include, location,
                                      "Search directories for `include files and modules"));
    keys.add(make_path_list_parameter("sources", sources, location,
                                      "User Verilog source files; if empty, the built-in RTL is simulated"));
    keys.text("top", top, "Name of the user's top module; the default is the last source file's base name");
    keys.add(make_name_map_parameter(
        "parameters", parameters,
        "Top module parameter values: a number, a string or a built-in parameter name"));
    keys.add(make_name_map_parameter("defines", defines, "Verilog preprocessor macros"));
    keys.add(make_name_map_parameter(
        "ports", ports, "Top module port connections: [~]signal[high:low], a constant, or open"));
    keys.add_string_list("unchecked", unchecked,
                         "Output signals excluded from the comparison; the user's module may omit them");
    keys.rule(
        "top", [this] { return top.empty() || is_verilog_identifier(top); },
        "must be a valid Verilog identifier");
    keys.rule(
        "sources",
        [this] {
            return is_given() || (top.empty() && include.empty() && parameters.keys.empty() &&
                                  defines.keys.empty() && ports.keys.empty() && unchecked.empty());
        },
        "is required when top, include, parameters, defines, ports or unchecked is set");
}

void RtlOptions::declare(Parameters& keys) {
    user.declare(keys);
    keys.choice("replaces", replaces, {"block", "bdu"},
                "Unit that the user's module replaces: the block, or each lane of a BDU array");
    keys.choice("compare", compare, {"auto", "transactions", "cycles"},
                "Comparison with the reference model; auto selects cycles for built-in RTL without stalls, "
                "else transactions");
    keys.number("timeout", timeout, {1, 1e9}, "cycles",
                "Maximum wait for a pending transfer before a timeout is reported");
    keys.number("idle_cycles", idle_cycles, {1, 1e15}, "cycles",
                "Idle time after which the RTL clock is stopped");
    keys.number("window", window, {1, 4096}, "cycles", "Time that divergence.vcd covers before the failure");
    keys.number("export", export_beat_count, {0, 1e9}, "beats",
                "Approximate number of beats to export with a testbench; 0 disables the export");
    keys.rule(
        "replaces", [this] { return replaces == Replaces::block || user.is_given(); }, "requires 'sources'");
}

}  // namespace nearsim
