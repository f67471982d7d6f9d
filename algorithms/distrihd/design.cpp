#include "nearsim/algorithms/distrihd/design.h"

#include "nearsim/algorithms/distrihd/features.h"
#include "nearsim/algorithms/hdc/decision.h"

namespace nearsim {
namespace {

/// Calls `callback(sample, addresses)` for each image.
template <class Callback>
void for_each_encoded(const DistriDesign& design, const Wiring& wiring, std::span<const uint8_t> images,
                      Callback callback) {
    const PatternShape& shape = design.features;
    MaxPool pooling(shape.image, shape.pool);
    const AddressEncoder encoder(shape, wiring, design.tables.address_bits);
    BitMatrix code(1, shape.get_code_bits());
    std::vector<uint32_t> addresses(encoder.get_table_count());
    const size_t values_per_image = shape.image.get_value_count();
    for (size_t sample = 0; sample < images.size() / values_per_image; ++sample) {
        encode_thermometer(pooling.pool_image(images.subspan(sample * values_per_image, values_per_image)),
                           design.thresholds, code.row(0));
        encoder.encode(code.row(0), addresses);
        callback(sample, addresses);
    }
}

}  // namespace

Wiring DistriDesign::make_initial_wiring() const {
    Random random(seed, 1);
    Wiring full_wiring = Wiring::make_random(features, tables.rows, tables.address_bits, random);
    if (has_counting_pass()) return full_wiring;
    std::vector<uint32_t> selected_patterns = full_wiring.patterns;
    random.shuffle(std::span(selected_patterns));
    selected_patterns.resize(tables.patterns);
    std::ranges::sort(selected_patterns);
    return full_wiring.select_patterns(selected_patterns);
}

TableShape DistriDesign::get_initial_table_shape() const {
    return {has_counting_pass() ? features.get_pattern_count() : tables.patterns, tables.rows,
            tables.address_bits, tables.classes};
}

DistriModel train_distrihd(const DistriDesign& design, const LabelledImages& training) {
    DistriModel model{design.make_initial_wiring(), {}};
    if (design.has_counting_pass()) {
        AddressCounts counts(design.get_initial_table_shape());
        for_each_encoded(design, model.wiring, training.pixels, [&](size_t sample, const auto& addresses) {
            counts.add_sample(addresses, training.labels[sample]);
        });
        const auto selected_patterns = counts.select_patterns(design.tables.patterns);
        model = {model.wiring.select_patterns(selected_patterns),
                 counts.make_tables(selected_patterns, design.count_rule)};
    }
    if (design.get_online_pass_count() == 0) return model;

    OnlineTables online =
        design.has_counting_pass() ? OnlineTables(model.tables) : OnlineTables(design.tables);
    for (size_t pass = 0; pass < design.get_online_pass_count(); ++pass) {
        for_each_encoded(design, model.wiring, training.pixels, [&](size_t sample, const auto& addresses) {
            online.train_on_sample(addresses, training.labels[sample]);
        });
    }
    model.tables = online.get_tables();
    return model;
}

std::vector<uint32_t> predict_distrihd(const DistriDesign& design, const DistriModel& model,
                                       std::span<const uint8_t> images) {
    std::vector<uint32_t> predictions;
    std::vector<int32_t> votes(design.tables.classes);
    for_each_encoded(design, model.wiring, images, [&](size_t, const auto& addresses) {
        model.tables.count_votes(addresses, votes);
        predictions.push_back(find_best_class(votes));
    });
    return predictions;
}

}  // namespace nearsim
