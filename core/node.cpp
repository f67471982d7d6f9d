#include "nearsim/core/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "nearsim/core/error.h"

namespace nearsim {
namespace {

size_t compute_edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j) {
            const size_t substitution_cost =
                diagonal + (std::tolower(static_cast<unsigned char>(character)) ==
                                    std::tolower(static_cast<unsigned char>(b[j - 1]))
                                ? 0
                                : 1);
            diagonal = row[j];
            row[j] = std::min({substitution_cost, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string SourceLocation::to_string() const {
    return line > 0 ? fmt::format("{}:{}", source, line) : source;
}

Node Node::make_scalar(std::string text) {
    Node node;
    node.kind = Kind::scalar;
    node.text = std::move(text);
    return node;
}

Node Node::make_list(std::vector<Node> items) {
    Node node;
    node.kind = Kind::list;
    node.items = std::move(items);
    return node;
}

Node Node::make_map() {
    Node node;
    node.kind = Kind::map;
    return node;
}

const Node* Node::find(std::string_view key) const {
    const auto found = std::find(keys.begin(), keys.end(), key);
    return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

const Node& Node::nearest(std::string_view dotted_key) const {
    const size_t dot = dotted_key.find('.');
    const Node* child = find(dotted_key.substr(0, dot));
    if (child == nullptr) return *this;
    return dot == std::string_view::npos ? *child : child->nearest(dotted_key.substr(dot + 1));
}

Node& Node::put(const std::string& key, Node value) {
    if (kind != Kind::map) items.clear();
    kind = Kind::map;
    if (const Node* existing = find(key)) return items[existing - items.data()] = std::move(value);
    keys.push_back(key);
    return items.emplace_back(std::move(value));
}

Node Node::extract(std::string_view key) {
    const Node* found = find(key);
    if (found == nullptr) return {};
    const auto index = found - items.data();
    Node value = std::move(items[index]);
    keys.erase(keys.begin() + index);
    items.erase(items.begin() + index);
    return value;
}

void Node::put_at_dotted_key(std::string_view dotted_key, Node value) {
    const size_t dot = dotted_key.find('.');
    const std::string key(dotted_key.substr(0, dot));
    if (key.empty()) value.fail("a dotted key has an empty component");
    if (kind == Kind::list) value.fail(fmt::format("'{}' is inside a list; set the whole list", key));
    if (dot == std::string_view::npos) {
        put(key, std::move(value));
        return;
    }
    if (find(key) == nullptr) put(key, make_map()).location = value.location;
    Node& child = items[find(key) - items.data()];
    child.location.layer = value.location.layer;
    child.put_at_dotted_key(dotted_key.substr(dot + 1), std::move(value));
}

void Node::overlay(const Node& overrides) {
    if (kind != Kind::map || overrides.kind != Kind::map) {
        *this = overrides;
        return;
    }
    location = overrides.location;
    for (size_t i = 0; i < overrides.keys.size(); ++i) {
        if (const Node* base = find(overrides.keys[i])) {
            items[base - items.data()].overlay(overrides.items[i]);
        } else {
            put(overrides.keys[i], overrides.items[i]);
        }
    }
}

void Node::resolve_exclusive_keys(std::string_view first, std::string_view second) {
    const Node* a = find(first);
    const Node* b = find(second);
    if (a == nullptr || b == nullptr) return;
    if (a->location.layer == b->location.layer)
        b->fail(fmt::format("'{}' and '{}' are mutually exclusive", first, second));
    extract(a->location.layer < b->location.layer ? first : second);
}

void SourceLocation::fail(std::string_view message) const {
    if (source.empty()) throw InputError(std::string(message));
    throw InputError(fmt::format("{}: {}", to_string(), message));
}

std::string format_unknown_name(std::string_view category, std::string_view name,
                                const std::vector<std::string>& valid_names) {
    name = name.substr(0, 100);
    std::string message = fmt::format("unknown {} '{}'", category, name);
    if (valid_names.empty()) return message;
    std::vector<std::string> completions;
    std::ranges::copy_if(valid_names, std::back_inserter(completions), [&](const std::string& candidate) {
        return name.size() >= 3 && candidate.starts_with(name);
    });
    if (!completions.empty() && completions.size() <= 4)
        return fmt::format("{}; did you mean '{}'?", message, fmt::join(completions, "' or '"));
    const auto& nearest =
        *std::min_element(valid_names.begin(), valid_names.end(), [&](const auto& a, const auto& b) {
            return compute_edit_distance(name, a) < compute_edit_distance(name, b);
        });
    if (compute_edit_distance(name, nearest) <= 1 + nearest.size() / 3) {
        return fmt::format("{}; did you mean '{}'?", message, nearest);
    }
    return fmt::format("{}; the closest match is '{}'; valid names: {}", message, nearest,
                       fmt::join(valid_names, ", "));
}

}  // namespace nearsim
