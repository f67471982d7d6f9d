#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/testbench/results/summary.h"

namespace nearsim {
namespace {

/// Formats a value given in pico-units with a suitable SI prefix.
std::string format_si(double scaled_value, const char* unit) {
    size_t prefix = 0;
    for (; scaled_value >= 1000 && prefix < 4; ++prefix) scaled_value /= 1000;
    return fmt::format("{:.4g} {}{}", scaled_value, std::array{"p", "n", "u", "m", ""}[prefix], unit);
}

std::string format_energy(const Json& object, const char* key) {
    return format_si(object[key].get<double>(), "J");
}

std::string format_row(std::string_view name, const std::string& value) {
    return fmt::format("{:<25} {}\n", name, value);
}

/// Formats the mean results of an experiment that compares example storage methods.
std::string format_design_rows(const Json& designs) {
    constexpr auto row_format = "{:<12}{:>5}{:>4}{:>10}{:>10}{:>14}{:>12}{:>14}{:>7}\n";
    const char* const size_key = designs[0].contains("sample_size") ? "sample_size" : "capacity_bytes";
    std::string text = "\n" + fmt::format(row_format, "storage", "bits", "k", "size", "accuracy",
                                          "query energy", "query time", "learn energy", "wear");
    for (const Json& design : designs) {
        text += fmt::format(
            row_format, design["storage"].get<std::string>(), design["bits"].dump(), design["k"].dump(),
            design[size_key].dump(), fmt::format("{:.4f}", design["accuracy"].get<double>()),
            format_energy(design, "query_energy_pj"),
            format_si(1e3 * design["query_time_ns"].get<double>(), "s"),
            format_energy(design, "learn_energy_pj"), fmt::format("{:.1f}", design["wear"].get<double>()));
    }
    return text;
}

std::string format_workload_rows(const Json& report) {
    std::string text;
    for (const char* group : {"metrics", "counters"}) {
        if (!report.contains(group)) continue;
        for (const auto& [name, value] : report[group].items()) {
            if (!value.is_number() || (name.ends_with("_cycles") && name != "stall_cycles" && value == 0))
                continue;
            text += format_row(
                name, value.is_number_float() ? fmt::format("{:.6g}", value.get<double>()) : value.dump());
        }
    }
    for (const char* dropped : {"dropped_references", "dropped_queries", "dropped_points"}) {
        if (report.contains("data") && report["data"].value(dropped, 0) > 0)
            text += format_row(dropped, report["data"][dropped].dump());
    }
    if (report.contains("verification")) {
        const Json& checks = report["verification"];
        text +=
            format_row("checked", fmt::format("{} of {}", checks["checked"].dump(), checks["total"].dump()));
    }
    if (report.contains("bottleneck")) text += format_row("bottleneck", report["bottleneck"]);
    if (report.contains("designs")) text += format_design_rows(report["designs"]);
    return text;
}

std::string format_block_rows(const Json& blocks) {
    constexpr auto row_format = "{:<20}{:>11}{:>11}{:>11}{:>7}{}\n";
    std::string text = fmt::format(row_format, "block", "dynamic", "leakage", "area mm2", "busy", "");
    for (const auto& [name, block] : blocks.items()) {
        std::string traffic;
        if (block.contains("bandwidth_gb_s"))
            traffic = fmt::format("  {:.3g} GB/s", block["bandwidth_gb_s"].get<double>());
        if (block.contains("share_of_peak"))
            traffic += fmt::format(", {:.0f}% of peak", 100 * block["share_of_peak"].get<double>());
        if (block.contains("row_hit_rate"))
            traffic += fmt::format(", {:.0f}% row hits", 100 * block["row_hit_rate"].get<double>());
        text += fmt::format(row_format, name, format_energy(block, "dynamic_energy_pj"),
                            format_energy(block, "leakage_energy_pj"),
                            fmt::format("{:.4f}", block["area_mm2"].get<double>()),
                            fmt::format("{:.0f}%", 100 * block["utilisation"].get<double>()), traffic);
    }
    return text;
}

std::string format_host_rows(const Json& host) {
    std::string text =
        format_row("back end", fmt::format("{}; threads: {}, ranks: {}", host["backend"].get<std::string>(),
                                           host["threads"].dump(), host["ranks"].dump()));
    for (const auto& [name, key] : {std::pair{"loading", "load_s"},
                                    {"packing", "prepare_s"},
                                    {"all queries", "simulate_s"},
                                    {"first query", "first_query_s"},
                                    {"each later query", "later_query_s"}}) {
        if (host.contains(key)) text += format_row(name, format_si(1e12 * host[key].get<double>(), "s"));
    }
    return text;
}

}  // namespace

std::string format_summary_table(const Json& summary) {
    if (summary.value("engine", "") == "host")
        return format_workload_rows(summary) + format_host_rows(summary["host"]);
    std::string text = format_row("cycles", summary["cycles"].dump());
    text += format_row(
        "time", fmt::format("{} at {:g} MHz ({})", format_si(1e3 * summary["time_ns"].get<double>(), "s"),
                            summary["clock_mhz"].get<double>(), summary["timing"].get<std::string>()));
    text +=
        format_row("energy", fmt::format("{} ({} dynamic, {} leakage)", format_energy(summary, "energy_pj"),
                                         format_energy(summary, "dynamic_energy_pj"),
                                         format_energy(summary, "leakage_energy_pj")));
    text += format_row("area", fmt::format("{:.4g} mm2", summary["area_mm2"].get<double>()));
    if (summary.contains("workloads")) {
        for (const auto& [name, report] : summary["workloads"].items())
            text += "\n" + name + "\n" + format_workload_rows(report);
    } else {
        text += format_workload_rows(summary);
    }
    text += "\n" + format_block_rows(summary["blocks"]);
    for (const Json& warning : summary["warnings"]) text += "warning: " + warning.get<std::string>() + "\n";
    return text;
}

}  // namespace nearsim
