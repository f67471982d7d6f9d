#include "nearsim/core/technology.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nearsim/core/parameters.h"
#include "nearsim/core/presets.h"
#include "nearsim/core/prices.h"
#include "nearsim/core/yaml.h"

namespace nearsim {
namespace {

/// Interpolates linearly on log-log axes and extrapolates beyond both ends. With a single point, the value is
/// proportional to `size`.
double interpolate_log_log(const std::vector<double>& sizes, const std::vector<double>& values, double size) {
    if (values.empty() || size <= 0) return 0;
    if (sizes.size() == 1) return values[0] * size / sizes[0];
    const size_t upper = std::lower_bound(sizes.begin() + 1, sizes.end() - 1, size) - sizes.begin();
    const size_t lower = upper - 1;
    const double position = std::log(size / sizes[lower]) / std::log(sizes[upper] / sizes[lower]);
    return values[lower] * std::pow(values[upper] / values[lower], position);
}

}  // namespace

void Technology::ComponentCost::declare(Parameters& parameters) {
    parameters.text("source", source, "Source of the values, including which are derived or estimated");
    parameters.number("node_nm", node_nm, {1, 1000}, "nm",
                      "Process node at which the values were characterised");
    parameters.add_number_list("sizes", sizes, {1e-9, 1e15}, "B",
                               "Widths in bits or capacities in bytes, in ascending order");
    const auto add_column = [&](const char* name, std::vector<double>& values, const char* help) {
        parameters.add_number_list(name, values, {1e-15, 1e15}, "", help);
        parameters.rule(
            name, [&] { return values.empty() || values.size() == sizes.size(); },
            "must have one value per entry of 'sizes'");
    };
    add_column("energy_pj", energy_pj, "Energy per action");
    add_column("clock_pj", clock_pj, "Energy per clock cycle");
    add_column("area_um2", area_um2, "Area");
    add_column("leakage_uw", leakage_uw, "Leakage power; derived from the area if absent");
    add_column("delay_ns", delay_ns, "Delay");
    parameters.rule("source", [this] { return !source.empty(); }, "must cite the source of the cost data");
    parameters.rule(
        "sizes",
        [this] {
            return !sizes.empty() && std::ranges::adjacent_find(sizes, std::greater_equal{}) == sizes.end();
        },
        "must be non-empty and strictly increasing");
}

Technology::Technology(const Node& name) : name_(name) {
    // Cache built-in tables: parsing takes milliseconds, and forked sweep workers inherit the cache.
    static std::map<std::string, Technology> built_in_cache;
    if (const auto parsed = built_in_cache.find(name.text); parsed != built_in_cache.end()) {
        *this = parsed->second;
        name_ = name;
        return;
    }
    Parameters::from_config(*this).read(load_preset("technology", name));
    for (const auto& [owner, extra_costs] : Registry<OwnPrices>::get_entries()) {
        const Node rows = parse_yaml(extra_costs.rows, {"prices of " + owner, 1, {}});
        if (rows.kind != Node::Kind::map) rows.fail("expected a map from component names to costs");
        for (size_t i = 0; i < rows.keys.size(); ++i) {
            if (!component_costs_.contains(rows.keys[i]))
                Parameters::from_config(component_costs_[rows.keys[i]]).read(rows.items[i]);
        }
    }
    if (std::ranges::contains(get_preset_names("technology"), name.text))
        built_in_cache.emplace(name.text, *this);
}

void Technology::declare(Parameters& parameters) {
    parameters.number("node_nm", node_nm_, {1, 1000}, "nm",
                      "Process node to which all component costs are scaled");
    parameters.number("logic_leakage_uw_per_um2", logic_leakage_uw_per_um2_, {0, 1e3}, "",
                      "Leakage power per area for components without `leakage_uw`");
    const auto read = [this](const Node& node) {
        if (node.kind != Node::Kind::map && node.kind != Node::Kind::null)
            node.fail("'prices' must be a map from component names to their costs");
        for (size_t i = 0; i < node.keys.size(); ++i)
            Parameters::from_config(component_costs_[node.keys[i]]).read(node.items[i]);
    };
    parameters.add(
        {"prices", "Energy, area, leakage and delay by component name", "map", read, [] { return Node{}; }});
}

Cost Technology::compute_cost(const Bill& bill) const {
    Cost total;
    for (const Item& item : bill) {
        const auto found = component_costs_.find(item.name);
        if (found == component_costs_.end()) {
            name_.fail(fmt::format("technology '{}' has no entry for component '{}' in 'prices'", name_.text,
                                   item.name));
        }
        const ComponentCost& component = found->second;
        const double scale_factor = node_nm_ / component.node_nm;
        const auto compute_scaled = [&](const std::vector<double>& values) {
            return item.quantity * scale_factor * interpolate_log_log(component.sizes, values, item.size);
        };
        const double area = compute_scaled(component.area_um2) * scale_factor;
        total.energy_pj += compute_scaled(component.energy_pj);
        total.clock_pj += compute_scaled(component.clock_pj);
        total.delay_ns += compute_scaled(component.delay_ns);
        total.area_um2 += area;
        total.leakage_uw += component.leakage_uw.empty() ? area * logic_leakage_uw_per_um2_
                                                         : compute_scaled(component.leakage_uw);
    }
    return total;
}

}  // namespace nearsim
