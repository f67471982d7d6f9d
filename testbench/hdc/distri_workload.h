#pragma once

#include "nearsim/testbench/hdc/classifier_workload.h"
#include "nearsim/testbench/hdc/distri_options.h"
#include "nearsim/testbench/hdc/image_layout.h"

namespace nearsim {

/// The workload of `pipeline: distrihd`.
class DistriWorkload : public ClassifierWorkload {
public:
    DistriWorkload() : ClassifierWorkload("distrihd") {}
    void declare(Parameters& parameters) override;

private:
    const ModelFiles& get_model_files() const override { return options_.model.files; }
    void prepare_model(Sizes& sizes) override;
    void run_training_jobs(ClassifierDriver& driver, const ClassifierDriver::Samples& samples) override;
    std::vector<uint32_t> compute_expected_classes(const MemoryImages& memories,
                                                   std::span<const uint8_t> samples) const override;
    MemoryImages compute_expected_memories() const override;
    double estimate_reference_inference_cost() const override;
    double estimate_reference_training_cost() const override;
    void report_pipeline_metrics(Json& report) const override;

    LabelledImages get_training_images() const { return {train_.values, data_.labels}; }
    void select_design(const ImageShape& image);
    void read_design(const ImageShape& image);
    void prepare_memories();
    void export_sizes(Sizes& sizes) const;

    ImageLayout::Options image_;
    DistriOptions options_;
    DistriSearchResult search_result_;
    DistriDesign& design_ = search_result_.design;
};

}  // namespace nearsim
