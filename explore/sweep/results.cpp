#include "nearsim/explore/sweep/results.h"

#include <fmt/format.h>

#include "nearsim/core/yaml.h"
#include "nearsim/testbench/scenario/scenario.h"

namespace nearsim {
namespace {

/// Returns the mean and the sample standard deviation. If all values are equal, the result is exact: that
/// value and 0.
std::pair<Json, Json> compute_mean_and_stddev(const std::vector<Json>& cells) {
    const bool all_equal = std::ranges::count(cells, cells[0]) == std::ssize(cells);
    if (!std::ranges::all_of(cells, &Json::is_number)) return {all_equal ? cells[0] : Json(), Json()};
    if (all_equal) return {cells[0], cells.size() > 1 ? Json(0) : Json()};
    const auto count = static_cast<double>(cells.size());
    double sum = 0, sum_of_squares = 0;
    for (const double value : cells) sum += value;
    for (const double value : cells) sum_of_squares += (value - sum / count) * (value - sum / count);
    return {sum / count, std::sqrt(sum_of_squares / (count - 1))};
}

void collect_metrics(const Json& object, const std::string& prefix,
                     std::vector<std::pair<std::string, Json>>& metrics) {
    for (const auto& [key, value] : object.items()) {
        if (value.is_object() && key != "action_prices") collect_metrics(value, prefix + key + ".", metrics);
        if (!value.is_structured()) metrics.emplace_back(prefix + key, value);
    }
}

}  // namespace

std::vector<std::pair<std::string, Json>> flatten_metrics(const SweepPlan& plan, Json summary) {
    const std::vector<std::string> warnings = summary.value("warnings", std::vector<std::string>{});
    summary["warnings"] = fmt::to_string(fmt::join(warnings, "; "));
    for (const char* name : {"version", "host", "price_sources"}) summary.erase(name);
    // engine=host reports zero cycles, time, energy and area; exclude these from the Pareto front.
    if (summary.value("engine", "") == "host") {
        for (const char* name : {"cycles", "time_ns", "energy_pj", "area_mm2"}) summary.erase(name);
    }
    std::vector<std::pair<std::string, Json>> metrics;
    collect_metrics(summary, "", metrics);
    for (auto& [name, value] : metrics) {
        if (std::ranges::contains(plan.keys, name)) name.insert(0, "summary.");
    }
    return metrics;
}

SweepResults::SweepResults(const SweepPlan& plan, const std::vector<SweepRun>& runs, Journal& journal)
    : plan_(plan), criteria_(plan.options.criteria) {
    for (size_t index = 0; index < runs.size(); ++index) add_run_row(runs[index], index, journal);
    const std::vector<std::string>& columns = runs_.get_columns();
    metric_names_.assign(std::ranges::find(columns, "message") + 1, columns.end());
    for (size_t point = 0; !plan.options.seeds.empty() && point < plan.get_point_count(); ++point)
        add_mean_row(point);
}

void SweepResults::start_row(Table& table, size_t point, const Node& settings) const {
    table.add_row();
    for (const std::string& key : plan_.keys)
        table.set_cell(key, settings.find(key) != nullptr ? Json(to_flow_yaml(*settings.find(key))) : Json());
    if (const Node* seed = settings.find("seed")) table.set_cell("seed", seed->text);
    table.set_cell("point", point);
    if (&table == &host_) return;
    table.set_cell("status", "ok");
    if (&table != &get_point_table()) return;
    if (!criteria_.empty()) table.set_cell("feasible", false);
    if (!criteria_.objectives.empty()) table.set_cell("pareto", false);
}

void SweepResults::add_run_row(const SweepRun& run, size_t index, Journal& journal) {
    const Node settings = plan_.get_run_settings(index);
    for (Table* table : {&runs_, &host_}) start_row(*table, index / plan_.get_runs_per_point(), settings);
    if (plan_.options.keep) runs_.set_cell("folder", run.status == 0 ? "points/" + run.fingerprint : "");
    runs_.set_cell("message", run.message);
    if (run.status != 0) return runs_.set_cell("status", run.invalid ? "invalid" : "failed");

    Json summary = journal.read_summary(run.fingerprint);
    for (const auto& [name, value] : summary["host"].items()) {
        if (value.is_primitive()) host_.set_cell("host." + name, value);
    }
    for (const auto& [name, source] : summary["price_sources"].items()) {
        Json& sources = cost_sources_[name];
        if (!std::ranges::contains(sources, source)) sources.push_back(source);
    }
    for (auto& [name, value] : flatten_metrics(plan_, std::move(summary)))
        runs_.set_cell(name, std::move(value));
}

void SweepResults::add_mean_row(size_t point) {
    const size_t first = point * plan_.get_runs_per_point();
    start_row(means_, point, plan_.get_point_settings(point));
    means_.set_cell("message", "");
    for (size_t run = first; run < first + plan_.get_runs_per_point(); ++run) {
        if (runs_.at(run, "status") == "ok") continue;
        means_.set_cell("status", runs_.at(run, "status"));
        return means_.set_cell("message", runs_.at(run, "message"));
    }
    std::vector<Json> cells(plan_.get_runs_per_point());
    for (const std::string& metric : metric_names_) {
        for (size_t i = 0; i < cells.size(); ++i) cells[i] = runs_.at(first + i, metric);
        const auto [mean, deviation] = compute_mean_and_stddev(cells);
        means_.set_cell(metric, mean);
        if (!deviation.is_null()) means_.set_cell(metric + ".std", deviation);
    }
}

void SweepResults::compute_pareto_front() {
    if (criteria_.empty() || metric_names_.empty()) return;
    Table& table = plan_.options.seeds.empty() ? runs_ : means_;
    criteria_.resolve_metric_names(
        {std::ranges::find(table.get_columns(), "message") + 1, table.get_columns().end()});
    const auto lookup = [&](size_t point, const std::string& metric) {
        const Json& cell = table.at(point, metric);
        return cell.is_number() ? std::optional(cell.get<double>()) : std::nullopt;
    };
    const ObjectivesAndConstraints::ParetoResult pareto =
        criteria_.compute_pareto_front(plan_.get_point_count(), lookup);
    for (size_t point = 0; point < plan_.get_point_count(); ++point)
        table.set_cell(point, "feasible", static_cast<bool>(pareto.feasible[point]));
    front_ = pareto.front;
    for (const size_t point : front_) table.set_cell(point, "pareto", true);
}

std::map<std::string, std::string> SweepResults::format_files(const std::string& title) const {
    std::map<std::string, std::string> contents{{"sweep.csv", get_point_table().to_csv()},
                                                {"host.csv", host_.to_csv()}};
    if (!plan_.options.seeds.empty()) contents["runs.csv"] = runs_.to_csv();
    if (!criteria_.objectives.empty()) contents["pareto.csv"] = get_point_table().to_csv(front_);
    if (!front_.empty())
        contents["best.yaml"] =
            to_yaml(Scenario(plan_.make_scenario(front_[0] * plan_.get_runs_per_point())).to_resolved_node());

    Json document{{"format", "nearsim-sweep"},
                  {"version", 1},
                  {"title", title},
                  {"keys", plan_.keys},
                  {"seeds", plan_.options.seeds.size()},
                  {"front", front_},
                  {"objectives", Json::array()},
                  {"constraints", Json::array()}};
    for (const ObjectivesAndConstraints::Term& term : criteria_.objectives)
        document["objectives"].push_back({{"figure", term.metric}, {"direction", term.relation}});
    for (const ObjectivesAndConstraints::Term& term : criteria_.constraints)
        document["constraints"].push_back(
            {{"figure", term.metric}, {"relation", term.relation}, {"bound", term.bound}});
    document["sampled"] = plan_.options.random.has_value();
    document["price_sources"] = cost_sources_;
    document["points"] = get_point_table().to_json();
    document["host"] = host_.to_json();
    contents["sweep.json"] = document.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
    return contents;
}

}  // namespace nearsim
