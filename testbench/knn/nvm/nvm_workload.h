#pragma once

#include "nearsim/testbench/knn/knn_data.h"
#include "nearsim/testbench/knn/nvm/trials.h"

namespace nearsim {

/// Runs the pairs and class-incremental experiments on a learner that stores its examples in non-volatile
/// memory.
class NvmWorkload : public Workload {
public:
    void declare(Parameters& parameters) override;
    void load() override;
    void check_wiring(const SystemSpec& system, size_t controller) const override;
    Footprint prepare(Sizes& sizes) override;
    void drive(Driver& driver) override;
    void write(ResultFiles& files) const override { table_.write(files); }
    void score(const Engine& engine, Json& report) override;

private:
    struct ClassData {
        Matrix<uint8_t> examples, queries;
        uint64_t offset = 0;  ///< offset of the examples from the driver's base address
    };
    /// One repeat of a class sequence, with the queries concatenated in class order.
    struct TrialSequence {
        size_t sequence;
        uint64_t seed;
        std::vector<uint32_t> classes;
        Points queries;
    };

    void check_plan(uint64_t store_bytes) const;
    void run_trial_sequence(Driver& driver, const TrialSequence& trial_sequence, size_t design);
    std::vector<uint8_t> classify_queries(Driver& driver, size_t queries);
    double compute_accuracy(std::span<const uint32_t> present_classes,
                            std::span<const uint8_t> predictions) const;
    /// Checks the store's contents and a sample of `predictions`. Returns an error message, or "" if they
    /// match.
    std::string find_mismatch(Driver& driver, const TrialSequence& trial_sequence, size_t class_count,
                              const NvmPlan::Design& design, std::span<const uint8_t> predictions);

    NvmPlan plan_;
    KnnData data_;
    ClassLabels labels_;
    std::vector<ClassData> classes_;
    size_t dimensions_ = 0;
    uint64_t queries_offset_ = 0, results_offset_ = 0;
    TrialTable table_;
    uint64_t cycles_ = 0, classified_count_ = 0, checked_count_ = 0;
    std::string error_message_;
};

}  // namespace nearsim
