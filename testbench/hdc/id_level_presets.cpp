// Training presets (`model.recipe`) of IdLevelWorkload, and cosine-similarity training on the host.

#include "nearsim/algorithms/rows.h"
#include "nearsim/testbench/cache/models.h"
#include "nearsim/testbench/hdc/id_level_workload.h"

namespace nearsim {

IdLevelWorkload::IdLevelWorkload(const std::string& pipeline, Precision precision)
    : ClassifierWorkload(pipeline) {
    options_.precision = precision;
    IdLevelWorkload::apply_training_preset();
}

IdLevelWorkload::TrainingPreset IdLevelWorkload::get_training_preset() const {
    if (options_.preset != TrainingPreset::automatic) return options_.preset;
    return options_.precision == Precision::binary ? TrainingPreset::counters : TrainingPreset::tuned;
}

void IdLevelWorkload::apply_training_preset() {
    if (get_training_preset() == TrainingPreset::counters) return;
    const bool is_tuned = get_training_preset() == TrainingPreset::tuned;
    options_.dimensions = 1000;
    options_.levels = is_tuned ? 64 : 16;
    options_.level_span = is_tuned ? 1 : 0.5;
    training_.trainer = TrainingEngine::host;
    training_.epochs = CosineRule{}.epochs;
    training_.margin = is_tuned ? CosineRule{}.margin : 0;
}

CosineRule IdLevelWorkload::make_cosine_rule(Precision precision) const {
    const bool is_tuned = get_training_preset() == TrainingPreset::tuned;
    return {training_.epochs, training_.margin, is_tuned ? training_.epochs / 2 : 0,
            is_tuned && precision == Precision::binary};
}

QueryCoder IdLevelWorkload::compute_centre(const Matrix<uint8_t>& levels) {
    if (!shape_.centred) return {shape_.features, shape_.dimensions};
    const auto compute_centre_image = [&] {
        return QueryCoder(make_encoder(), levels.values).make_centre_image();
    };
    if (!get_model_files().is_imported("centre"))
        model_.memories["centre"] = get_cached_memory("centre " + make_training_key(), compute_centre_image);
    return {shape_.features, model_.get_memory("centre")};
}

MemoryImage IdLevelWorkload::train_cosine_memory(const QueryCoder& coder, const Matrix<uint8_t>& levels,
                                                 Precision precision) {
    return get_cached_memory(
        "cosine " + std::to_string(get_element_bits(precision)) + " " + make_training_key(), [&] {
            const CosineRule rule = make_cosine_rule(precision);
            const Matrix<int16_t> vectors =
                coder.make_training_vectors(make_encoder(), levels.values, rule.search_signs);
            return make_class_image(train_cosine_classes(vectors, data_.labels, get_training_rows(),
                                                         shape_.classes, rule, setting.seed),
                                    precision);
        });
}

std::vector<uint32_t> IdLevelWorkload::get_training_rows() const { return make_indices(data_.labels.size()); }

}  // namespace nearsim
