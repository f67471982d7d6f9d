#include <fmt/format.h>

#include <numeric>

#include "nearsim/explore/sweep/results.h"

namespace nearsim {
namespace {

constexpr size_t max_overview_rows = 20;

std::string format_aligned_table(const Table& table, const std::vector<size_t>& rows,
                                 const std::vector<std::string>& columns) {
    std::vector<std::string> lines(rows.size() + 1);
    for (const std::string& column : columns) {
        std::vector<std::string> cells{column};
        for (const size_t row : rows) {
            const Json& cell = table.at(row, column);
            cells.push_back(cell.is_number_float() ? fmt::format("{:.5g}", cell.get<double>())
                            : cell.is_string()     ? fmt::format("{:.40}", cell.get<std::string>())
                            : cell.is_null()       ? "-"
                                                   : cell.dump());
        }
        const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
        for (size_t i = 0; i < cells.size(); ++i)
            lines[i] += fmt::format("{}{:>{}}", lines[i].empty() ? "" : "  ", cells[i], width);
    }
    return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

std::string SweepResults::format_overview() const {
    std::vector<std::string> columns{"point"}, criteria;
    const auto add_column = [&](const std::string& column) {
        if (std::ranges::contains(get_point_table().get_columns(), column) &&
            !std::ranges::contains(columns, column))
            columns.push_back(column);
    };
    for (const std::string& key : plan_.keys) add_column(key);
    for (const auto* list : {&criteria_.objectives, &criteria_.constraints}) {
        for (const ObjectivesAndConstraints::Term& term : *list) {
            add_column(term.metric);
            criteria.push_back(term.to_string());
        }
    }
    std::vector<size_t> rows = front_;
    std::string text = fmt::format("The Pareto front, best first, of: {}\n", fmt::join(criteria, ", "));
    if (rows.empty()) {
        text = criteria_.objectives.empty() ? ""
                                            : fmt::format("No point meets: {}\n", fmt::join(criteria, ", "));
        rows.resize(plan_.get_point_count());
        std::iota(rows.begin(), rows.end(), 0);
        for (const char* column : {"status", "feasible", "cycles", "energy_pj", "area_mm2", "metrics.recall",
                                   "metrics.accuracy", "metrics.r2"})
            add_column(column);
    }
    const size_t omitted_count = rows.size() - std::min(rows.size(), max_overview_rows);
    rows.resize(rows.size() - omitted_count);
    text += format_aligned_table(get_point_table(), rows, columns);
    if (omitted_count > 0) text += fmt::format("and {} more\n", omitted_count);
    for (const size_t row : rows) {
        if (!std::ranges::contains(get_point_table().get_columns(), "warnings")) break;
        const Json& warnings = get_point_table().at(row, "warnings");
        if (warnings.is_string() && !warnings.get<std::string>().empty())
            text += fmt::format("warning: point {}: {}\n", row, warnings.get<std::string>());
    }
    return text;
}

}  // namespace nearsim
