#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace nearsim {

/// The source location of a configuration value.
struct SourceLocation {
    std::string source;               ///< a file, or an option such as "--set k"
    int line = 0;                     ///< 0 when the source has no lines
    std::filesystem::path directory;  ///< base directory of relative paths
    int layer = 0;                    ///< precedence; higher for later `extends` files and options

    std::string to_string() const;
    /// Throws an InputError whose message starts with this location.
    [[noreturn]] void fail(std::string_view message) const;
};

/// A configuration value with its source location. Maps preserve the order of their keys.
struct Node {
    enum class Kind { null, scalar, list, map };

    Kind kind = Kind::null;
    std::string text;
    std::vector<std::string> keys;  ///< map keys, parallel to `items`
    std::vector<Node> items;
    SourceLocation location;

    static Node make_scalar(std::string text);
    static Node make_list(std::vector<Node> items = {});
    static Node make_map();

    const Node* find(std::string_view key) const;
    /// Returns the node at `dotted_key`, or its deepest existing ancestor.
    const Node& nearest(std::string_view dotted_key) const;
    /// Adds or replaces a key.
    Node& put(const std::string& key, Node value);
    /// Removes a key and returns its value, or a null node.
    Node extract(std::string_view key);
    /// Replaces the node at `dotted_key`, creating intermediate maps as needed.
    void put_at_dotted_key(std::string_view dotted_key, Node value);
    /// Merges `overrides` into this node. Maps merge recursively; all other values are replaced.
    void overlay(const Node& overrides);
    /// If both mutually exclusive keys are present, removes the one from the lower layer. Throws InputError
    /// if they are in the same layer.
    void resolve_exclusive_keys(std::string_view first, std::string_view second);

    [[noreturn]] void fail(std::string_view message) const { location.fail(message); }
};

/// Formats "unknown key 'x'; did you mean 'y'?". Lists all `valid_names` if there is no close match.
std::string format_unknown_name(std::string_view category, std::string_view name,
                                const std::vector<std::string>& valid_names);

}  // namespace nearsim
