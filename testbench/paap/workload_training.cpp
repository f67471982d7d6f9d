// PaapWorkload: model training and deployment on the crossbar.
#include <fmt/format.h>

#include "nearsim/algorithms/crossbar/images.h"
#include "nearsim/testbench/cache/models.h"
#include "nearsim/testbench/paap/workload.h"

namespace nearsim {
namespace {

/// Represents infinity in a model file.
constexpr double infinite_threshold = 1e300;

/// Returns a memory image of the smallest integer greater than `threshold`, saturated to `Integer`.
template <class Integer>
MemoryImage make_threshold_image(double threshold) {
    using Limits = std::numeric_limits<Integer>;
    return MemoryImage::from_values(std::vector{static_cast<Integer>(std::clamp<double>(
                                        std::floor(threshold) + 1, Limits::min(), Limits::max()))},
                                    32);
}

}  // namespace

void PaapWorkload::train_model() {
    const Matrix<uint8_t> levels = to_levels(train_, shape_.levels), inputs = code_.encode_inputs(train_);
    const QueryCoder coder = compute_centre(levels);
    if (paap_.baselines)
        model_.memories["binary_classes"] = train_cosine_memory(coder, levels, Precision::binary);

    Matrix<int16_t> encoded;
    const PaapTraining training{
        encoded, inputs, data_.labels, make_cosine_rule(Precision::int8), paap_.distillation, chip_};
    // input_bits is the only crossbar parameter that affects training.
    const std::string key = std::to_string(chip_.design.input_bits) + " " + make_training_key();
    const auto train_on_rows = [&](const std::vector<uint32_t>& rows) {
        return get_cached_paap_models(key, rows, [&] {
            if (encoded.rows() == 0)
                encoded = coder.make_training_vectors(make_encoder(), levels.values, false);
            return training.train_models(rows);
        });
    };
    choose_threshold(training.cross_validate(paap_.gate.held_out, train_on_rows));

    const PaapTraining::Models models = train_on_rows(get_training_rows());
    model_.memories["classes"] = models.teacher;
    model_.lists["fused_weights"].assign(models.fused.weights.values.begin(),
                                         models.fused.weights.values.end());
    model_.lists["fused_bias"].assign(models.fused.bias.begin(), models.fused.bias.end());
    MemoryImage& calibration = model_.memories["calibration"] =
        MemoryImage(std::min(train_.rows(), chip_.calibration.samples), 8 * train_.columns);
    std::copy_n(train_.values.begin(), calibration.bytes.size(), calibration.bytes.begin());
}

void PaapWorkload::choose_threshold(std::vector<ValidationSample> samples) {
    if (predictor_) samples = train_agreement_predictor(samples);
    const double threshold = paap_.gate.rule == PaapOptions::Gate::Rule::budget
                                 ? find_threshold_for_budget(samples, paap_.gate.budget)
                                 : find_threshold_for_fraction(samples, paap_.gate.share);
    model_.lists[predictor_ ? "hdc_threshold" : "margin_threshold"] = {
        std::clamp(threshold, -infinite_threshold, infinite_threshold)};
    if (!samples.empty())
        held_out_ = GateMetrics::from_samples(samples, has_fallback_path_ ? threshold : -HUGE_VAL);
    auroc_ = compute_agreement_auroc(samples);
}

/// Trains the HDC predictor on the even-indexed samples, and returns the odd-indexed samples with its
/// confidence.
std::vector<ValidationSample> PaapWorkload::train_agreement_predictor(
    const std::vector<ValidationSample>& samples) {
    std::vector<ValidationSample> training_samples, held_out_samples;
    for (size_t i = 0; i < samples.size(); ++i)
        (i % 2 == 0 ? training_samples : held_out_samples).push_back(samples[i]);
    const auto model = AgreementModel::train(train_, training_samples,
                                             predictor_.value_or(AgreementModel::Settings{}), setting.seed);
    model_.memories["predictor_ids"] = MemoryImage(model.ids);
    model_.memories["predictor_levels"] = MemoryImage(model.levels);
    model_.memories["predictor_classes"] = MemoryImage(model.classes);
    const AgreementScorer scorer(model);
    for (ValidationSample& sample : held_out_samples)
        sample.confidence = scorer.compute_confidence(train_.row(sample.row));
    return held_out_samples;
}

void PaapWorkload::deploy_model() {
    const CrossbarDesign& design = chip_.design;
    FusedModel fused{{0, design.columns}, model_.get_floats("fused_bias", design.columns)};
    fused.weights.values = model_.get_floats("fused_weights", design.rows * design.columns);
    import_and_check_memory("calibration", 1, 1 << 16, 8 * shape_.features);
    Matrix<uint8_t> samples = unpack_class_vectors<uint8_t>(model_.get_memory("calibration"));
    samples.values.resize(std::min(samples.rows(), chip_.calibration.samples) * samples.columns);

    const Deployment deployed(fused, chip_, code_.encode_inputs(samples));
    model_.memories["weights"] = make_weight_image(design, deployed.weights);
    model_.memories["readout"] = make_readout_image(deployed.readout);
    if (has_fallback_path_) deploy_threshold(deployed.output_scale);
}

void PaapWorkload::deploy_threshold(double unit) {
    const char* list_name = predictor_ ? "hdc_threshold" : "margin_threshold";
    if (!model_.lists.contains(list_name))
        model_.fail(fmt::format(
            "'{}' is missing: the model was trained for the other predictor; set hardware.predictor to match",
            list_name));
    const double threshold = model_.get_list(list_name, 1)[0];
    if (!predictor_) {
        model_.memories["margin"] = make_threshold_image<uint32_t>(threshold * unit);
        return;
    }
    model_.memories["predictor_threshold"] = make_threshold_image<int32_t>(threshold);
    for (const auto& [name, words] : {std::pair{"predictor_ids", shape_.features},
                                      {"predictor_levels", predictor_->levels},
                                      {"predictor_classes", 2}}) {
        import_and_check_memory(name, words, words, predictor_->get_pruned_dimension_count());
    }
}

}  // namespace nearsim
