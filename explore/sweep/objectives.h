#pragma once

#include <optional>

#include "nearsim/core/parameters.h"

namespace nearsim {

/// The objectives and constraints that rank the points of a sweep.
struct ObjectivesAndConstraints {
    /// An objective (`min METRIC`, `max METRIC`) or a constraint (`METRIC >= 0.99`).
    struct Term {
        std::string metric;
        std::string relation;
        double bound = 0;
        SourceLocation location;

        bool is_satisfied(double value) const;
        std::string to_string() const;
    };
    struct ParetoResult {
        std::vector<bool> feasible;
        std::vector<size_t> front;  ///< the best point first
    };
    /// Returns the value of `metric` at `point`, or nullopt if the point does not report it.
    using MetricLookup = std::function<std::optional<double>(size_t point, const std::string& metric)>;

    void declare(Parameters& parameters);
    bool empty() const { return objectives.empty() && constraints.empty(); }
    /// Expands short metric names, such as `recall`. Throws an InputError for a name that is not in
    /// `metrics`.
    void resolve_metric_names(const std::vector<std::string>& metrics);
    ParetoResult compute_pareto_front(size_t point_count, const MetricLookup& lookup) const;

    std::vector<Term> objectives;
    std::vector<Term> constraints;
};

}  // namespace nearsim
