#include "nearsim/core/policy.h"

#include <fmt/format.h>

#include <algorithm>

namespace nearsim {

Parameter PolicyChoice::key(const std::string& name, const std::string& help) {
    return {name, help, fmt::format("{}", fmt::join(get_valid_names(), ", ")),
            [this, name](const Node& node) { read(node, name); }, [this] { return write(); }};
}

std::vector<std::string> PolicyChoice::get_valid_names() const {
    std::vector<std::string> valid_names{default_name_};
    for (const auto& [name, type] : Registry<PolicyType>::get_entries()) {
        if (type.kind == kind_) valid_names.push_back(name);
    }
    return valid_names;
}

void PolicyChoice::read(Node node, const std::string& key) {
    const bool has_keys = node.kind == Node::Kind::map;
    if (!has_keys || node.find("type") != nullptr) {
        const Node type = has_keys ? node.extract("type") : node;
        if (type.kind != Node::Kind::scalar) type.fail(fmt::format("'{}' must name a policy", key));
        const std::vector<std::string> valid_names = get_valid_names();
        if (!std::ranges::contains(valid_names, type.text))
            type.fail(format_unknown_name(key, type.text, valid_names));
        if (type.text != name_) {
            name_ = type.text;
            config_ = name_ == default_name_ ? nullptr
                                             : Registry<PolicyType>::get_entries().at(name_).make_config();
        }
    }
    if (!has_keys) return;
    if (config_) return Parameters::from_config(*config_).read(node);
    if (!node.keys.empty())
        node.items[0].fail(fmt::format("{} '{}' has no key '{:.60}'", key, name_, node.keys[0]));
}

Node PolicyChoice::write() const {
    if (!config_) return Node::make_scalar(name_);
    Node node;
    node.put("type", Node::make_scalar(name_));
    node.overlay(Parameters::from_config(*config_).write());
    return node;
}

}  // namespace nearsim
