#pragma once

#include <optional>

#include "nearsim/algorithms/random.h"
#include "nearsim/core/node.h"

namespace nearsim {

/// The limit on points * seeds.
inline constexpr size_t max_sweep_runs = 100'000;
inline constexpr size_t max_swept_keys = 256;

/// A swept key and its values, given as a list or a range.
class Axis {
public:
    /// Parses the axes of a map whose keys are dotted, nested, or both.
    static std::vector<Axis> read_all(const Node& map);

    Axis(std::string dotted_key, const Node& node);

    /// Throws an InputError for a range without `step`, `factor` or `count`.
    const std::vector<Node>& get_values() const;
    size_t get_value_count() const { return values_.size(); }
    Node sample_value(Random& random) const;

    std::string key;
    SourceLocation location;

private:
    void read_range(const Node& range);
    void enumerate_values(const Node& range);
    Node make_value_node(double value) const;
    /// Returns the value at `fraction` of the interval [from_, to_ + end_extension], on the axis's scale.
    double interpolate(double fraction, double end_extension) const;

    std::vector<Node> values_;
    double from_ = 0;
    double to_ = 0;
    std::string unit_;
    bool is_integer_ = false;
    bool logarithmic_ = false;
};

}  // namespace nearsim
