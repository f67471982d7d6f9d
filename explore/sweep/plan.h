#pragma once

#include "nearsim/explore/sweep/axis.h"
#include "nearsim/explore/sweep/objectives.h"

namespace nearsim {

/// The `sweep.random` section.
struct SweepSampling {
    uint64_t samples = 100;
    uint64_t seed = 1;
    std::vector<Axis> axes;

    void declare(Parameters& parameters);
};

/// The `sweep:` section.
struct SweepOptions {
    enum class OnInvalid { refuse, skip };

    void declare(Parameters& parameters);

    std::vector<Node> listed_points;
    std::vector<Axis> grid;
    std::optional<SweepSampling> random;
    std::vector<Node> seeds;
    ObjectivesAndConstraints criteria;
    OnInvalid on_invalid = OnInvalid::refuse;
    unsigned timeout_s = 0;
    unsigned jobs = 0;
    bool keep = false;
};

/// The points of a sweep: the Cartesian product of the `list` entries, the grid and the random samples. Each
/// point is run once per seed.
class SweepPlan {
public:
    /// A map from the point's dotted keys to its values.
    using Settings = Node;

    /// `document` is a scenario with a `sweep:` section.
    explicit SweepPlan(Node document);

    size_t get_point_count() const { return point_count_; }
    size_t get_runs_per_point() const { return std::max<size_t>(options.seeds.size(), 1); }
    size_t get_run_count() const { return point_count_ * get_runs_per_point(); }

    Settings get_point_settings(size_t point) const;
    Settings get_run_settings(size_t run) const;
    /// Returns the scenario of `run`, without the sweep-only keys `name` and `threads`.
    Node make_scenario(size_t run) const;
    /// Returns the thread count of `run`, or 0 if `threads` is not swept.
    unsigned get_thread_count(size_t run) const;
    /// Returns a label such as "point 3 {k: 8, seed: 2}".
    std::string format_label(size_t run) const;

    SweepOptions options;
    std::vector<std::string> keys;

private:
    void add_key(const std::string& key, const SourceLocation& location, bool may_repeat);

    Node base_;
    size_t point_count_ = 1;
};

/// Formats `node` as single-line, flow-style YAML.
std::string to_flow_yaml(const Node& node);

}  // namespace nearsim
