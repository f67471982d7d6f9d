#include "nearsim/testbench/hdc/distri_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nearsim/io/dataset.h"

namespace nearsim {

void DistriOptions::Model::declare(Parameters& parameters) {
    parameters.number("budget", budget, {0, 0x1p40}, "bit",
                      "Maximum model size; 0 means 75 kbit, or no limit if `patterns` is set");
    parameters.number("pool", features.pool, {0, max_dimensions}, "",
                      "P: side length of a max-pooling window; 0 selects it on validation data");
    parameters.number("field", features.field, {0, max_dimensions}, "",
                      "R: side length of a receptive field; 0 selects it on validation data");
    parameters.number("stride", features.stride, {0, max_dimensions}, "",
                      "S: stride between receptive fields; 0 means R / 4");
    parameters.add_number_list(
        "thresholds", thresholds, {0, 255}, "",
        "Thermometer code thresholds, with the training range scaled to [0, 255]; selected on "
        "validation data if empty");
    parameters.number("patterns", tables.patterns, {0, max_table_cells}, "",
                      "K: number of patterns kept; 0 means the maximum that fits in `budget`");
    parameters.number("rows", tables.rows, {1, max_table_rows}, "", "M: number of tables per pattern");
    parameters.number("address_bits", tables.address_bits, {0, max_address_bits}, "",
                      "B: address width of a table; 0 selects it on validation data");
    parameters.flag("sparse", sparse,
                    "Dimension-wise sparsification: omit the table words that are equal for all classes");
    files.declare(parameters);
    const auto is_integer = [](double threshold) { return threshold == std::floor(threshold); };
    parameters.rule(
        "thresholds",
        [this, is_integer] {
            return thresholds.size() <= max_thresholds && std::ranges::all_of(thresholds, is_integer);
        },
        "must be a list of at most 255 integers");
}

void DistriOptions::Training::declare(Parameters& parameters) {
    declare_training_engine(parameters, trainer);
    parameters.choice("rule", rule, {"count", "online", "retrain"},
                      "Training rule; count and online are single-pass, retrain is count plus online passes");
    parameters.number("epochs", epochs, {0, 10000}, "",
                      "Number of online passes after the counting pass of rule=retrain");
    parameters.number("least_count", min_count, {0, max_points}, "",
                      "θ: minimum count that sets a table bit; 0 means selected on validation data for "
                      "rule=count, and 3 for rule=retrain");
    parameters.number("share_percent", min_frequency_percent, {0, 100}, "",
                      "α: minimum class frequency that sets a table bit, in percent of the highest at that "
                      "address; 0 means no minimum for rule=count, and selected on validation data for "
                      "rule=retrain");
}

DistriRequest DistriOptions::make_request(const ImageShape& image, size_t classes, uint64_t seed) const {
    constexpr uint64_t default_budget = 75000;
    DistriDesign design{model.features,  {model.thresholds.begin(), model.thresholds.end()},
                        model.tables,    model.sparse,
                        training.rule,   {training.min_count, training.min_frequency_percent / 100.0},
                        training.epochs, seed};
    design.features.image = image;
    design.tables.classes = classes;
    if (training.rule == TrainingRule::retrain) {
        if (training.min_count == 0) design.count_rule.min_count = 3;
        if (training.min_frequency_percent == 0) design.count_rule.min_frequency_ratio = -1;
    }
    return {design, model.budget == 0 && model.tables.patterns == 0 ? default_budget : model.budget};
}

void DistriOptions::throw_infeasible_request(const DistriRequest& request, const Node& section) {
    const ImageShape& image = request.design.features.image;
    const TableShape& tables = request.design.tables;
    const std::vector<DistriDesign> designs = enumerate_feature_designs(request.design);
    if (designs.empty()) {
        section.nearest("field").fail(fmt::format(
            "model.pool={} * model.field={} exceeds the shorter side of the {} x {} image "
            "(0 means automatic)",
            request.design.features.pool, request.design.features.field, image.height, image.width));
    }
    const auto get_max = [&](auto getter) {
        return (std::ranges::max(designs, {}, [&](const auto& design) { return (design.features.*getter)(); })
                    .features.*
                getter)();
    };
    if (const size_t bits = get_max(&PatternShape::get_pattern_bits); tables.address_bits > bits) {
        section.nearest("address_bits")
            .fail(fmt::format("model.address_bits={} exceeds the {} bits of a receptive field",
                              tables.address_bits, bits));
    }
    if (const size_t patterns = get_max(&PatternShape::get_pattern_count); tables.patterns > patterns) {
        section.nearest("patterns")
            .fail(fmt::format("model.patterns={} exceeds the {} patterns of an image", tables.patterns,
                              patterns));
    }
    const std::string budget =
        request.budget == 0 ? "" : fmt::format("model.budget={} bit and ", request.budget);
    section.nearest("budget").fail(fmt::format(
        "no DistriHD configuration satisfies {}the maximum table size of {} bit", budget, max_table_cells));
}

}  // namespace nearsim
