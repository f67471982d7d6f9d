#include "nearsim/algorithms/paap/cross_validation.h"

#include "nearsim/algorithms/dense/products.h"
#include "nearsim/algorithms/hdc/decision.h"
#include "nearsim/algorithms/rows.h"

namespace nearsim {

PaapTraining::Models PaapTraining::train_models(const std::vector<uint32_t>& rows) const {
    const size_t class_count = chip.design.columns;
    Models models{make_class_image(train_cosine_classes(encoded, labels, rows, class_count, rule, chip.seed),
                                   Precision::int8),
                  {encoded.rows(), class_count},
                  {}};
    const auto vectors = unpack_class_vectors<int8_t>(models.teacher);
    std::vector<int8_t> query(encoded.columns);
    for (size_t row = 0; row < encoded.rows(); ++row) {
        std::ranges::transform(encoded.row(row), query.begin(), [](int16_t value) {
            return std::clamp<int16_t>(value, -int8_max_magnitude, int8_max_magnitude);
        });
        dense::dot_rows(vectors, query, models.teacher_scores.row(row));
    }
    models.fused =
        distil_model(inputs, chip.design.get_max_input(), models.teacher_scores, rows, distillation);
    return models;
}

Matrix<uint8_t> PaapTraining::get_calibration_inputs(std::span<const uint32_t> rows) const {
    return gather_rows(inputs, rows.first(std::min(rows.size(), chip.calibration.samples)));
}

std::vector<ValidationSample> PaapTraining::cross_validate(size_t requested_count,
                                                           const TrainFunction& train_function) const {
    std::vector<ValidationSample> samples;
    for (size_t fold = 0; fold < fold_count && samples.size() < requested_count; ++fold) {
        std::vector<uint32_t> training_rows, held_out_rows;
        for (uint32_t row = 0; row < labels.size(); ++row)
            (row % fold_count == fold ? held_out_rows : training_rows).push_back(row);
        if (training_rows.empty() || held_out_rows.empty()) break;
        const Models models = train_function(training_rows);
        Deployment deployed(models.fused, chip, get_calibration_inputs(training_rows));
        for (const uint32_t row : held_out_rows) {
            const TopTwoMargin top_two = TopTwoMargin::from_scores(deployed.measure_outputs(inputs.row(row)));
            const size_t teacher_class = find_best_class(models.teacher_scores.row(row));
            samples.push_back({row, top_two.margin / deployed.output_scale,
                               top_two.best_class == teacher_class, top_two.best_class == labels[row],
                               teacher_class == labels[row]});
        }
    }
    return samples;
}

}  // namespace nearsim
