#include "nearsim/testbench/knn/series/series.h"

#include <fmt/format.h>

#include "nearsim/core/error.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {

void KnnSeries::declare_k(Parameters& parameters) {
    parameters.number("k", k_, {0, max_points}, "", "Number of neighbours per query, from 1 to 65536");
}

const KnnSeries::SearchRecord& KnnSeries::run_search(Driver& driver, const PointSet& references,
                                                     const PointSet& queries) {
    const uint64_t cycles_before = jobs_.get_cycles();
    const double energy_before = driver.engine.compute_energy().total_pj();
    if (searches_.empty() || searches_.back().references != &references)
        jobs_.load_references(driver, references.quantised);
    Matrix<Neighbor> results = jobs_.run_search(driver, queries.quantised);
    const uint64_t cycles = jobs_.get_cycles() - cycles_before;
    searches_.push_back({&references, &queries, std::move(results), cycles,
                         static_cast<double>(driver.clock().ticks(cycles)) / 1e3,
                         driver.engine.compute_energy().total_pj() - energy_before});
    return searches_.back();
}

void KnnSeries::score_searches(const Engine& engine, const char* search_label, Json& report) {
    for (size_t search_number = 1; const SearchRecord& record : searches_) {
        try {
            jobs_.check_results(*record.references, *record.queries, record.results);
        } catch (const CheckError& error) {
            throw CheckError(fmt::format("{} {}: {}", search_label, search_number, error.what()));
        }
        ++search_number;
    }
    jobs_.add_to_report(engine, report);
}

}  // namespace nearsim
