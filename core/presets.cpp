#include "nearsim/core/presets.h"

#include <fmt/format.h>

#include "nearsim/core/paths.h"
#include "nearsim/core/yaml.h"

namespace nearsim {
namespace {

constexpr int max_extends_depth = 16;

bool is_file_name(const Node& name) { return name.text.ends_with(".yaml") || name.text.ends_with(".yml"); }

Node load_document(std::string_view directory, const Node& name, int layer) {
    if (name.kind != Node::Kind::scalar) name.fail("expected a preset name or a file path");
    if (directory.empty() || is_file_name(name)) {
        const auto file = read_path(name);
        if (!std::filesystem::exists(file)) name.fail(fmt::format("{} does not exist", file.string()));
        return load_yaml(file, layer);
    }
    for (const BuiltInFile& file : get_built_in_files()) {
        if (file.directory != directory || file.name != name.text) continue;
        return parse_yaml(std::string(file.text),
                          {fmt::format("{}/{}.yaml", directory, file.name), 1, {}, layer});
    }
    name.fail(format_unknown_name("preset", name.text, get_preset_names(directory)));
}

}  // namespace

std::vector<std::string> get_preset_names(std::string_view directory) {
    std::vector<std::string> names;
    for (const BuiltInFile& file : get_built_in_files()) {
        if (file.directory == directory) names.emplace_back(file.name);
    }
    return names;
}

Node resolve_extends(std::string_view directory, Node document) {
    if (document.find("extends") == nullptr) return document;
    const Node name = document.extract("extends");
    const int layer = document.location.layer - 1;
    if (layer < -max_extends_depth)
        name.fail(fmt::format("'extends' forms a cycle or exceeds the maximum depth of {} files",
                              max_extends_depth));
    Node base = resolve_extends(directory, load_document(directory, name, layer));
    base.overlay(document);
    return base;
}

Node load_preset(std::string_view directory, const Node& name) {
    return resolve_extends(directory, load_document(directory, name, 0));
}

Node resolve_preset_name(const Node& name) { return is_file_name(name) ? write_path(read_path(name)) : name; }

}  // namespace nearsim
