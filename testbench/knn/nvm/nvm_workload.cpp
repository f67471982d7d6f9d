#include "nearsim/testbench/knn/nvm/nvm_workload.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

constexpr const char* nvm_wiring_message =
    "the learner's store must be an nvm, and its dma memory must not be";

}  // namespace

namespace {

/// With bits < 8 only the coarse value of a byte is stored, so scale small integers up to [0, 255] by an
/// integer factor.
void rescale_to_byte_range(Dataset& references, Dataset& queries) {
    const std::array sets{&std::get<Matrix<uint8_t>>(references.features).values,
                          &std::get<Matrix<uint8_t>>(queries.features).values};
    int low = UINT8_MAX, high = 0;
    for (const auto* values : sets) {
        const auto [min_value, max_value] = std::ranges::minmax(*values);
        low = std::min<int>(low, min_value);
        high = std::max<int>(high, max_value);
    }
    const int factor = UINT8_MAX / std::max(high - low, 1);
    for (auto* values : sets) {
        for (uint8_t& value : *values) value = (value - low) * factor;
    }
}

}  // namespace

void NvmWorkload::declare(Parameters& parameters) {
    plan_.declare(parameters);
    parameters.section("data", data_, "Training set (`reference`) and test set (`queries`)");
}

void NvmWorkload::load() {
    data_.load(setting, Labels::text);
    const std::array sets{&data_.references, &data_.queries};
    if (sets[0]->source.get_byte_matrix() == nullptr || sets[1]->source.get_byte_matrix() == nullptr) {
        for (PointSet* set : sets) *set = PointSet::from_dataset(std::move(set->source));
        data_.quantise(8, setting);
        for (PointSet* set : sets) {
            Matrix<uint8_t> bytes(set->size(), set->values.columns);
            std::ranges::copy(set->quantised.values, bytes.values.begin());
            set->source.features = std::move(bytes);
        }
    }
    dimensions_ = data_.references.source.get_column_count();
    rescale_to_byte_range(sets[0]->source, sets[1]->source);
    labels_ = ClassLabels(data_.references.source.labels);
    table_.is_pairs_experiment = plan_.is_pairs_experiment();
    table_.designs = plan_.make_designs(dimensions_);
    table_.sequences = plan_.make_sequences(labels_, setting.keys);

    classes_.assign(labels_.size(), {{0, dimensions_}, {0, dimensions_}});
    for (PointSet* set : sets) {
        const Matrix<uint8_t> points = set->source.take<uint8_t>();
        for (size_t row = 0; const uint32_t class_index : labels_.get_class_indices(set->source.labels)) {
            const auto point = points.row(row++);
            if (class_index == ClassLabels::unknown_class) continue;
            auto& values =
                (set == sets[0] ? classes_[class_index].examples : classes_[class_index].queries).values;
            values.append_range(point);
        }
        *set = {};
    }
}

void NvmWorkload::check_plan(uint64_t store_bytes) const {
    constexpr uint64_t max_trials = 1'000'000;
    uint64_t trials = 0;
    size_t max_class_count = 0, min_examples = SIZE_MAX;
    for (const NvmPlan::Sequence& sequence : table_.sequences) {
        trials += (sequence.classes.size() - 1) * plan_.repeats * table_.designs.size();
        max_class_count = std::max(max_class_count, sequence.classes.size());
        for (const uint32_t class_index : sequence.classes) {
            min_examples = std::min(min_examples, classes_[class_index].examples.rows());
            if (classes_[class_index].queries.rows() > 0) continue;
            setting.keys.nearest("data.queries")
                .fail(fmt::format("no query has class '{:.60}'; exclude the class with 'classes'",
                                  labels_.get_names()[class_index]));
        }
    }
    if (trials > max_trials)
        setting.keys.nearest("repeats").fail(
            fmt::format("repeats={} gives {} trials; the maximum is {}", plan_.repeats, trials, max_trials));
    const Node& sizes = setting.keys.nearest(plan_.is_pairs_experiment() ? "sample_sizes" : "capacities");
    for (const NvmPlan::Design& design : table_.designs) {
        if (design.capacity > store_bytes) {
            sizes.fail(fmt::format("the examples require up to {} bytes, but store.size={}", design.capacity,
                                   store_bytes));
        }
        size_t min_stored = SIZE_MAX;
        for (size_t class_count = 2; class_count <= max_class_count; ++class_count)
            min_stored = std::min(min_stored,
                                  class_count * std::min(design.get_class_quota(class_count), min_examples));
        if (min_stored >= design.k) continue;
        sizes.fail(
            fmt::format("k={} is too large for size={}: a stage may store only {} examples ({} bytes each)",
                        design.k, design.size, min_stored, design.format.get_slot_bytes()));
    }
}

void NvmWorkload::check_wiring(const SystemSpec& system, size_t controller) const {
    const auto is_linked_to_nvm = [&](const char* socket) {
        const std::optional<size_t> target = system.find_target(controller, socket);
        return target && system.blocks[*target].has_capability(capability::non_volatile);
    };
    if (!is_linked_to_nvm("store") || is_linked_to_nvm("dma"))
        setting.keys.nearest("hardware").fail(nvm_wiring_message);
}

Workload::Footprint NvmWorkload::prepare(Sizes& sizes) {
    if (find_block(setting.blocks, capability::non_volatile) == nullptr || !sizes.contains("store.size"))
        setting.keys.nearest("hardware").fail(nvm_wiring_message);
    check_plan(sizes["store.size"]);
    sizes["dimensions"] = dimensions_;
    MemoryPlan plan;
    size_t queries = 0;
    for (ClassData& data : classes_) {
        data.offset = plan.take(data.examples.values.size());
        queries += data.queries.rows();
    }
    queries_offset_ = plan.take(queries * dimensions_);
    results_offset_ = plan.take(queries);
    // Samples arrive one at a time, so the cost model sizes an ideal memory as a one-sample buffer.
    return {plan.size(), dimensions_};
}

void NvmWorkload::score(const Engine& engine, Json& report) {
    if (!error_message_.empty()) throw CheckError("scoreboard: " + error_message_);
    table_.add_to_report(report);
    report["counters"]["job_cycles"] = cycles_;
    engine.explain_cycles(cycles_, {"compute_cycles"}, report);
    size_t min_examples = SIZE_MAX;
    for (const ClassData& data : classes_) min_examples = std::min(min_examples, data.examples.rows());
    if (plan_.is_pairs_experiment() && std::ranges::any_of(table_.designs, [&](const auto& design) {
            return design.get_class_quota(2) > min_examples;
        }))
        report["warnings"].push_back(fmt::format(
            "the smallest class has only {} examples; larger sample_sizes are capped at that count for it",
            min_examples));
    report["verification"] = {{"checked", checked_count_}, {"total", classified_count_}};
}

}  // namespace nearsim
