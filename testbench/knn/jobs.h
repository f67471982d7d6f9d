#pragma once

#include "nearsim/algorithms/knn/neighbors.h"
#include "nearsim/modules/firmware/knn.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/testbench/knn/point_set.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// Drives a kNN engine through the firmware header, and accumulates the statistics of its searches.
class KnnJobs {
public:
    /// The maximum sizes over all jobs.
    struct Capacity {
        size_t k, dimensions, references, queries;
        bool has_predictions = false;
    };

    explicit KnnJobs(const Workload::Setting& setting) : setting_(setting) {}

    /// Writes `capacity` to `sizes` for the engine's blocks, and reads the blocks' parameters from it.
    void configure_sizes(const Capacity& capacity, Sizes& sizes);
    const KnnShape& get_shape() const { return shape_; }
    /// Call this before plan_memory(), with all points or with the maximum corner of their bounding box.
    void update_widths(const Matrix<uint32_t>& points);
    /// The footprint's `model_bytes` covers the bit planes, plus the indices and bounding boxes if present.
    Workload::Footprint plan_memory();

    void load_references(Driver& driver, const Matrix<uint32_t>& references);
    /// The first search after load_references() builds the index, if any; later searches reuse it.
    Matrix<Neighbor> run_search(Driver& driver, const Matrix<uint32_t>& queries);
    /// Loads each reference's class number or target for the vote unit. Call this after load_references().
    void enable_predictions(Driver& driver, const std::vector<double>& values) const;
    void fetch_predictions(Driver& driver, std::vector<double>& predictions) const;
    uint64_t get_cycles() const { return cycles_; }

    /// Runs the scoreboard on one search. Returns whether it checked anything.
    bool check_results(const PointSet& references, const PointSet& queries, const Matrix<Neighbor>& results);
    /// Fills in the metrics, counters and verification of all searches.
    void add_to_report(const Engine& engine, Json& report) const;

private:
    struct Statistics {
        uint64_t queries = 0, pairs = 0, valid = 0, checked = 0;
        double recalled = 0, recalled_unquantised = 0;
    };

    const Workload::Setting& setting_;
    KnnShape shape_;
    nearsim_knn engine_{};
    nearsim_knn_capacity capacity_{};
    uint64_t tile_capacity_ = 0;
    bool speculative_ = false;
    std::vector<uint8_t> widths_;
    PlaneLayout layout_;
    nearsim_knn_buffers offsets_{};  ///< from the driver's base address
    uint64_t cycles_ = 0;
    Statistics statistics_;
};

/// Writes the results of one search. Points are identified by their positions in the input files.
void write_neighbors(ResultFiles& files, const PointSet& references, const PointSet& queries,
                     const Matrix<Neighbor>& results);

}  // namespace nearsim
