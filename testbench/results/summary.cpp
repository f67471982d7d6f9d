#include "nearsim/testbench/results/summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/testbench/system/system.h"

namespace nearsim {
namespace {

void add_energy(Json& object, const Energy& energy) {
    object["energy_pj"] = energy.total_pj();
    object["dynamic_energy_pj"] = energy.dynamic_pj;
    object["leakage_energy_pj"] = energy.leakage_pj;
}

Json make_block_summary(const BlockSpec& spec, const Account& account, Tick now) {
    const Block& block = account.block;
    Json summary{{"type", spec.type->name}};
    add_energy(summary, account.energy(now));
    summary["clock_energy_pj"] = account.compute_clock_energy_pj(now);
    summary["area_mm2"] = account.area_mm2();
    summary["utilisation"] =
        now == 0 ? 0 : std::min(1.0, static_cast<double>(block.busy) / static_cast<double>(now));
    if (account.max_clock_mhz() > 0) summary["max_clock_mhz"] = account.max_clock_mhz();
    for (const Metric& metric : block.get_metrics(now)) summary[metric.name] = metric.value;
    summary["counters"] = summary["actions"] = summary["action_prices"] = Json::object();
    for (const Counter* counter : block.counters) summary["counters"][counter->name] = counter->count;
    for (const Action* action : block.actions) {
        summary["actions"][action->name] = action->count;
        summary["action_prices"][action->name] = {{"energy_pj", action->energy_pj},
                                                  {"basis", action->energy_source}};
    }
    return summary;
}

Json collect_warnings(const Scenario& scenario, const System& system) {
    Json list = Json::array();
    const double clock_mhz = scenario.system.clock_hz / 1e6;
    for (const Account& account : system.accounts) {
        for (const std::string& warning : account.block.warnings)
            list.push_back(fmt::format("{}: {}", account.block.name(), warning));
        if (account.block.busy > get_kernel_time() + get_kernel_time() / 100) {
            list.push_back(fmt::format("{}: utilisation exceeds 100%; set timing=at to model queueing delay",
                                       account.block.name()));
        }
        if (account.max_clock_mhz() == 0 || account.max_clock_mhz() >= clock_mhz) continue;
        list.push_back(fmt::format("clock={:g} MHz exceeds the estimated maximum of {:.0f} MHz for {}",
                                   clock_mhz, account.max_clock_mhz(), account.block.name()));
    }
    if (scenario.timing == Scenario::TimingLevel::lt && scenario.has_contention()) {
        list.push_back(
            "accelerators share a memory: contention is not modelled with timing=lt; set timing=at");
    }
    return list;
}

}  // namespace

Json make_host_summary(const Scenario& scenario, const Json& report) {
    Json summary{{"version", 1}, {"pipeline", scenario.pipeline->name}, {"engine", "host"}};
    for (const char* metric : {"cycles", "time_ns", "energy_pj", "area_mm2"}) summary[metric] = 0;
    summary["blocks"] = summary["counters"] = Json::object();
    summary["warnings"] = Json::array();
    summary.update(report);
    return summary;
}

Json make_summary(const Scenario& scenario, const System& system, const std::vector<Json>& reports) {
    const Tick now = get_kernel_time();
    Energy energy;
    double area_mm2 = 0;
    Json blocks;
    for (size_t i = 0; i < system.accounts.size(); ++i) {
        const Json& block = blocks[scenario.system.blocks[i].name] =
            make_block_summary(scenario.system.blocks[i], system.accounts[i], now);
        energy.dynamic_pj += block["dynamic_energy_pj"].get<double>();
        energy.leakage_pj += block["leakage_energy_pj"].get<double>();
        area_mm2 += system.accounts[i].area_mm2();
    }

    Json summary{{"version", 1},
                 {"pipeline", scenario.pipeline->name},
                 {"timing", scenario.timing == Scenario::TimingLevel::at ? "at" : "lt"},
                 {"clock_mhz", scenario.system.clock_hz / 1e6},
                 {"cycles", system.blocks.front()->clock().cycles(now)},
                 {"time_ns", static_cast<double>(now) / 1e3}};
    add_energy(summary, energy);
    summary["area_mm2"] = area_mm2;
    summary.update(reports.front());
    for (size_t i = 0; reports.size() > 1 && i < reports.size(); ++i) {
        summary["workloads"][scenario.system.blocks[scenario.jobs[i].controller].name] = reports[i];
    }
    Json all_warnings = collect_warnings(scenario, system);
    for (const Json& report : reports) {
        for (const Json& warning : report.value("warnings", Json::array())) all_warnings.push_back(warning);
    }
    summary["warnings"] = all_warnings;
    summary["blocks"] = blocks;
    for (const auto& [name, cost] : scenario.technology->get_component_costs()) {
        summary["price_sources"][name] = fmt::format("{} ({:g} nm)", cost.source, cost.node_nm);
    }
    return summary;
}

}  // namespace nearsim
