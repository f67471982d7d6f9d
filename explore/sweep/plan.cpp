#include "nearsim/explore/sweep/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/presets.h"
#include "nearsim/testbench/cache/digest.h"

namespace nearsim {
namespace {

/// Higher than the layer of any file or option, so that a swept key overrides a mutually exclusive key.
constexpr int swept_layer = 1 << 16;

Parameter make_axes_parameter(const char* name, std::vector<Axis>& axes, const char* help) {
    return {name, help, "map", [&axes](const Node& node) { axes = Axis::read_all(node); }, Node::make_map};
}

uint64_t read_positive_integer(const char* key, const Node& node, uint64_t max_value) {
    uint64_t value = 0;
    Parameters parameters;
    parameters.number(key, value, {1, static_cast<long double>(max_value)}, "", "");
    Node map;
    map.put(key, node);
    parameters.read(map);
    return value;
}

std::vector<Node> read_seeds(const Node& node) {
    if (node.kind != Node::Kind::scalar) return Axis("seeds", node).get_values();
    std::vector<Node> seeds(read_positive_integer("seeds", node, max_sweep_runs), node);
    for (size_t i = 0; i < seeds.size(); ++i) seeds[i].text = std::to_string(i + 1);
    return seeds;
}

}  // namespace

void SweepSampling::declare(Parameters& parameters) {
    parameters.number("samples", samples, {1, max_sweep_runs}, "", "Number of random samples");
    parameters.number("seed", seed, {0, UINT64_MAX}, "", "Seed of the random sampling");
    parameters.add(make_axes_parameter("keys", axes, "Maps each sampled key to a list or a range of values"));
    parameters.rule("keys", [this] { return !axes.empty(); }, "must contain at least one key to sample");
}

void SweepOptions::declare(Parameters& parameters) {
    const auto read_listed_points = [this](const Node& node) {
        if (node.kind != Node::Kind::list || node.items.empty()) node.fail("'list' must be a list of points");
        listed_points = node.items;
        for (const Node& item : listed_points) {
            if (item.kind != Node::Kind::map) item.fail("a point must be a map, such as {k: 4}");
        }
    };
    const auto make_empty_list = [] { return Node::make_list(); };
    parameters.add(make_axes_parameter(
        "grid", grid, "Maps each swept key to a list, or a range such as {from: 2, to: 64, factor: 2}"));
    parameters.add({"list", "Explicit points, each a map of scenario keys with optional `name` and `extends`",
                    "list", read_listed_points, make_empty_list});
    parameters.add_optional_section("random", random, "Seeded random samples");
    parameters.add({"seeds", "Repeats each point with these seeds; N means 1 to N", "number, list or range",
                    [this](const Node& node) { seeds = read_seeds(node); }, make_empty_list});
    criteria.declare(parameters);
    parameters.choice("on_invalid", on_invalid, {"refuse", "skip"},
                      "Action on an invalid point: refuse aborts the sweep; skip records it and continues");
    parameters.number("timeout", timeout_s, {0, 1e8}, "s", "Wall-clock timeout of each run; 0 disables it");
    parameters.number("jobs", jobs, {0, 4096}, "",
                      "Number of parallel runs; 0 is one per core; --jobs overrides it");
    parameters.flag("keep", keep, "Keep each run's result files, under points/");
}

SweepPlan::SweepPlan(Node document) : base_(std::move(document)) {
    if (base_.find("sweep") == nullptr)
        base_.fail("there is no 'sweep' section; add one, or --set 'sweep.grid={k: [4, 8]}'");
    const Node section = base_.extract("sweep");
    Parameters::from_config(options).read(section);

    auto count = static_cast<double>(std::max<size_t>(options.listed_points.size(), 1));
    for (const Node& item : options.listed_points) {
        for (size_t i = 0; i < item.keys.size(); ++i) add_key(item.keys[i], item.items[i].location, true);
    }
    for (const Axis& axis : options.grid) {
        add_key(axis.key, axis.location, false);
        count *= static_cast<double>(axis.get_values().size());
    }
    if (options.random) {
        for (const Axis& axis : options.random->axes) add_key(axis.key, axis.location, false);
        count *= static_cast<double>(options.random->samples);
    }
    if (!options.seeds.empty()) {
        add_key("seed", section.nearest("seeds").location, false);
        keys.pop_back();
    } else if (keys.empty()) {
        section.fail("nothing is swept; set 'grid', 'list', 'random' or 'seeds'");
    }
    if (const double total_runs = count * static_cast<double>(get_runs_per_point());
        total_runs > max_sweep_runs)
        section.fail(
            fmt::format("the sweep has {:.10g} runs, and the limit is {}", total_runs, max_sweep_runs));
    point_count_ = static_cast<size_t>(count);
}

void SweepPlan::add_key(const std::string& key, const SourceLocation& location, bool may_repeat) {
    if (key.size() > 256) location.fail(fmt::format("key '{:.60}...' is longer than 256 characters", key));
    if (base_.nearest(key).location.source == "--set " + key && base_.nearest(key).kind != Node::Kind::map)
        base_.nearest(key).fail(
            fmt::format("cannot override '{}': it is swept at {}", key, location.to_string()));
    if (!std::ranges::contains(keys, key)) return keys.push_back(key);
    if (!may_repeat) location.fail(fmt::format("'{}' is swept twice", key));
}

SweepPlan::Settings SweepPlan::get_point_settings(size_t point) const {
    const size_t samples = options.random ? options.random->samples : 1;
    size_t stride = point_count_ / std::max<size_t>(options.listed_points.size(), 1);
    Settings settings =
        options.listed_points.empty() ? Node::make_map() : options.listed_points[point / stride];
    for (const Axis& axis : options.grid) {
        stride /= axis.get_values().size();
        settings.put(axis.key, axis.get_values()[point / stride % axis.get_values().size()]);
    }
    for (size_t i = 0; options.random && i < options.random->axes.size(); ++i) {
        // Each (key, sample) pair has its own random stream, so adding samples or keys does not change the
        // existing values.
        const Axis& axis = options.random->axes[i];
        Random random(options.random->seed,
                      std::stoull(compute_digest(axis.key).substr(0, 15), nullptr, 16) + point % samples);
        settings.put(axis.key, axis.sample_value(random));
    }
    return settings;
}

SweepPlan::Settings SweepPlan::get_run_settings(size_t run) const {
    Settings settings = get_point_settings(run / get_runs_per_point());
    if (!options.seeds.empty()) settings.put("seed", options.seeds[run % get_runs_per_point()]);
    return settings;
}

Node SweepPlan::make_scenario(size_t run) const {
    Settings settings = get_run_settings(run);
    settings.extract("name");
    settings.extract("threads");
    Node document = base_;
    if (settings.find("extends") != nullptr) {
        document.put("extends", settings.extract("extends"));
        document = resolve_extends("", std::move(document));
        document.extract("sweep");
    }
    // Sorting applies a section before the keys inside it, which it would otherwise overwrite.
    std::vector<std::string> sorted_keys = settings.keys;
    std::ranges::sort(sorted_keys);
    for (const std::string& key : sorted_keys) {
        Node value = settings.extract(key);
        value.location.layer = swept_layer;
        document.put_at_dotted_key(key, std::move(value));
    }
    return document;
}

unsigned SweepPlan::get_thread_count(size_t run) const {
    const Node value = get_run_settings(run).extract("threads");
    return value.kind == Node::Kind::null ? 0 : read_positive_integer("threads", value, 4096);
}

std::string SweepPlan::format_label(size_t run) const {
    const std::string text = to_flow_yaml(get_run_settings(run));
    return fmt::format("point {} {}", run / get_runs_per_point(), text);
}

std::string to_flow_yaml(const Node& node) {
    if (node.kind == Node::Kind::null) return "null";
    if (node.kind == Node::Kind::scalar) return node.text;
    const bool map = node.kind == Node::Kind::map;
    std::vector<std::string> parts(node.items.size());
    for (size_t i = 0; i < parts.size(); ++i)
        parts[i] = (map ? node.keys[i] + ": " : "") + to_flow_yaml(node.items[i]);
    return fmt::format("{}{}{}", map ? '{' : '[', fmt::join(parts, ", "), map ? '}' : ']');
}

}  // namespace nearsim
