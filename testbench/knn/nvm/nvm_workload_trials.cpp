#include <fmt/format.h>

#include "nearsim/modules/knn/nvm/nvm_learner.h"
#include "nearsim/modules/memory/nvm.h"
#include "nearsim/testbench/knn/host/reference_search.h"
#include "nearsim/testbench/knn/nvm/nvm_workload.h"
#include "nearsim/testbench/knn/predict/predictor.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

NvmLearner& get_learner(const Driver& driver) { return dynamic_cast<NvmLearner&>(driver.get_accelerator()); }

Nvm& get_store(const Driver& driver) {
    for (Block* memory : driver.engine.memories) {
        if (auto* nvm = dynamic_cast<Nvm*>(memory)) return *nvm;
    }
    throw std::logic_error("the engine has no nvm block");
}

/// With storage=random, `stored` must be one of `examples` after rounding. A prototype is a mean of examples,
/// so it must lie within their bounding box.
bool is_consistent_with_examples(std::span<const uint8_t> stored, const Matrix<uint8_t>& examples,
                                 const SlotFormat& format) {
    const int tolerance = format.bits == 8 ? 0 : 128 / ((1 << format.bits) - 1) + 1;
    if (format.storage == StoragePolicy::prototypes) {
        for (size_t d = 0; d < stored.size(); ++d) {
            bool above = false, below = false;
            for (size_t row = 0; row < examples.rows() && !(above && below); ++row) {
                above |= stored[d] + tolerance >= examples.row(row)[d];
                below |= stored[d] - tolerance <= examples.row(row)[d];
            }
            if (!above || !below) return false;
        }
        return true;
    }
    const auto is_near = [&](int a, int b) { return std::abs(a - b) <= tolerance; };
    for (size_t row = 0; row < examples.rows(); ++row) {
        if (std::ranges::equal(stored, examples.row(row), is_near)) return true;
    }
    return false;
}

/// Cumulative counters. The cost of a stage is the difference between two snapshots.
struct CounterSnapshot {
    explicit CounterSnapshot(const Driver& driver)
        : energy_pj(driver.engine.compute_energy().total_pj()),
          time(get_kernel_time()),
          macs(get_learner(driver).macs.count),
          written_bytes(get_store(driver).written_bytes.count),
          erases(get_store(driver).erases.count) {}

    double energy_pj;
    uint64_t time, macs, written_bytes, erases;
};

}  // namespace

void NvmWorkload::drive(Driver& driver) {
    for (const ClassData& data : classes_) driver.preload(driver.base + data.offset, data.examples.values);
    driver.set("weights", static_cast<uint64_t>(plan_.weights));
    driver.set("results_address", driver.base + results_offset_);
    const size_t trial_sequence_count = table_.sequences.size() * plan_.repeats;
    for (size_t run_index = 0; run_index < trial_sequence_count; ++run_index) {
        const size_t sequence = run_index / plan_.repeats;
        // Seed each repeat separately, so that increasing `repeats` does not change the earlier ones.
        Random random(Random(setting.seed, sequence).next_uint64(), run_index % plan_.repeats);
        TrialSequence trial_sequence{sequence, random.next_uint64(), table_.sequences[sequence].classes,
                                     Matrix<uint8_t>(0, dimensions_)};
        if (table_.sequences[sequence].shuffled) random.shuffle(std::span(trial_sequence.classes));
        auto& queries = std::get<Matrix<uint8_t>>(trial_sequence.queries).values;
        for (const uint32_t class_index : trial_sequence.classes)
            queries.append_range(classes_[class_index].queries.values);
        driver.preload(driver.base + queries_offset_, queries);
        for (size_t design = 0; design < table_.designs.size(); ++design)
            run_trial_sequence(driver, trial_sequence, design);
        driver.get_accelerator().get_observer().on_checkpoint(
            driver.get_accelerator(), static_cast<double>(run_index + 1) / trial_sequence_count);
    }
}

void NvmWorkload::run_trial_sequence(Driver& driver, const TrialSequence& trial_sequence, size_t design) {
    const NvmPlan::Design& selected_design = table_.designs[design];
    get_store(driver).reset_wear();
    driver.set("slots_used", 0);
    driver.set("capacity", selected_design.capacity);
    driver.set("storage", static_cast<uint64_t>(selected_design.format.storage));
    driver.set("bits", selected_design.format.bits);
    driver.set("k", selected_design.k);
    driver.set("classes", 2);
    CounterSnapshot start(driver);
    for (size_t class_count = 1, queries = 0; class_count <= trial_sequence.classes.size(); ++class_count) {
        const ClassData& added = classes_[trial_sequence.classes[class_count - 1]];
        driver.set("operation", NvmLearner::learn);
        driver.set("label", trial_sequence.classes[class_count - 1]);
        driver.set("seed", trial_sequence.seed + class_count);
        driver.set("samples_address", driver.base + added.offset);
        driver.set("sample_count", added.examples.rows());
        cycles_ += driver.run_job();
        queries += added.queries.rows();
        if (class_count == 1) continue;

        const CounterSnapshot after_learning(driver);
        const std::vector<uint8_t> predictions = classify_queries(driver, queries);
        const CounterSnapshot end(driver);
        size_t examples = 0;
        const auto classes = std::span(trial_sequence.classes).first(class_count);
        for (const uint32_t class_index : classes)
            examples +=
                std::min(selected_design.get_class_quota(class_count), classes_[class_index].examples.rows());
        table_.add_trial(
            {design, trial_sequence.sequence, class_count},
            {.accuracy = compute_accuracy(classes, predictions),
             .examples = static_cast<double>(examples),
             .query_energy_pj = (end.energy_pj - after_learning.energy_pj) / queries,
             .query_time_ns = 1e-3 * (end.time - after_learning.time) / queries,
             .learn_energy_pj = after_learning.energy_pj - start.energy_pj,
             .learn_time_ns = 1e-3 * (after_learning.time - start.time),
             .learn_macs = static_cast<double>(after_learning.macs - start.macs),
             .written_bytes = static_cast<double>(after_learning.written_bytes - start.written_bytes),
             .erases = static_cast<double>(after_learning.erases - start.erases),
             .wear = static_cast<double>(get_store(driver).get_wear().get_max_wear())});
        if (setting.verify != Verify::off && error_message_.empty())
            error_message_ = find_mismatch(driver, trial_sequence, class_count, selected_design, predictions);
        start = end;
    }
}

std::vector<uint8_t> NvmWorkload::classify_queries(Driver& driver, size_t queries) {
    driver.set("operation", NvmLearner::classify);
    driver.set("samples_address", driver.base + queries_offset_);
    driver.set("sample_count", queries);
    cycles_ += driver.run_job();
    classified_count_ += queries;
    std::vector<uint8_t> predictions(queries);
    driver.fetch(driver.base + results_offset_, predictions);
    return predictions;
}

double NvmWorkload::compute_accuracy(std::span<const uint32_t> present_classes,
                                     std::span<const uint8_t> predictions) const {
    size_t correct_count = 0, first = 0;
    for (const uint32_t class_index : present_classes) {
        correct_count +=
            std::ranges::count(predictions.subspan(first, classes_[class_index].queries.rows()), class_index);
        first += classes_[class_index].queries.rows();
    }
    return static_cast<double>(correct_count) / static_cast<double>(predictions.size());
}

std::string NvmWorkload::find_mismatch(Driver& driver, const TrialSequence& trial_sequence,
                                       size_t class_count, const NvmPlan::Design& design,
                                       std::span<const uint8_t> predictions) {
    ExampleStore store(design.format, get_learner(driver).slots_used.value);
    if (store.image.values.size() > design.capacity)
        return fmt::format("the stored examples occupy {} B, which exceeds capacity={} B",
                           store.image.values.size(), design.capacity);
    get_learner(driver).store.peek(0, std::as_writable_bytes(std::span(store.image.values)));
    const auto [points, labels] = store.get_examples();
    for (const uint32_t class_index : std::span(trial_sequence.classes).first(class_count)) {
        const size_t actual_count = std::ranges::count(labels, class_index);
        const size_t expected_count =
            std::min(design.get_class_quota(class_count), classes_[class_index].examples.rows());
        if (actual_count != expected_count)
            return fmt::format("class '{}' has {} examples, expected {}", labels_.get_names()[class_index],
                               actual_count, expected_count);
    }

    constexpr size_t samples_per_trial = 8;
    Random random(setting.seed, classified_count_);
    for (const uint32_t row : choose_random_rows(labels.size(), samples_per_trial, random)) {
        if (!is_consistent_with_examples(std::get<Matrix<uint8_t>>(points).row(row),
                                         classes_[labels[row]].examples, design.format))
            return fmt::format("a stored example of class '{}' is inconsistent with the training examples",
                               labels_.get_names()[labels[row]]);
    }
    const auto rows = choose_random_rows(
        predictions.size(), setting.verify == Verify::full ? SIZE_MAX : samples_per_trial, random);
    const Matrix<Match> nearest = run_reference_search(
        points, trial_sequence.queries, std::vector<size_t>(rows.begin(), rows.end()), design.k);
    checked_count_ += rows.size();
    for (size_t i = 0; i < rows.size(); ++i) {
        std::vector<NeighborVote> votes;
        for (const Match& match : nearest.row(i))
            votes.push_back({static_cast<double>(labels[match.index]), match.distance});
        if (!is_correct_prediction(KnnTask::classify, plan_.weights, votes, predictions[rows[i]]))
            return fmt::format("prediction mismatch against the reference model: classes={}, size={}",
                               class_count, design.size);
    }
    return "";
}

}  // namespace nearsim
