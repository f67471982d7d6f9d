#pragma once

#include "nearsim/io/model_file.h"
#include "nearsim/modules/ip/device_model.h"
#include "nearsim/testbench/classify/predictions.h"
#include "nearsim/testbench/hdc/classifier_driver.h"
#include "nearsim/testbench/hdc/model_options.h"
#include "nearsim/testbench/hdc/samples.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// Base class of the HDC workloads: trains or loads a model, optionally injects bit errors, and classifies
/// the test set.
class ClassifierWorkload : public Workload {
public:
    void declare(Parameters& parameters) override;
    void load() override;
    Footprint prepare(Sizes& sizes) override;
    void drive(Driver& driver) override;
    void write(ResultFiles& results) const override;
    void score(const Engine& engine, Json& report) override;

protected:
    /// `pipeline` is the pipeline name stored in the model files.
    explicit ClassifierWorkload(const std::string& pipeline) { model_.pipeline = pipeline; }

    virtual const ModelFiles& get_model_files() const = 0;

    /// Fills `test_` and `model_`, and adds the blocks' derived parameters to `sizes`. For training on the
    /// accelerator, also fills `train_` and sets `trains_on_accelerator_`. A loaded `model_` is already
    /// filled.
    virtual void prepare_model(Sizes& sizes) = 0;
    /// Runs the training jobs, and stores the trained memories in `model_`. The results buffer has
    /// `encoded_bytes` per sample.
    virtual void run_training_jobs(ClassifierDriver& driver, const ClassifierDriver::Samples& samples) = 0;

    /// Returns the reference model's class for each sample.
    virtual std::vector<uint32_t> compute_expected_classes(const MemoryImages& memories,
                                                           std::span<const uint8_t> samples) const = 0;
    /// Returns the memories that the reference model trains from `train_`, and no others.
    virtual MemoryImages compute_expected_memories() const = 0;
    /// Approximate operation counts of the reference model for one test sample and for all of training.
    virtual double estimate_reference_inference_cost() const = 0;
    virtual double estimate_reference_training_cost() const = 0;
    /// Adds the pipeline-specific metrics to `report`.
    virtual void report_pipeline_metrics(Json& report) const = 0;

    /// Returns the memories of `model_` that exist in the hardware.
    virtual MemoryImages get_on_chip_memories() const { return model_.memories; }
    /// Applies compute_expected_classes() to the given rows of the test set.
    virtual std::vector<uint32_t> compute_expected_for_rows(std::span<const size_t> rows) const;
    virtual std::vector<Predictions::Column> get_extra_columns() const { return {}; }

    /// Classifies one test sample in a separate job and returns the job's cost. Call it after the main jobs.
    JobCost run_single_sample(Driver& driver, size_t row, uint32_t& result);

    /// Returns the cache key of trained artifacts: the seed and all scenario keys except those that take
    /// effect only after host training.
    std::string make_training_key();

    bool is_model_loaded() const { return !get_model_files().load.empty(); }
    /// Quantises both sets. The scale comes from the training set, or from the loaded model.
    void quantise_samples(bool use_global_range, unsigned level_count);
    /// Replaces memory `name` if it is imported, then checks that it has `min_words` to `max_words` words of
    /// `width` bits.
    void import_and_check_memory(const std::string& name, size_t min_words, size_t max_words, size_t width);

    ClassifierData data_;
    ModelFile model_;
    MemoryImages deployed_;  ///< get_on_chip_memories() with bit errors injected.
    Matrix<uint8_t> train_, test_;
    std::vector<uint32_t> predicted_;
    bool trains_on_accelerator_ = false;
    /// Whether `model_` was trained from `train_` alone, on the accelerator or the host, so that the
    /// reference model can repeat the training.
    bool is_training_verifiable_ = false;
    DeviceModel
        device_model_;  ///< All fields except the memories. Sizes set by prepare_model() take precedence.

private:
    struct Offsets {
        uint64_t train, labels, encoded, test, results, staging;
    };

    void verify_results(Json& report) const;
    void report_costs(const Engine& engine, Json& report) const;

    BitErrors bit_errors_;
    Offsets offsets_{};
    Sizes flipped_bits_;
    JobCost model_transfer_, training_, inference_, latency_probes_;
    uint64_t training_passes_ = 0;
};

}  // namespace nearsim
