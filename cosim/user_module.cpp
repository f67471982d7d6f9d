#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "nearsim/core/file.h"
#include "nearsim/cosim/port_map.h"
#include "nearsim/cosim/syntax_tree.h"
#include "nearsim/cosim/verilator.h"

namespace nearsim {
namespace {

std::string resolve_parameter_value(const Node& value, const Interface& replaced) {
    for (const auto& [name, number] : replaced.parameters) {
        if (name == value.text) return std::to_string(number);
    }
    if (is_verilog_number(value.text)) return value.text;
    if (value.text.size() >= 2 && value.text.front() == '"' &&
        value.text.find_first_of("\"\\\n", 1) == value.text.size() - 1)
        return value.text;
    StringList known;
    for (const auto& parameter : replaced.parameters) known.push_back(parameter.first);
    value.fail("a parameter takes a number, a '\"string\"' or one of nearsim's: " +
               format_unknown_name("parameter", value.text, known));
}

using ParameterValues = std::vector<std::pair<std::string, std::string>>;

/// Verilator reads -G as C would: a leading zero means octal, and a sign cannot come before a base.
StringList make_override_flags(const ParameterValues& parameters) {
    StringList flags;
    for (const auto& [name, value] : parameters) {
        const bool based = value.find('\'') != std::string::npos;
        if (based && value.starts_with('-')) continue;
        flags.push_back(
            fmt::format("-G{}={}{}", name, value.starts_with('0') && !based ? "32'sd" : "", value));
    }
    return flags;
}

/// Elaborates the module `top` with those of `parameters` that it declares.
ModuleDeclaration elaborate_module(const std::string& top, StringList arguments, ParameterValues parameters,
                                   const SourceLocation& location) {
    const Verilator& verilator = Verilator::find(location);
    const bool has_json = verilator.version >= 5.024;
    std::string directory = std::filesystem::temp_directory_path() / "nearsim-XXXXXX";
    if (mkdtemp(directory.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), directory);
    const auto remove = [](const std::string* path) { std::filesystem::remove_all(*path); };
    const std::unique_ptr<const std::string, decltype(remove)> directory_guard(&directory, remove);
    arguments.insert(arguments.end(), {has_json ? "--json-only" : "--xml-only", "--top-module", top, "--Mdir",
                                       directory, "--prefix", "user"});

    ToolResult result = verilator.run(arguments, make_override_flags(parameters), location);
    const std::string error_text = "were not found in the design:";
    if (const size_t offset = result.err.find(error_text); offset != std::string::npos) {
        const size_t first = offset + error_text.size();
        const std::string undeclared = result.err.substr(first, result.err.find('\n', first) - first) + " ";
        std::erase_if(parameters, [&](const auto& parameter) {
            return undeclared.contains(" " + parameter.first + " ");
        });
        result = verilator.run(arguments, make_override_flags(parameters), location);
    }
    verilator.require_success(result, location);
    if (!has_json) return parse_xml_tree(read_file(directory + "/user.xml"), top);
    return parse_json_tree(read_file(directory + "/user.tree.json"),
                           read_file(directory + "/user.tree.meta.json"), top);
}

}  // namespace

UserModule::UserModule(const UserRtl& rtl, const Interface& replaced)
    : name(rtl.top.empty() ? rtl.sources.back().stem().string() : rtl.top) {
    if (!is_verilog_identifier(name)) rtl.location.fail("'top' must name the module");
    for (size_t i = 0; i < rtl.defines.keys.size(); ++i)
        arguments.push_back("-D" + rtl.defines.keys[i] + "=" + rtl.defines.items[i].text);
    for (const auto& directory : rtl.include) arguments.insert(arguments.end(), {"-y", directory});
    arguments.emplace_back("--relative-includes");
    arguments.insert(arguments.end(), rtl.sources.begin(), rtl.sources.end());

    for (size_t i = 0; i < rtl.parameters.keys.size(); ++i)
        parameters.emplace_back(rtl.parameters.keys[i],
                                resolve_parameter_value(rtl.parameters.items[i], replaced));
    for (const auto& [key, value] : replaced.parameters) {
        if (rtl.parameters.find(key) == nullptr) parameters.emplace_back(key, std::to_string(value));
    }
    const ModuleDeclaration found = elaborate_module(name, arguments, parameters, rtl.location);
    ports = found.ports;

    // The text keys the cache, so that a stale model never runs. Verilator also lists names that are no
    // files: "<built-in>", and a path up to its first space.
    for (const std::string& file : found.files) {
        if (std::filesystem::is_regular_file(file)) contents += read_file(file);
    }
    std::erase_if(parameters, [&](const auto& parameter) {
        if (std::ranges::contains(found.parameters, parameter.first)) return false;
        if (const Node* given = rtl.parameters.find(parameter.first))
            given->fail(name + ": " + format_unknown_name("parameter", parameter.first, found.parameters));
        return true;
    });
}

}  // namespace nearsim
