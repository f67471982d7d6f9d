#include "nearsim/explore/sweep/objectives.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/quantity.h"

namespace nearsim {
namespace {

std::string remove_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

ObjectivesAndConstraints::Term read_objective(const Node& node) {
    const std::string direction = node.text.substr(0, node.text.find(' '));
    const auto directions = {"min", "minimise", "minimize", "max", "maximise", "maximize"};
    const std::string metric = remove_spaces(node.text.substr(direction.size()));
    if (!std::ranges::contains(directions, direction) || metric.empty())
        node.fail(fmt::format(
            "invalid objective '{:.60}': expected 'min METRIC' or 'max METRIC', such as 'min energy_pj'",
            node.text));
    return {metric, direction.substr(0, 3), 0, node.location};
}

ObjectivesAndConstraints::Term read_constraint(const Node& node) {
    std::string text = remove_spaces(node.text);
    for (const auto& [unicode_operator, ascii_operator] :
         {std::pair<std::string, std::string>{"≥", ">="}, {"≤", "<="}}) {
        if (const size_t position = text.find(unicode_operator); position != std::string::npos)
            text.replace(position, unicode_operator.size(), ascii_operator);
    }
    const size_t first = std::min(text.find_first_of("<>="), text.size());
    const size_t last = std::min(text.find_first_not_of("<>=", first), text.size());
    const std::string metric = text.substr(0, first), relation = text.substr(first, last - first);
    const auto bound = parse_quantity(text.substr(last), metric.ends_with("_ns")     ? "ns"
                                                         : metric.ends_with("_pj")   ? "pJ"
                                                         : metric.ends_with("_bits") ? "bit"
                                                                                     : "");
    const auto relations = {"<", "<=", ">", ">=", "=="};
    if (metric.empty() || !bound || !std::ranges::contains(relations, relation))
        node.fail(
            fmt::format("invalid constraint '{:.60}': expected a metric, one of < <= == >= >, and a "
                        "number, such as 'area_mm2 <= 2'",
                        node.text));
    return {metric, relation, static_cast<double>(*bound), node.location};
}

Parameter make_term_parameter(const char* name, std::vector<ObjectivesAndConstraints::Term>& list,
                              ObjectivesAndConstraints::Term (*read_term)(const Node&), const char* help) {
    const auto read = [&list, read_term](const Node& node) {
        const bool is_list = node.kind == Node::Kind::list || node.kind == Node::Kind::null;
        for (const Node& item : is_list ? node.items : std::vector{node}) {
            if (list.emplace_back(read_term(item)).metric.starts_with("host."))
                item.fail(fmt::format(
                    "metric '{:.60}' is not deterministic, so it cannot be an objective or a constraint",
                    list.back().metric));
        }
    };
    return {name, help, "list", read, [] { return Node::make_list(); }};
}

}  // namespace

bool ObjectivesAndConstraints::Term::is_satisfied(double value) const {
    if (value == bound) return relation.ends_with('=');
    return relation.starts_with(value < bound ? '<' : '>');
}

std::string ObjectivesAndConstraints::Term::to_string() const {
    return relation.starts_with('m') ? relation + " " + metric
                                     : fmt::format("{} {} {}", metric, relation, bound);
}

void ObjectivesAndConstraints::declare(Parameters& parameters) {
    parameters.add(make_term_parameter(
        "objectives", objectives, read_objective,
        "Metrics to optimise, such as `min energy_pj`; the first selects the best point of "
        "the Pareto front"));
    parameters.add(
        make_term_parameter("constraints", constraints, read_constraint,
                            "Bounds that a feasible point must satisfy, such as `recall >= 0.99`"));
}

void ObjectivesAndConstraints::resolve_metric_names(const std::vector<std::string>& metrics) {
    for (std::vector<Term>* list : {&objectives, &constraints}) {
        for (Term& term : *list) {
            const std::array names{term.metric, "metrics." + term.metric, "counters." + term.metric};
            const auto found = std::ranges::find_first_of(names, metrics);
            if (found != names.end()) {
                term.metric = *found;
                continue;
            }
            // There are hundreds of per-block metrics; suggest them only for a name that starts with
            // "blocks.".
            std::vector<std::string> suggestions;
            for (const std::string& metric : metrics) {
                if (metric.starts_with("blocks.") != term.metric.starts_with("blocks.")) continue;
                const bool shorten = metric.starts_with("metrics.") && !term.metric.starts_with("metrics.");
                suggestions.push_back(shorten ? metric.substr(metric.find('.') + 1) : metric);
            }
            term.location.fail(format_unknown_name("metric", term.metric, suggestions));
        }
    }
}

ObjectivesAndConstraints::ParetoResult ObjectivesAndConstraints::compute_pareto_front(
    size_t point_count, const MetricLookup& lookup) const {
    ParetoResult result{std::vector<bool>(point_count), {}};
    std::vector<std::pair<std::vector<double>, size_t>> candidates;
    for (size_t point = 0; point < point_count; ++point) {
        std::vector<double> costs;
        for (const Term& term : objectives) {
            if (const auto value = lookup(point, term.metric))
                costs.push_back(term.relation == "min" ? *value : -*value);
        }
        const auto is_constraint_satisfied = [&](const Term& term) {
            const auto value = lookup(point, term.metric);
            return value && term.is_satisfied(*value);
        };
        result.feasible[point] =
            costs.size() == objectives.size() && std::ranges::all_of(constraints, is_constraint_satisfied);
        if (result.feasible[point] && !objectives.empty()) candidates.emplace_back(costs, point);
    }
    // In lexicographic order only an earlier point can dominate a later one. Search the front backwards,
    // since its most recent point is the most likely to dominate.
    std::ranges::sort(candidates);
    std::vector<const std::vector<double>*> front;
    for (const auto& candidate : candidates) {
        const auto dominates = [&](const std::vector<double>* other) {
            return *other != candidate.first &&
                   std::ranges::equal(*other, candidate.first, std::less_equal{});
        };
        if (std::any_of(front.rbegin(), front.rend(), dominates)) continue;
        front.push_back(&candidate.first);
        result.front.push_back(candidate.second);
    }
    return result;
}

}  // namespace nearsim
