#pragma once

#include "nearsim/algorithms/paap/agreement.h"
#include "nearsim/algorithms/paap/cross_validation.h"
#include "nearsim/algorithms/paap/input_encoding.h"
#include "nearsim/testbench/hdc/id_level_workload.h"
#include "nearsim/testbench/paap/options.h"

namespace nearsim {

/// `pipeline: paap_hd`: an INT8 classifier, a model distilled from it on a crossbar, and a predictor that
/// selects between them. A saved model holds the unquantised fused model and its calibration samples, so it
/// can be deployed on any crossbar.
class PaapWorkload : public IdLevelWorkload {
public:
    PaapWorkload() : IdLevelWorkload("paap_hd", Precision::int8) {}

    void declare(Parameters& parameters) override;
    void drive(Driver& driver) override;
    std::vector<Baseline> baselines() override;
    void score(const Engine& engine, Json& report) override;
    void compare(Json& report) const override;

private:
    /// The latency and energy of one sample on an otherwise idle accelerator.
    struct PathCost {
        double latency_ns = 0;
        double energy_pj = 0;
    };

    void prepare_model(Sizes& sizes) override;
    MemoryImages get_on_chip_memories() const override;
    std::vector<uint32_t> compute_expected_for_rows(std::span<const size_t> rows) const override;
    std::vector<Predictions::Column> get_extra_columns() const override;
    double estimate_reference_inference_cost() const override;
    void report_pipeline_metrics(Json& report) const override;
    void apply_training_preset() override;

    void read_hardware_config();
    void compute_crossbar_size();
    void train_model();
    void choose_threshold(std::vector<ValidationSample> samples);
    std::vector<ValidationSample> train_agreement_predictor(const std::vector<ValidationSample>& samples);
    void deploy_model();
    void deploy_threshold(double unit);
    ProgrammedArray make_programmed_array() const;
    double compute_crossbar_accuracy() const;

    PaapOptions paap_;
    ChipParameters chip_;
    CrossbarInputEncoding code_;
    std::optional<AgreementModel::Settings> predictor_;
    bool has_fallback_path_ = false;

    std::optional<GateMetrics> held_out_;
    std::optional<double> auroc_;
    std::vector<bool> on_crossbar_;
    std::array<PathCost, 2> path_costs_;  ///< index 0 is the INT8 path, 1 the crossbar
};

}  // namespace nearsim
