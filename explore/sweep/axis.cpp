#include "nearsim/explore/sweep/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "nearsim/core/quantity.h"

namespace nearsim {
namespace {

const std::vector<std::string> range_keys{"from", "to", "step", "factor", "count", "scale"};

/// A range has a scalar `from` or `to`. `waveform: {from: [0, 5]}` is a nested key, not a range.
bool is_range(const Node& node) {
    return std::ranges::any_of(std::array{"from", "to"}, [&](const char* key) {
        return node.find(key) != nullptr && node.find(key)->kind == Node::Kind::scalar;
    });
}

void collect_axes(const Node& map, const std::string& prefix, std::vector<Axis>& axes) {
    for (size_t i = 0; i < map.keys.size(); ++i) {
        const Node& node = map.items[i];
        const std::string key = prefix + map.keys[i];
        if (node.kind == Node::Kind::map && !is_range(node)) {
            collect_axes(node, key + ".", axes);
            continue;
        }
        const auto existing = std::ranges::find(axes, key, &Axis::key);
        if (existing == axes.end()) {
            axes.emplace_back(key, node);
        } else if (existing->location.layer == node.location.layer) {
            node.fail(fmt::format("'{}' is given twice, first at {}", key, existing->location.to_string()));
        } else if (existing->location.layer < node.location.layer) {
            *existing = {key, node};
        }
        if (axes.size() > max_swept_keys)
            node.fail(fmt::format("more than {} keys are swept", max_swept_keys));
        size_t value_count = 0;
        for (const Axis& axis : axes) value_count += axis.get_value_count();
        if (value_count > max_sweep_runs + max_swept_keys)
            node.fail(fmt::format("the swept keys have {} values in total, exceeding the limit of {} values",
                                  value_count, max_sweep_runs));
    }
}

double parse_range_number(const Node& node, const std::string& unit) {
    const auto value = parse_quantity(node.text, unit);
    if (!value)
        node.fail(fmt::format("a range requires numbers with the same unit, not '{:.60}'", node.text));
    return static_cast<double>(*value);
}

}  // namespace

std::vector<Axis> Axis::read_all(const Node& map) {
    if (map.kind != Node::Kind::map && map.kind != Node::Kind::null)
        map.fail("expected a map from scenario keys to their values, such as {k: [4, 8]}");
    std::vector<Axis> axes;
    collect_axes(map, "", axes);
    return axes;
}

Axis::Axis(std::string dotted_key, const Node& node) : key(std::move(dotted_key)), location(node.location) {
    if (node.kind == Node::Kind::map) {
        read_range(node);
        return;
    }
    values_ = node.kind == Node::Kind::scalar ? std::vector{node} : node.items;
    if (values_.empty()) node.fail(fmt::format("'{}' has no values", key));
}

void Axis::read_range(const Node& range) {
    for (size_t i = 0; i < range.keys.size(); ++i) {
        if (!std::ranges::contains(range_keys, range.keys[i]))
            range.items[i].fail(format_unknown_name("range key", range.keys[i], range_keys));
    }
    const Node *from = range.find("from"), *to = range.find("to");
    if (from == nullptr || to == nullptr) range.fail("a range requires 'from' and 'to'");
    for (const char* unit : {"", "Hz", "B", "bit", "ns", "pJ"}) {
        if (!parse_quantity(from->text, unit) || !parse_quantity(to->text, unit)) continue;
        unit_ = unit;
        break;
    }
    if (!unit_.empty() && (parse_quantity(from->text, "") || parse_quantity(to->text, "")))
        range.fail(
            fmt::format("from={:.60} and to={:.60} must both have a unit, or neither", from->text, to->text));
    from_ = parse_range_number(*from, unit_);
    to_ = parse_range_number(*to, unit_);
    if (to_ < from_) to->fail(fmt::format("to={:.60} is less than from={:.60}", to->text, from->text));
    const bool has_decimal_point = (from->text + to->text).contains('.');
    is_integer_ =
        from_ == std::floor(from_) && to_ == std::floor(to_) && (!has_decimal_point || !unit_.empty());

    const Node* scale = range.find("scale");
    if (scale != nullptr && scale->text != "linear" && scale->text != "log")
        scale->fail(format_unknown_name("scale", scale->text, {"linear", "log"}));
    logarithmic_ = (scale != nullptr && scale->text == "log") || range.find("factor") != nullptr;
    if (logarithmic_ && from_ <= 0)
        from->fail(fmt::format("from={:.60} must be greater than 0 in a geometric range", from->text));
    enumerate_values(range);
}

void Axis::enumerate_values(const Node& range) {
    const Node *step = range.find("step"), *factor = range.find("factor"), *count = range.find("count");
    if (3 - std::ranges::count(std::array{step, factor, count}, nullptr) > 1 || (step && logarithmic_))
        range.fail("'step', 'factor' and 'count' are mutually exclusive, and scale=log excludes 'step'");
    std::function<double(double)> value;
    double steps = 0;
    if (step != nullptr) {
        const double size = parse_range_number(*step, unit_);
        if (size <= 0) step->fail(fmt::format("step={:.60} must be greater than 0", step->text));
        steps = (to_ - from_) / size;
        value = [this, size](double i) { return from_ + i * size; };
        is_integer_ = false;
    } else if (factor != nullptr) {
        const double size = parse_range_number(*factor, "");
        if (size <= 1) factor->fail(fmt::format("factor={:.60} must be greater than 1", factor->text));
        steps = std::log(to_ / from_) / std::log(size);
        value = [this, size](double i) { return from_ * std::pow(size, i); };
    } else if (count != nullptr) {
        steps = parse_range_number(*count, "") - 1;
        if (steps < 1 || steps != std::floor(steps))
            count->fail(fmt::format("count={:.60} must be an integer >= 2", count->text));
        value = [this, steps](double i) { return interpolate(i / steps, 0); };
    } else {
        return;
    }
    if (!(steps < max_sweep_runs)) range.fail(fmt::format("a range has more than {} values", max_sweep_runs));
    // The tolerance keeps the last value when floating-point rounding makes `steps` slightly too small.
    for (size_t i = 0; i <= static_cast<size_t>(steps + 1e-9); ++i) {
        Node next = make_value_node(is_integer_ ? std::round(value(i)) : value(i));
        if (values_.empty() || values_.back().text != next.text) values_.push_back(std::move(next));
    }
}

Node Axis::make_value_node(double value) const {
    // Round to 12 significant digits: 3 * 0.1 must give 0.3, and the last bit of pow() may differ between
    // libraries.
    if (std::abs(value) < 1e-13 * (to_ - from_) && !logarithmic_) value = 0;
    if (value != std::floor(value)) value = std::strtod(fmt::format("{:.12g}", value).c_str(), nullptr);
    Node node = Node::make_scalar(format_quantity(value, unit_));
    node.location = location;
    return node;
}

double Axis::interpolate(double fraction, double end_extension) const {
    const double end = to_ + end_extension;
    return logarithmic_ ? from_ * std::pow(end / from_, fraction) : from_ + fraction * (end - from_);
}

const std::vector<Node>& Axis::get_values() const {
    if (values_.empty())
        location.fail(fmt::format("the range of '{}' needs a 'step', 'factor' or 'count'", key));
    return values_;
}

Node Axis::sample_value(Random& random) const {
    if (!values_.empty()) return values_[random.next_below(values_.size())];
    const double value = interpolate(random.next_uniform(), is_integer_ ? 1 : 0);
    return make_value_node(std::min(is_integer_ ? std::floor(value) : value, to_));
}

}  // namespace nearsim
