#include "nearsim/core/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nearsim/core/paths.h"
#include "nearsim/core/quantity.h"

namespace nearsim {
namespace {

[[noreturn]] void throw_invalid_value(const Node& node, const std::string& name, const std::string& allowed) {
    std::string actual = fmt::format("'{:.60}'", node.text);
    if (node.kind == Node::Kind::null) actual = "empty";
    if (node.kind == Node::Kind::list) actual = "a list";
    if (node.kind == Node::Kind::map) actual = "a map";
    node.fail(fmt::format("'{}' must be {}, not {}", name, allowed, actual));
}

const std::string& get_scalar_text(const Node& node, const std::string& name, const std::string& allowed) {
    if (node.kind != Node::Kind::scalar) throw_invalid_value(node, name, allowed);
    return node.text;
}

std::optional<bool> parse_flag(const Node& node) {
    if (node.kind != Node::Kind::scalar) return std::nullopt;
    std::string word = node.text;
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "no" || word == "off") return false;
    return std::nullopt;
}

std::vector<Node> to_items(const Node& node) {
    return node.kind == Node::Kind::list ? node.items : std::vector{node};
}

std::string format_inline(const Node& node) {
    if (node.kind != Node::Kind::list) return node.text;
    std::vector<std::string> items(node.items.size());
    std::ranges::transform(node.items, items.begin(), format_inline);
    return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace

std::string Parameters::NumberSpec::format_range() const {
    return fmt::format("{} to {}{}", format_quantity(range.min, unit), format_quantity(range.max, unit),
                       unit.empty() || format_quantity(1, unit) != "1" ? "" : " " + unit);
}

long double Parameters::NumberSpec::read(const Node& node, StringRef name) const {
    std::string expected = (is_integer ? "an integer from " : "a number from ") + format_range();
    if (unit == "B") expected += " (KiB, MiB and GiB are powers of 1024; kB, MB and GB are powers of 1000)";
    auto value = parse_quantity(get_scalar_text(node, name, expected), unit);
    if (value && !is_integer) value = static_cast<double>(*value);
    if (!value || *value < range.min || *value > range.max || (is_integer && *value != std::floor(*value))) {
        throw_invalid_value(node, name, expected);
    }
    return *value;
}

void Parameters::add_number_parameter(StringRef name, const NumberSpec& kind, StringRef help,
                                      const std::function<long double()>& get,
                                      const std::function<void(long double)>& set) {
    add({name, help, kind.format_range(), [=](const Node& node) { set(kind.read(node, name)); },
         [=] { return Node::make_scalar(format_quantity(get(), kind.unit)); }});
}

void Parameters::add_choice_parameter(StringRef name, const std::vector<std::string>& names, StringRef help,
                                      const std::function<size_t()>& get,
                                      const std::function<void(size_t)>& set) {
    const std::string allowed = fmt::format("{}", fmt::join(names, ", "));
    const auto read = [=](const Node& node) {
        auto found = std::ranges::find(names, get_scalar_text(node, name, "one of " + allowed));
        // YAML 1.1 tools rewrite `off` and `no` as `false`.
        if (const auto flag = parse_flag(node); flag && found == names.end())
            found = std::ranges::find(names, flag, [](StringRef choice_name) {
                return parse_flag(Node::make_scalar(choice_name));
            });
        if (found == names.end()) node.fail(format_unknown_name(name, node.text, names));
        set(found - names.begin());
    };
    add({name, help, allowed, read, [=] { return Node::make_scalar(names.at(get())); }});
}

void Parameters::flag(StringRef name, bool& value, StringRef help) {
    const auto read = [&value, name](const Node& node) {
        const auto flag = parse_flag(node);
        if (!flag) throw_invalid_value(node, name, "true or false");
        value = *flag;
    };
    add({name, help, "true, false", read, [&value] { return Node::make_scalar(value ? "true" : "false"); }});
}

void Parameters::text(StringRef name, std::string& value, StringRef help) {
    add({name, help, "text",
         [&value, name](const Node& node) { value = get_scalar_text(node, name, "text"); },
         [&value] { return value.empty() ? Node{} : Node::make_scalar(value); }});
}

void Parameters::add_string_list(StringRef name, std::vector<std::string>& values, StringRef help) {
    const auto read = [&values, name](const Node& node) {
        values.clear();
        for (const Node& item : to_items(node))
            values.push_back(get_scalar_text(item, name, "a list of names"));
    };
    const auto write = [&values] {
        Node list = Node::make_list();
        for (const std::string& value : values) list.items.push_back(Node::make_scalar(value));
        return list;
    };
    add({name, help, "list", read, write});
}

void Parameters::add_number_list(StringRef name, std::vector<double>& values, Range range, StringRef unit,
                                 StringRef help) {
    const NumberSpec kind{range, unit, false};
    const auto read = [&values, name, kind](const Node& node) {
        values.clear();
        for (const Node& item : to_items(node)) values.push_back(static_cast<double>(kind.read(item, name)));
    };
    const auto write = [&values, unit] {
        Node list = Node::make_list();
        for (const double value : values)
            list.items.push_back(Node::make_scalar(format_quantity(value, unit)));
        return list;
    };
    add({name, help, "list of " + kind.format_range(), read, write});
}

void Parameters::path(StringRef name, std::filesystem::path& value, StringRef help) {
    const auto read = [&value, name](const Node& node) {
        if (get_scalar_text(node, name, "a path").empty()) throw_invalid_value(node, name, "a path");
        value = read_path(node);
    };
    add({name, help, "path", read, [&value] { return value.empty() ? Node{} : write_path(value); }});
}

void Parameters::rule(StringRef name, std::function<bool()> condition, StringRef message) {
    rules_.push_back({name, std::move(condition), message});
}

void Parameters::add_filter(StringRef name, std::function<bool(const Node&)> accept) {
    auto& read = std::ranges::find(parameters_, name, &Parameter::name)->read;
    read = [filter = std::move(accept), unfiltered_read = std::move(read)](const Node& node) {
        if (filter(node)) unfiltered_read(node);
    };
}

void Parameters::make_optional(StringRef name, bool& is_enabled) {
    make_optional(
        name, [&is_enabled] { return is_enabled; }, [&is_enabled](bool value) { is_enabled = value; });
}

void Parameters::make_optional(StringRef name, const std::function<bool()>& is_enabled,
                               const std::function<void(bool)>& set_enabled) {
    Parameter& parameter = *std::ranges::find(parameters_, name, &Parameter::name);
    parameter.allowed = "section or false";
    parameter.read = [set_enabled, read_section = std::move(parameter.read)](const Node& node) {
        const std::optional<Node> keys = get_enabled_section(node);
        set_enabled(keys.has_value());
        if (keys) read_section(*keys);
    };
    parameter.write = [is_enabled, write_section = std::move(parameter.write)] {
        return is_enabled() ? write_section() : Node::make_scalar("false");
    };
}

std::optional<Node> Parameters::get_enabled_section(const Node& node) {
    const auto flag = parse_flag(node);
    if (node.kind == Node::Kind::null || flag == false) return std::nullopt;
    if (!flag) return node;
    Node empty = Node::make_map();
    empty.location = node.location;
    return empty;
}

bool Parameters::has_key(StringRef name) const {
    return std::ranges::contains(parameters_, name, &Parameter::name);
}

void Parameters::read(const Node& map) const {
    std::vector<std::string> names(parameters_.size());
    std::ranges::transform(parameters_, names.begin(), &Parameter::name);
    if (map.kind != Node::Kind::map && map.kind != Node::Kind::null) {
        map.fail(fmt::format("expected a map; valid keys: {}", fmt::join(names, ", ")));
    }
    Node values = map;
    for (const auto& [first, second] : exclusive_keys_) values.resolve_exclusive_keys(first, second);
    for (size_t i = 0; i < values.keys.size(); ++i) {
        if (!has_key(values.keys[i])) values.items[i].fail(format_unknown_name("key", values.keys[i], names));
    }
    // Read in declaration order, so that a key may depend on earlier keys.
    for (const Parameter& parameter : parameters_) {
        if (const Node* value = values.find(parameter.name)) parameter.read(*value);
    }
    for (const Rule& rule : rules_) {
        if (rule.condition()) continue;
        std::string message = fmt::format("'{}' {}", rule.name, rule.message);
        if (const Node* value = values.find(rule.name); value != nullptr && value->kind == Node::Kind::scalar)
            message += fmt::format(" ({}={:.60})", rule.name, value->text);
        values.nearest(rule.name).fail(message);
    }
}

Node Parameters::write() const {
    Node map = Node::make_map();
    for (const Parameter& parameter : parameters_) {
        Node value = parameter.write();
        if (value.kind != Node::Kind::null) map.put(parameter.name, std::move(value));
    }
    return map;
}

std::vector<ParameterDoc> Parameters::describe() const {
    std::vector<ParameterDoc> docs;
    for (const Parameter& parameter : parameters_) {
        docs.push_back({parameter.name, format_inline(parameter.write()), parameter.allowed, parameter.help});
        if (!parameter.children) continue;
        for (ParameterDoc& child : parameter.children()) {
            child.name = parameter.name + "." + child.name;
            docs.push_back(std::move(child));
        }
    }
    return docs;
}

void Parameters::assign_imports(const Sizes& sizes) const {
    for (const SharedVariable& variable : imports_) {
        if (const auto found = sizes.find(variable.name); found != sizes.end()) variable.set(found->second);
    }
}

Sizes to_sizes(const std::vector<SharedVariable>& variables) {
    Sizes sizes;
    for (const SharedVariable& variable : variables) sizes[variable.name] = variable.get();
    return sizes;
}

}  // namespace nearsim
