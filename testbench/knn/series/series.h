#pragma once

#include <deque>

#include "nearsim/modules/ip/knn_topology.h"
#include "nearsim/testbench/knn/jobs.h"
#include "nearsim/testbench/knn/knn_data.h"

namespace nearsim {

/// A workload that runs several searches sequentially on one engine.
class KnnSeries : public Workload {
public:
    void check_wiring(const SystemSpec& system, size_t controller) const override {
        check_knn_topology(system, controller);
    }

protected:
    struct SearchRecord {
        const PointSet* references;
        const PointSet* queries;
        Matrix<Neighbor> results;
        uint64_t cycles;
        double time_ns;
        double energy_pj;
    };

    void declare_k(Parameters& parameters);
    /// Reloads the references if they differ from those of the previous search. The addresses of both point
    /// sets must remain valid.
    const SearchRecord& run_search(Driver& driver, const PointSet& references, const PointSet& queries);
    /// Checks every search and reports the totals. An error message identifies the search by `search_label`
    /// and its 1-based number.
    void score_searches(const Engine& engine, const char* search_label, Json& report);

    unsigned k_ = 8;
    KnnJobs jobs_{setting};
    std::deque<SearchRecord> searches_;
};

}  // namespace nearsim
