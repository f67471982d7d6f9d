#include "nearsim/testbench/paap/workload.h"

#include <fmt/format.h>

#include "nearsim/modules/ip/shared_sizes.h"
#include "nearsim/modules/paap/router.h"
#include "nearsim/testbench/paap/baseline.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

const Registry<Pipeline> paap_pipeline({"paap_hd",
                                        "INT8 HDC with a distilled model on a ReRAM crossbar, after PAAP-HD",
                                        "classifier_controller", std::make_unique<PaapWorkload>,
                                        std::make_unique<PaapHardware>});

constexpr size_t max_predictor_bits = 1 << 30;

/// Copies the keys that `Module::Config` declares. `block` may be a subclass with further keys.
template <class Module>
typename Module::Config get_block_config(const BlockSpec& block) {
    typename Module::Config config;
    const Parameters parameters = Parameters::from_config(config);
    Node values = Parameters::from_config(*block.config).write();
    for (const std::string& key : auto(values.keys)) {
        if (!parameters.has_key(key)) values.extract(key);
    }
    parameters.read(values);
    return config;
}

}  // namespace

void PaapWorkload::declare(Parameters& parameters) {
    IdLevelWorkload::declare(parameters);
    paap_.declare(parameters);
    parameters.rule(
        "model", [this] { return options_.precision == Precision::int8; },
        "must have 'precision: int8' in this pipeline");
    parameters.rule(
        "model", [this] { return std::has_single_bit(options_.levels); },
        "must have 'levels' that are a power of two in this pipeline");
    parameters.rule(
        "model", [this] { return is_model_loaded() || !get_model_files().is_imported("classes"); },
        "can import 'classes' only with model.load, because the crossbar model is distilled from them");
}

void PaapWorkload::apply_training_preset() {
    IdLevelWorkload::apply_training_preset();
    if (get_training_preset() != TrainingPreset::textbook) return;
    paap_.distillation.loss = Distillation::Loss::squared_error;
    paap_.distillation.rows_per_feature = 1;
}

/// Reads the block parameters, which the host needs to calibrate the same crossbar that is simulated.
void PaapWorkload::read_hardware_config() {
    const BlockSpec* crossbar = find_block(setting.blocks, capability::analog_product);
    const BlockSpec* predictor = find_block(setting.blocks, capability::error_prediction);
    has_fallback_path_ = find_block(setting.blocks, capability::id_level_encoding) != nullptr;
    if (crossbar == nullptr)
        setting.blocks.front().location.fail("pipeline paap_hd needs a paap_router with a crossbar");
    if (predictor != nullptr && !has_fallback_path_)
        predictor->location.fail("an hdc_predictor requires an INT8 fallback path");
    const Crossbar::Config config = get_block_config<Crossbar>(*crossbar);
    chip_ = {config.design, config.device, paap_.calibration, setting.seed};
    if (predictor != nullptr) predictor_ = get_block_config<HdcPredictor>(*predictor).model;
    if (predictor_ && predictor_->dimensions * shape_.features > max_predictor_bits)
        setting.keys.nearest("data").fail(
            fmt::format("features={} * hdc_predictor.vector_bits={} must be <= 2^30", shape_.features,
                        predictor_->dimensions));
}

void PaapWorkload::compute_crossbar_size() {
    const unsigned requested_rows = paap_.distillation.rows_per_feature;
    if (!is_model_loaded())
        model_.sizes["rows_per_feature"] =
            requested_rows != 0 ? requested_rows
                                : CrossbarInputEncoding::get_default_rows_per_feature(shape_.features);
    CrossbarDesign& design = chip_.design;
    code_ = {static_cast<unsigned>(model_.get_size("rows_per_feature", 1, 16)), design.input_bits};
    design.rows = shape_.features * code_.rows_per_feature;
    design.columns = shape_.classes;

    if (const std::string error_message = validate_crossbar(design, chip_.device); !error_message.empty())
        setting.keys.nearest("data").fail(error_message);
}

void PaapWorkload::prepare_model(Sizes& sizes) {
    resolve_shape();
    if (shape_.precision != Precision::int8) model_.fail("the classifier must be INT8");
    read_hardware_config();
    compute_crossbar_size();
    quantise_samples(uses_global_range(), 256);
    prepare_memories();
    if (!is_model_loaded()) train_model();
    deploy_model();

    export_sizes(sizes);
    add_crossbar_sizes(shape_, code_.rows_per_feature, sizes);
    // PaapHdIp::Config::for_model() selects its blocks by these names, and uses the pruned vector width.
    if (has_fallback_path_) device_model_.sizes["blocks.id_level_encoder"] = 1;
    if (predictor_) {
        device_model_.sizes["blocks.hdc_predictor"] = 1;
        device_model_.sizes["vector_bits"] = predictor_->get_pruned_dimension_count();
    }
}

MemoryImages PaapWorkload::get_on_chip_memories() const {
    MemoryImages memories = model_.memories;
    std::erase_if(memories, [&](const auto& memory) {
        const std::string& name = memory.first;
        if (name == "weights" || name == "readout") return false;
        if (name == "margin") return !has_fallback_path_ || predictor_;
        if (name.starts_with("predictor_")) return !predictor_;
        return !has_fallback_path_ || name == "calibration" || name == "binary_classes";
    });
    return memories;
}

void PaapWorkload::drive(Driver& driver) {
    IdLevelWorkload::drive(driver);
    for (uint32_t& result : predicted_) {
        on_crossbar_.push_back((result & Router::from_crossbar) != 0);
        result &= ~Router::from_crossbar;
    }
    // The cost of a path is the same for every sample, so measure each path once. If read noise routes the
    // repeated sample to the other path, retry with the next sample.
    for (size_t row = 0; row < predicted_.size(); ++row) {
        if (path_costs_[on_crossbar_[row] ? 1 : 0].latency_ns > 0) continue;
        uint32_t result = 0;
        const JobCost cost = run_single_sample(driver, row, result);
        path_costs_[result / Router::from_crossbar] = {
            static_cast<double>(driver.clock().ticks(cost.cycles)) / 1e3, cost.energy.total_pj()};
    }
}

std::vector<Workload::Baseline> PaapWorkload::baselines() {
    if (!paap_.baselines) return {};
    std::vector<Baseline> baseline_list;
    const auto add_baseline = [&](const char* name, Hardware& hardware, Precision precision,
                                  const char* classes) {
        IdLevelShape shape = shape_;
        shape.precision = precision;
        import_and_check_memory(classes, shape.classes, shape.classes,
                                shape.dimensions * get_element_bits(precision));
        MemoryImages memories{{"ids", model_.get_memory("ids")},
                              {"levels", model_.get_memory("levels")},
                              {"classes", model_.get_memory(classes)}};
        if (shape.centred) memories["centre"] = model_.get_memory("centre");
        Baseline& baseline = baseline_list.emplace_back(Baseline{
            name,
            {},
            std::make_shared<DigitalBaseline>(shape, memories, to_levels(test_, shape.levels), data_)});
        baseline.workload->setting = {setting.seed, setting.verify, setting.keys};
        hardware.expand(baseline.system);
    };
    add_baseline("int8", paap_.baselines->int8, Precision::int8, "classes");
    if (model_.memories.contains("binary_classes"))
        add_baseline("binary", paap_.baselines->binary, Precision::binary, "binary_classes");
    return baseline_list;
}

}  // namespace nearsim
