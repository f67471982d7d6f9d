#include "nearsim/cosim/syntax_tree.h"

#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

namespace nearsim {
namespace {

/// Verilator writes its XML with one element a line.
std::string get_xml_attribute(const std::string& line, const std::string& name) {
    const size_t key = line.find(" " + name + "=\"");
    if (key == std::string::npos) return "";
    const size_t first = key + name.size() + 3;
    std::string value = line.substr(first, line.find('"', first) - first);
    for (size_t offset = 0; (offset = value.find("&#", offset)) != std::string::npos; ++offset)
        value.replace(offset, value.find(';', offset) + 1 - offset, 1,
                      static_cast<char>(std::stoul(value.substr(offset + 2))));
    for (const auto& [entity, character] :
         {std::pair{"&apos;", "'"}, {"&quot;", "\""}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}}) {
        for (size_t offset = 0; (offset = value.find(entity, offset)) != std::string::npos; ++offset)
            value.replace(offset, std::strlen(entity), character);
    }
    return value;
}

/// `range` is "left:right", or empty for a scalar. Returns 0 for a type that is not a vector, such as `real`.
size_t get_vector_width(const std::string& keyword, const std::string& range) {
    if (range.empty()) return keyword == "logic" || keyword == "bit" ? 1 : 0;
    return 1 + std::abs(std::stol(range) - std::stol(range.substr(range.find(':') + 1)));
}

using JsonTypes = std::map<std::string, const nlohmann::json*>;

/// Follows typedefs and enums to their base type.
size_t get_json_type_width(const JsonTypes& types, const std::string& address) {
    const auto found = types.find(address);
    if (found == types.end()) return 0;
    const nlohmann::json& type = *found->second;
    if (type.at("type") == "BASICDTYPE") return get_vector_width(type.at("keyword"), type.value("range", ""));
    const bool is_alias = type.at("type") == "REFDTYPE" || type.at("type") == "ENUMDTYPE";
    return is_alias ? get_json_type_width(types, type.at("refDTypep")) : 0;
}

}  // namespace

ModuleDeclaration parse_xml_tree(const std::string& tree, const std::string& top) {
    ModuleDeclaration module;
    std::istringstream lines(tree);
    StringList port_types;
    bool in_top = false;
    for (std::string line; std::getline(lines, line);) {
        const auto get = [&line](const char* name) { return get_xml_attribute(line, name); };
        if (line.starts_with("    <file ")) module.files.push_back(get("filename"));
        if (line.starts_with("    <module ")) in_top = get("origName") == top;
        if (line.starts_with("    </module>")) in_top = false;
        // The type table follows the modules.
        for (size_t i = 0; line.starts_with("      <basicdtype ") && i < module.ports.size(); ++i) {
            if (port_types[i] != get("id")) continue;
            module.ports[i].width =
                get_vector_width(get("name"), get("left").empty() ? "" : get("left") + ":" + get("right"));
        }
        if (!in_top || !line.starts_with("      <var ")) continue;
        if (get("param") == "true") module.parameters.push_back(get("name"));
        if (get("dir").empty()) continue;
        module.ports.push_back({get("name"), get("dir")});
        port_types.push_back(get("dtype_id"));
    }
    return module;
}

ModuleDeclaration parse_json_tree(const std::string& tree, const std::string& metadata,
                                  const std::string& top) {
    ModuleDeclaration module;
    const nlohmann::json files = nlohmann::json::parse(metadata).at("files");
    for (const nlohmann::json& file : files) module.files.push_back(file.at("filename"));

    const nlohmann::json netlist = nlohmann::json::parse(tree);
    JsonTypes types;
    for (const nlohmann::json& table : netlist.at("miscsp")) {
        if (table.at("type") != "TYPETABLE") continue;
        for (const nlohmann::json& type : table.at("typesp")) types[type.at("addr")] = &type;
    }
    for (const nlohmann::json& candidate : netlist.at("modulesp")) {
        if (candidate.at("origName") != top) continue;
        for (const nlohmann::json& statement : candidate.at("stmtsp")) {
            if (statement.at("type") != "VAR") continue;
            if (statement.at("varType") == "GPARAM") module.parameters.push_back(statement.at("name"));
            std::string direction = statement.at("direction");
            if (direction == "NONE") continue;
            for (char& character : direction) character = static_cast<char>(std::tolower(character));
            module.ports.push_back(
                {statement.at("name"), direction, get_json_type_width(types, statement.at("dtypep"))});
        }
    }
    return module;
}

}  // namespace nearsim
