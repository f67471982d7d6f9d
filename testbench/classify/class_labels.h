#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace nearsim {

/// Assigns class indices to training labels: in numeric order if all labels are numbers (so "1" and "1.0" are
/// one class), otherwise in lexicographic order.
class ClassLabels {
public:
    /// The class index of a label that is not in the training set.
    static constexpr uint32_t unknown_class = UINT32_MAX;

    ClassLabels() = default;
    explicit ClassLabels(std::span<const std::string> training_labels);

    size_t size() const { return names_.size(); }
    /// Returns the class names, each spelt as its first occurrence in the training set.
    const std::vector<std::string>& get_names() const { return names_; }
    std::vector<uint32_t> get_class_indices(std::span<const std::string> labels) const;

private:
    /// Sort key: the value of a numeric label, otherwise the label text.
    using Key = std::pair<double, std::string>;
    Key make_key(const std::string& label) const;

    bool numeric_ = true;
    std::vector<std::string> names_;
    std::map<Key, uint32_t> classes_;
};

}  // namespace nearsim
