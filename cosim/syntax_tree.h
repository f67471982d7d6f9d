#pragma once

#include "nearsim/cosim/design.h"

namespace nearsim {

/// What Verilator's syntax tree says about a top module.
struct ModuleDeclaration {
    StringList files;  ///< every file that was read, and pseudo-files such as "<built-in>"
    StringList parameters;
    std::vector<UserModule::Port> ports;
};

/// Reads the output of `--xml-only`, which current releases no longer have.
ModuleDeclaration parse_xml_tree(const std::string& tree, const std::string& top);
/// Reads the two outputs of `--json-only`, which Verilator 5.006 does not have.
ModuleDeclaration parse_json_tree(const std::string& tree, const std::string& metadata,
                                  const std::string& top);

}  // namespace nearsim
