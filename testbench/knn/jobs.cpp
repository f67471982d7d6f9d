#include "nearsim/testbench/knn/jobs.h"

#include <nlohmann/json.hpp>

#include "nearsim/modules/ip/shared_sizes.h"
#include "nearsim/modules/knn/controller.h"
#include "nearsim/testbench/knn/neighbors_file.h"
#include "nearsim/testbench/knn/scoreboard.h"
#include "nearsim/testbench/scenario/verification.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

template <class Numerator>
double compute_ratio(Numerator numerator, uint64_t denominator) {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
}

/// The buffers are planned from address 0, because the base address depends on the other workloads' sizes.
nearsim_knn_buffers relocate_buffers(nearsim_knn_buffers buffers, Address base) {
    for (uint64_t* address : {&buffers.planes, &buffers.points, &buffers.widths, &buffers.queries,
                              &buffers.results, &buffers.values, &buffers.predictions, &buffers.indices,
                              &buffers.boxes, &buffers.query_order, &buffers.work, &buffers.end})
        *address += base;
    return buffers;
}

}  // namespace

void KnnJobs::configure_sizes(const Capacity& capacity, Sizes& sizes) {
    sizes["k"] = capacity.k;
    sizes["dimensions"] = capacity.dimensions;
    sizes["references"] = capacity.references;
    Parameters::from_config(shape_).assign_imports(sizes);
    engine_ = {.k = shape_.k,
               .dimensions = shape_.dimensions,
               .bits = shape_.bits,
               .lanes = shape_.lanes,
               .most_references = shape_.references,
               .dimension_wise = shape_.encoding == Encoding::dimension_wise,
               .sorts_references = shape_.order != Order::file,
               .sorts_queries = shape_.query_order != Order::file};
    capacity_ = {.references = capacity.references,
                 .queries = capacity.queries,
                 .planes_per_batch = 0,
                 .has_index = find_block(setting_.blocks, capability::index_building) != nullptr,
                 .has_predictions = capacity.has_predictions};
    speculative_ = find_block(setting_.blocks, capability::speculation) != nullptr;
    const bool tiled =
        sizes.at("dataflow") == static_cast<uint64_t>(KnnController::Dataflow::tiles_outermost);
    tile_capacity_ = tiled && sizes.contains("local.size") ? sizes.at("local.size") : 0;
    widths_.assign(shape_.dimensions, shape_.encoding == Encoding::uniform ? shape_.bits : 0);
    if (!fits_host_memory(shape_)) setting_.keys.nearest("data").fail(knn_size_limit_message);
}

void KnnJobs::update_widths(const Matrix<uint32_t>& points) {
    if (engine_.dimension_wise != 0)
        nearsim_knn_widen(&engine_, points.values.data(), points.rows(), widths_.data());
}

Workload::Footprint KnnJobs::plan_memory() {
    layout_ = PlaneLayout(shape_.lanes, shape_.bits, widths_);
    const uint64_t batches = layout_.count_batches(shape_.references);
    if (const uint64_t required_bytes = std::min<uint64_t>(2, batches) * layout_.get_batch_bytes();
        tile_capacity_ != 0 && tile_capacity_ < required_bytes) {
        setting_.keys.nearest("data").fail(
            fmt::format("dataflow=tiles_outermost requires a scratchpad of {} bytes (two batches), but "
                        "scratchpad.size={}",
                        required_bytes, tile_capacity_));
    }
    capacity_.planes_per_batch = layout_.get_batch_bytes() / layout_.get_plane_bytes();
    offsets_ = nearsim_knn_plan_exact(&engine_, 0, &capacity_);
    const uint64_t box_bytes = capacity_.has_index != 0 ? shape_.get_box_bytes() : 0;
    const uint64_t index_bytes = engine_.sorts_references * shape_.references * sizeof(uint32_t);
    return {offsets_.end, batches * (layout_.get_batch_bytes() + box_bytes) + index_bytes};
}

void KnnJobs::load_references(Driver& driver, const Matrix<uint32_t>& references) {
    const nearsim_knn_buffers buffers = relocate_buffers(offsets_, driver.base);
    // These two encoders are the fast equivalents of nearsim_knn_put_planes() and nearsim_knn_put_rows().
    if (engine_.sorts_references == 0) driver.preload(buffers.planes, layout_.encode(references));
    driver.preload(buffers.points, pack_coordinates(references.values, shape_.bits));
    driver.preload(buffers.widths, widths_);
    nearsim_knn_set_job(&driver.device, &buffers, references.rows(), 0);
}

void KnnJobs::enable_predictions(Driver& driver, const std::vector<double>& values) const {
    driver.preload(driver.base + offsets_.values, values);
    nearsim_write(&driver.device, NEARSIM_KNN_REG_PREDICTIONS_ADDRESS, driver.base + offsets_.predictions);
}

void KnnJobs::fetch_predictions(Driver& driver, std::vector<double>& predictions) const {
    driver.fetch(driver.base + offsets_.predictions, predictions);
}

Matrix<Neighbor> KnnJobs::run_search(Driver& driver, const Matrix<uint32_t>& queries) {
    driver.preload(driver.base + offsets_.queries, pack_coordinates(queries.values, shape_.bits));
    nearsim_write(&driver.device, NEARSIM_KNN_REG_QUERY_COUNT, queries.rows());
    cycles_ += driver.run_job();
    nearsim_write(&driver.device, NEARSIM_KNN_REG_INDEX_READY, 1);
    Matrix<Neighbor> results(queries.rows(), shape_.k);
    driver.fetch(driver.base + offsets_.results, results.values);
    return results;
}

bool KnnJobs::check_results(const PointSet& references, const PointSet& queries,
                            const Matrix<Neighbor>& results) {
    statistics_.queries += queries.size();
    statistics_.pairs += queries.size() * references.size();
    statistics_.valid +=
        std::ranges::count_if(results.values, [](const Neighbor& entry) { return entry.is_valid(); });
    const auto checked =
        select_items_to_verify(setting_, queries.size(), get_verification_budget(references));
    if (checked.empty()) return false;
    const Recall recall = check_neighbors(references, queries, results, checked, speculative_);
    statistics_.checked += checked.size();
    statistics_.recalled += recall.quantised * static_cast<double>(checked.size());
    statistics_.recalled_unquantised += recall.unquantised * static_cast<double>(checked.size());
    return true;
}

void KnnJobs::add_to_report(const Engine& engine, Json& report) const {
    const uint64_t lane_bit_cycles = engine.sum_counters("lane_bit_cycles");
    Json& metrics = report["metrics"];
    if (statistics_.checked > 0) {
        metrics["recall"] = compute_ratio(statistics_.recalled, statistics_.checked);
        metrics["recall_unquantised"] = compute_ratio(statistics_.recalled_unquantised, statistics_.checked);
    }
    metrics["valid_fraction"] = compute_ratio(statistics_.valid, statistics_.queries * shape_.k);
    metrics["cycles_per_query"] = compute_ratio(cycles_, statistics_.queries);
    metrics["mean_cycles_per_bdu"] = compute_ratio(lane_bit_cycles, statistics_.pairs);

    if (statistics_.recalled_unquantised < 0.9 * statistics_.recalled) {
        report["warnings"].push_back(fmt::format(
            "quantisation to array.bits={} lowers recall_unquantised to {:.0f}%; "
            "increase array.bits or remove outliers",
            shape_.bits, 100 * compute_ratio(statistics_.recalled_unquantised, statistics_.checked)));
    }
    report["counters"]["job_cycles"] = cycles_;
    engine.explain_cycles(cycles_,
                          {"compute_cycles", "drain_cycles", "cache_cycles", "skip_cycles", "vote_cycles",
                           "transfer_cycles", "index_build_cycles"},
                          report);
    report["counters"].update(
        {{"lane_bit_cycles", lane_bit_cycles},
         {"memory_reads", engine.sum_counters("used_bytes") / layout_.get_plane_bytes()},
         {"used_bytes", engine.sum_counters("used_bytes")},
         {"fetched_bytes", engine.sum_counters("fetched_bytes")},
         {"main_memory_bytes", engine.get_main_memory_traffic_bytes()}});
    report["verification"] = {{"checked", statistics_.checked}, {"total", statistics_.queries}};
}

void write_neighbors(ResultFiles& files, const PointSet& references, const PointSet& queries,
                     const Matrix<Neighbor>& results) {
    NeighborsFile file(files);
    for (size_t query = 0; query < results.rows(); ++query) {
        for (size_t rank = 0; const Neighbor& entry : results.row(query)) {
            // A faulty engine may return any index, and the scoreboard reports it.
            const bool exists = entry.get_index() < references.size();
            file.write_row(queries.source.get_source_index(query), rank++,
                           exists ? references.source.get_source_index(entry.get_index()) : entry.get_index(),
                           entry.get_distance(), entry.is_valid());
        }
    }
    file.close();
}

}  // namespace nearsim
