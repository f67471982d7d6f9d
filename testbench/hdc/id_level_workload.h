#pragma once

#include "nearsim/algorithms/cosine/classes.h"
#include "nearsim/modules/hdc/id_level_shape.h"
#include "nearsim/testbench/hdc/classifier_workload.h"

namespace nearsim {

/// The workload of `pipeline: hdc`: ID-level HDC at binary, INT8 or FP32 precision.
class IdLevelWorkload : public ClassifierWorkload {
public:
    explicit IdLevelWorkload(const std::string& pipeline = "hdc", Precision precision = Precision::binary);
    void declare(Parameters& parameters) override;

protected:
    enum class TrainingPreset { automatic, counters, textbook, tuned };
    enum class Ids { stored, rotated };
    enum class Range { automatic, each_feature, all_features };

    struct Model {
        Precision precision = Precision::binary;
        TrainingPreset preset = TrainingPreset::automatic;
        size_t dimensions = 10000;
        size_t levels = 32;
        double level_span = 1;
        Ids ids = Ids::stored;
        Range range = Range::automatic;
        ModelFiles files{{"ids", "levels", "classes", "centre"}};

        void declare(Parameters& parameters);
    };
    struct Training {
        TrainingEngine trainer = TrainingEngine::accelerator;
        size_t epochs = 10;
        int16_t step = 8;
        double margin = 0.012;

        void declare(Parameters& parameters);
    };

    const ModelFiles& get_model_files() const override { return options_.files; }
    void prepare_model(Sizes& sizes) override;
    void run_training_jobs(ClassifierDriver& driver, const ClassifierDriver::Samples& samples) override;
    std::vector<uint32_t> compute_expected_classes(const MemoryImages& memories,
                                                   std::span<const uint8_t> samples) const override;
    MemoryImages compute_expected_memories() const override;
    double estimate_reference_inference_cost() const override;
    double estimate_reference_training_cost() const override;
    void report_pipeline_metrics(Json& report) const override;

    void resolve_shape();
    bool uses_global_range() const;
    /// Creates the memories unless they were loaded, and checks their sizes. New classes and centres are 0.
    void prepare_memories();
    void export_sizes(Sizes& sizes);
    IdLevelEncoder make_encoder() const;
    void train_on_host();

    TrainingPreset get_training_preset() const;
    /// Sets the defaults of the keys that depend on the training preset.
    virtual void apply_training_preset();
    CosineRule make_cosine_rule(Precision precision) const;
    /// Computes the centre from `levels`, if the preset uses a centre and it is not imported.
    QueryCoder compute_centre(const Matrix<uint8_t>& levels);
    MemoryImage train_cosine_memory(const QueryCoder& coder, const Matrix<uint8_t>& levels,
                                    Precision precision);
    std::vector<uint32_t> get_training_rows() const;

    Model options_;
    Training training_;
    IdLevelShape shape_;
};

}  // namespace nearsim
