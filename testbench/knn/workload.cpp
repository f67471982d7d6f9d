#include "nearsim/testbench/knn/workload.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "nearsim/core/error.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/testbench/knn/hardware.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

const Registry<Pipeline> knn_pipeline({"knn", "k nearest neighbours on a bit-serial array: BitNN and SpecNN",
                                       "knn_controller", std::make_unique<KnnWorkload>,
                                       std::make_unique<KnnHardware>});

}  // namespace

void KnnWorkload::declare(Parameters& parameters) {
    parameters.choice("task", predictor_.task, {"search", "classify", "regress"},
                      "Output: the neighbours only, a class label, or a regression value");
    parameters.choice("engine", backend_, {"accelerator", "host"},
                      "Search back end: simulated accelerator, or exact search on the host CPU");
    parameters.number("k", k_, {0, max_points}, "", "Number of neighbours per query, from 1 to 65536");
    parameters.choice("weights", predictor_.weights, {"uniform", "inverse_distance"},
                      "Weighting of the neighbours' votes; ignored with task=search");
    parameters.section("data", data_, "Reference and query points");
    parameters.section("host", host_, "Options for `engine: host`");
}

void KnnWorkload::load() {
    data_.load(setting, predictor_.get_label_kind());
    for (PointSet* points : {&data_.references, &data_.queries})
        *points = PointSet::from_dataset(std::move(points->source));
    check_neighbor_count(setting, k_, data_.references.size(), data_.queries.size());
}

Workload::Footprint KnnWorkload::prepare(Sizes& sizes) {
    sizes["task"] = std::to_underlying(predictor_.task);
    sizes["weights"] = std::to_underlying(predictor_.weights);
    if (has_predictions() && find_block(setting.blocks, capability::voting) == nullptr)
        setting.keys.nearest("task").fail(
            "task=classify and task=regress require a knn_vote block on the controller's `vote` socket");
    predictor_.set_references(data_.references.source);
    predictor_.predictions.resize(has_predictions() ? data_.queries.size() : 0);

    jobs_.configure_sizes({k_, data_.references.values.columns, data_.references.size(), data_.queries.size(),
                           has_predictions()},
                          sizes);
    scale_ = data_.quantise(jobs_.get_shape().bits, setting);
    jobs_.update_widths(data_.references.quantised);
    jobs_.update_widths(data_.queries.quantised);
    return jobs_.plan_memory();
}

void KnnWorkload::drive(Driver& driver) {
    jobs_.load_references(driver, data_.references.quantised);
    if (has_predictions()) jobs_.enable_predictions(driver, predictor_.values);
    results_ = jobs_.run_search(driver, data_.queries.quantised);
    if (has_predictions()) jobs_.fetch_predictions(driver, predictor_.predictions);
}

void KnnWorkload::write(ResultFiles& files) const {
    write_neighbors(files, data_.references, data_.queries, results_);
    predictor_.write(files, data_.queries.source);
}

void KnnWorkload::score(const Engine& engine, Json& report) {
    if (jobs_.check_results(data_.references, data_.queries, results_)) {
        predictor_.check_predictions(
            data_.queries.source, k_, [&](size_t query, std::span<NeighborVote> votes) {
                std::ranges::transform(results_.row(query), votes.begin(), [&](const Neighbor& entry) {
                    if (entry.get_index() >= predictor_.values.size())
                        throw CheckError(fmt::format("query {}: reference index {} is out of range", query,
                                                     entry.get_index()));
                    return NeighborVote{predictor_.values[entry.get_index()],
                                        static_cast<double>(entry.get_distance())};
                });
            });
    }
    jobs_.add_to_report(engine, report);
    predictor_.add_to_report(data_.queries.source, report);
    report["data"] = {{"references", data_.references.size()},
                      {"queries", data_.queries.size()},
                      {"dimensions", data_.references.values.columns},
                      {"dropped_references", data_.references.source.dropped_count},
                      {"dropped_queries", data_.queries.source.dropped_count},
                      {"quantisation_scale", scale_}};
}

}  // namespace nearsim
