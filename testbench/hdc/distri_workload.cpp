#include "nearsim/testbench/hdc/distri_workload.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "nearsim/algorithms/distrihd/packing.h"
#include "nearsim/algorithms/distrihd/reference_model.h"
#include "nearsim/modules/ip/shared_sizes.h"
#include "nearsim/testbench/cache/models.h"
#include "nearsim/testbench/hdc/hardware.h"

namespace nearsim {
namespace {

const Registry<Pipeline> distrihd_pipeline(
    {"distrihd", "Image classification with sparse hypervectors and no item memory, after DistriHD",
     "classifier_controller", std::make_unique<DistriWorkload>, std::make_unique<DistriHardware>});

}  // namespace

void DistriWorkload::declare(Parameters& parameters) {
    ClassifierWorkload::declare(parameters);
    parameters.section("image", image_, "Image layout of a sample's values");
    parameters.section("model", options_.model, "Classifier hyperparameters and model files");
    parameters.section("training", options_.training, "Training settings");
}

void DistriWorkload::prepare_model(Sizes& sizes) {
    const Node& section = setting.keys.nearest("image");
    const bool is_flat = data_.test.shape.size() == 1;
    const ImageLayout layout =
        image_.resolve_layout(is_flat && !is_model_loaded() ? data_.train.shape : data_.test.shape, section);
    if (data_.train.shape.size() > 1 &&
        image_.resolve_layout(data_.train.shape, section).shape != layout.shape) {
        setting.keys.nearest("data.test")
            .fail(fmt::format("the test image shape {} differs from the training image shape {}",
                              data_.test.shape, data_.train.shape));
    }
    quantise_samples(true, 256);
    layout.interleave_channels(test_);
    if (!is_model_loaded())
        (data_.train.shape.size() > 1 ? image_.resolve_layout(data_.train.shape, section) : layout)
            .interleave_channels(train_);

    is_model_loaded() ? read_design(layout.shape) : select_design(layout.shape);
    prepare_memories();
    export_sizes(sizes);
}

void DistriWorkload::select_design(const ImageShape& image) {
    const DistriRequest request = options_.make_request(image, data_.classes.size(), setting.seed);
    const auto search_result = get_cached_distrihd_choice(
        make_training_key(), [&] { return search_design(request, get_training_images()); });
    if (!search_result) DistriOptions::throw_infeasible_request(request, setting.keys.nearest("model"));
    search_result_ = *search_result;
    const PatternShape& features = design_.features;
    model_.sizes.insert({{"height", image.height},
                         {"width", image.width},
                         {"channels", image.channels},
                         {"pool", features.pool},
                         {"field", features.field},
                         {"stride", features.stride},
                         {"levels", features.levels},
                         {"patterns", design_.tables.patterns},
                         {"rows", design_.tables.rows},
                         {"address_bits", design_.tables.address_bits},
                         {"sparse", design_.sparse ? 1 : 0}});

    for (const char* memory : {"thresholds", "patterns", "wiring"}) {
        if (get_model_files().is_imported(memory) && !get_model_files().is_imported("tables"))
            setting.keys.nearest("model.import")
                .fail(fmt::format("importing '{}' requires importing the 'tables' trained with it", memory));
    }
    is_training_verifiable_ = std::ranges::all_of(get_model_files().imports.files,
                                                  [](const auto& import) { return import.second.empty(); });
    trains_on_accelerator_ =
        is_training_verifiable_ && options_.training.trainer == TrainingEngine::accelerator;
    const auto train_on_host = [&] {
        return pack_model(design_, train_distrihd(design_, get_training_images()));
    };
    model_.memories = trains_on_accelerator_
                          ? pack_model(design_, {design_.make_initial_wiring(), VoteTables(design_.tables)})
                          : get_cached_memories(make_training_key(), train_on_host);
}

void DistriWorkload::read_design(const ImageShape& image) {
    const auto read_size = [&](const char* name) { return model_.get_size(name, 1, max_dimensions); };
    PatternShape& features = design_.features;
    features = {{read_size("height"), read_size("width"), read_size("channels")},
                read_size("pool"),
                read_size("field"),
                read_size("stride"),
                model_.get_size("levels", 1, max_thresholds)};
    if (features.image != image) {
        setting.keys.nearest("image.shape")
            .fail(fmt::format("the model expects images of shape [{}, {}, {}], not [{}, {}, {}]",
                              features.image.height, features.image.width, features.image.channels,
                              image.height, image.width, image.channels));
    }
    if (!features.is_field_in_bounds()) {
        model_.fail(fmt::format("the receptive field (field={}) is larger than the pooled {} x {} image",
                                features.field, features.get_pooled_shape().height,
                                features.get_pooled_shape().width));
    }
    TableShape& tables = design_.tables;
    tables = {model_.get_size("patterns", 1, features.get_pattern_count()),
              model_.get_size("rows", 1, max_table_rows),
              model_.get_size("address_bits", 1, max_address_bits), data_.classes.size()};
    if (!fits_host_memory(tables)) {
        model_.fail(
            fmt::format("patterns={}, rows={}, address_bits={} and {} classes exceed the maximum "
                        "table size of {} bit",
                        tables.patterns, tables.rows, tables.address_bits, tables.classes, max_table_cells));
    }
    design_.sparse = model_.get_size("sparse", 0, 1) != 0;
}

void DistriWorkload::prepare_memories() {
    // With training on the accelerator, the initial memories have different sizes and nothing is imported.
    if (trains_on_accelerator_) return;
    const TableShape& tables = design_.tables;
    const auto check_memory = [&](const char* name, size_t words, size_t width) {
        import_and_check_memory(name, words, words, width);
    };
    check_memory("thresholds", design_.features.levels, 8);
    check_memory("patterns", tables.patterns, ceil_log2(design_.features.get_pattern_count()));
    check_memory("wiring", tables.get_table_count() * tables.address_bits,
                 ceil_log2(design_.features.get_pattern_bits()));
    import_and_check_memory("tables", design_.sparse ? 1 : tables.get_entry_count(), tables.get_entry_count(),
                            tables.classes);
    if (design_.sparse) {
        check_memory("mask", tables.get_entry_count() / get_mask_width(tables), get_mask_width(tables));
        check_memory("ranks", tables.get_entry_count() / get_mask_width(tables),
                     ceil_log2(tables.get_entry_count()));
    } else if (get_model_files().is_imported("mask") || get_model_files().is_imported("ranks")) {
        setting.keys.nearest("model.import").fail("'mask' and 'ranks' exist only with model.sparse=true");
    }
    if (model_.memories.size() != (design_.sparse ? 6 : 4))
        model_.fail("the file contains a memory that this model does not use");
}

void DistriWorkload::export_sizes(Sizes& sizes) const {
    const DistriShape shape{design_.features,
                            design_.tables,
                            trains_on_accelerator_ ? 0 : model_.get_memory("tables").words,
                            design_.sparse,
                            trains_on_accelerator_ && design_.has_counting_pass(),
                            trains_on_accelerator_ && design_.get_online_pass_count() > 0,
                            ceil_log2(train_.rows() + 1),
                            design_.count_rule.min_count,
                            static_cast<unsigned>(std::lround(100 * design_.count_rule.min_frequency_ratio))};
    add_sizes(shape, sizes);
    sizes["staging_bytes"] = ceil_div(design_.tables.get_entry_count() * design_.tables.classes, 8);
}

void DistriWorkload::run_training_jobs(ClassifierDriver& driver, const ClassifierDriver::Samples& samples) {
    MemoryImages& memories = model_.memories;
    driver.load_memory("thresholds", memories["thresholds"]);
    driver.run_command(StageLink::reset_training);
    if (design_.has_counting_pass()) {
        driver.load_memory("candidates", memories["wiring"]);
        driver.stream_samples(StageLink::accumulate, samples);
        driver.run_command(StageLink::select);
        memories["patterns"] = {design_.tables.patterns, memories["patterns"].width};
        memories["wiring"] = {design_.tables.get_table_count() * design_.tables.address_bits,
                              memories["wiring"].width};
    }
    for (const char* name : {"patterns", "wiring"})
        design_.has_counting_pass() ? driver.store_memory(name, memories[name])
                                    : driver.load_memory(name, memories[name]);
    driver.stream_samples(StageLink::adapt, samples, design_.get_online_pass_count());

    MemoryImage dense_tables(design_.tables.get_entry_count(), design_.tables.classes);
    driver.store_memory("tables", dense_tables);
    for (auto& [name, image] :
         pack_tables(unpack_tables(design_.tables, {{"tables", dense_tables}}), design_.sparse))
        memories[name] = std::move(image);
}

std::vector<uint32_t> DistriWorkload::compute_expected_classes(const MemoryImages& memories,
                                                               std::span<const uint8_t> samples) const {
    return reference::predict_distrihd(design_, memories, samples);
}

MemoryImages DistriWorkload::compute_expected_memories() const {
    return pack_model(design_, reference::train_distrihd(design_, get_training_images()));
}

double DistriWorkload::estimate_reference_inference_cost() const {
    const size_t pooling_cost = design_.features.pool == 1 ? 0 : 3 * test_.columns;
    return static_cast<double>(pooling_cost + design_.tables.get_table_count() *
                                                  (design_.tables.address_bits + design_.tables.classes));
}

double DistriWorkload::estimate_reference_training_cost() const {
    const double counting_pass_cost = static_cast<double>(design_.features.get_pattern_count()) /
                                      static_cast<double>(design_.tables.patterns);
    return static_cast<double>(train_.rows()) * estimate_reference_inference_cost() *
           (static_cast<double>(design_.get_online_pass_count()) +
            (design_.has_counting_pass() ? counting_pass_cost : 0));
}

void DistriWorkload::report_pipeline_metrics(Json& report) const {
    constexpr size_t baseline_dimensions = 10000, baseline_levels = 32;
    const auto get_memory_ratio = [&](size_t vector_count) {
        return static_cast<double>(vector_count * baseline_dimensions) /
               static_cast<double>(get_total_bits(model_.memories));
    };
    const size_t class_count = design_.tables.classes;
    report["metrics"].update(
        {{"memory_ratio_stored_ids", get_memory_ratio(test_.columns + baseline_levels + class_count)},
         {"memory_ratio_rotated_ids", get_memory_ratio(1 + baseline_levels + class_count)},
         {"memory_ratio_classes", get_memory_ratio(class_count)}});
    Json& model = report["model"];
    model["thresholds"] = model_.get_memory("thresholds").bytes;
    if (!is_model_loaded() && design_.has_counting_pass())
        model.update({{"least_count", design_.count_rule.min_count},
                      {"share_percent", std::lround(100 * design_.count_rule.min_frequency_ratio)}});
    if (search_result_.validation_accuracy)
        model.update({{"validation_accuracy", *search_result_.validation_accuracy},
                      {"designs_tried", search_result_.evaluation_count}});
}

}  // namespace nearsim
