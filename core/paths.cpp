#include "nearsim/core/paths.h"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

namespace nearsim {
namespace {

std::set<std::filesystem::path> resolved_paths;

}  // namespace

std::filesystem::path read_path(const Node& node) {
    std::string path;
    std::filesystem::path directory = node.location.directory;
    if (node.text.contains('\0')) node.fail("a path must not contain a null character");
    const std::string text = node.text.starts_with("~/") ? "${HOME}" + node.text.substr(1) : node.text;
    for (std::string_view remaining = text; !remaining.empty();) {
        if (remaining.starts_with("$${")) {
            path += "${";
            remaining.remove_prefix(3);
        } else if (remaining.starts_with("${")) {
            const size_t close = remaining.find('}');
            if (close == std::string_view::npos) node.fail("unterminated '${' in the path");
            const std::string name(remaining.substr(2, close - 2));
            const char* value = std::getenv(name.c_str());
            if (value == nullptr) node.fail(fmt::format("the environment variable {} is not set", name));
            // A relative path in an environment variable is relative to the working directory.
            if (path.empty()) directory.clear();
            path += value;
            remaining.remove_prefix(close + 1);
        } else {
            path += remaining.front();
            remaining.remove_prefix(1);
        }
    }
    if (path.empty()) node.fail("the path is empty");
    return *resolved_paths.insert(std::filesystem::absolute(directory / path)).first;
}

std::set<std::filesystem::path> take_resolved_paths() { return std::exchange(resolved_paths, {}); }

Node write_path(const std::filesystem::path& path) {
    std::string text = path.string();
    for (size_t position = text.find("${"); position != std::string::npos;
         position = text.find("${", position + 3))
        text.insert(position, "$");
    return Node::make_scalar(text);
}

}  // namespace nearsim
