#include "nearsim/testbench/classify/class_labels.h"

#include <algorithm>
#include <cmath>

#include "nearsim/io/text.h"

namespace nearsim {
namespace {

/// Returns the numeric value of `label`, or nullopt from 2^53 on, where distinct labels can round to the same
/// double.
std::optional<double> parse_label_value(const std::string& label) {
    const auto value = parse_number(label);
    return value && std::abs(*value) < 0x1p53 ? value : std::nullopt;
}

}  // namespace

ClassLabels::ClassLabels(std::span<const std::string> training_labels)
    : numeric_(std::ranges::all_of(training_labels,
                                   [](const auto& label) { return parse_label_value(label).has_value(); })) {
    std::map<Key, const std::string*> first_spelling;
    for (const std::string& label : training_labels) first_spelling.try_emplace(make_key(label), &label);
    for (const auto& [key, label] : first_spelling) {
        classes_[key] = names_.size();
        names_.push_back(*label);
    }
}

ClassLabels::Key ClassLabels::make_key(const std::string& label) const {
    const auto value = numeric_ ? parse_label_value(label) : std::nullopt;
    return value ? Key{*value, ""} : Key{INFINITY, label};
}

std::vector<uint32_t> ClassLabels::get_class_indices(std::span<const std::string> labels) const {
    std::vector<uint32_t> classes;
    classes.reserve(labels.size());
    for (const std::string& label : labels) {
        const auto found = classes_.find(make_key(label));
        classes.push_back(found == classes_.end() ? unknown_class : found->second);
    }
    return classes;
}

}  // namespace nearsim
