#include "nearsim/testbench/hdc/classifier_workload.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/core/file.h"
#include "nearsim/core/yaml.h"
#include "nearsim/io/readmemh.h"
#include "nearsim/modules/ip/shared_sizes.h"
#include "nearsim/testbench/classify/predictions.h"
#include "nearsim/testbench/results/result_folder.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {

void ClassifierWorkload::declare(Parameters& parameters) {
    parameters.section("data", data_, "Training and test samples");
    parameters.section("bit_errors", bit_errors_, "Random bit flips in the model memories");
}

void ClassifierWorkload::load() {
    if (is_model_loaded()) {
        model_ = ModelFile::read(get_model_files().load, model_.pipeline);
        data_.classes = ClassLabels(model_.classes);
        if (model_.classes.empty() || model_.classes.size() > max_classes ||
            data_.classes.get_names() != model_.classes) {
            model_.fail(fmt::format("'classes' must be a sorted list of 1 to {} distinct labels; it has {}",
                                    max_classes, model_.classes.size()));
        }
    }
    data_.load(setting.keys.nearest("data"), !is_model_loaded(), setting.seed);
    model_.classes = data_.classes.get_names();
    if (!is_model_loaded()) model_.feature_names = data_.train.feature_names;
    require_same_column_order(model_.feature_names, data_.test.feature_names,
                              setting.keys.nearest("data.test"));
    try {
        if (get_model_files().save) nlohmann::json(model_.classes).dump();
    } catch (const nlohmann::json::type_error&) {
        setting.keys.nearest("data.train")
            .fail("a label is not valid UTF-8 and cannot be stored in model.json; save the table as UTF-8");
    }
}

std::string ClassifierWorkload::make_training_key() {
    Node keys = Parameters::from_config(*this).write();
    for (const char* excluded_key : {"bit_errors", "calibration", "gate", "baselines"})
        keys.extract(excluded_key);
    keys.put_at_dotted_key("data.test", {});
    return fmt::format("{} {} {}", model_.pipeline, setting.seed, to_yaml(keys));
}

void ClassifierWorkload::quantise_samples(bool use_global_range, unsigned level_count) {
    const size_t feature_count = data_.test.get_column_count();
    LevelScale scale;
    if (is_model_loaded()) {
        if (const size_t expected_features = model_.get_size("features", 1, max_dimensions);
            expected_features != feature_count) {
            setting.keys.nearest("data.test")
                .fail(fmt::format("a test sample has {} features, but the model expects {}", feature_count,
                                  expected_features));
        }
        scale = {model_.get_floats("low", feature_count), model_.get_floats("high", feature_count)};
    } else {
        scale = compute_level_scale(data_.train, use_global_range);
        model_.sizes["features"] = feature_count;
        model_.lists["low"].assign(scale.low.begin(), scale.low.end());
        model_.lists["high"].assign(scale.high.begin(), scale.high.end());
        train_ = extract_levels(data_.train, data_.order, scale, level_count);
    }
    test_ = extract_levels(data_.test, {}, scale, level_count);
    device_model_.scale = scale;
    device_model_.sample_levels = level_count;
}

void ClassifierWorkload::import_and_check_memory(const std::string& name, size_t min_words, size_t max_words,
                                                 size_t width) {
    if (get_model_files().is_imported(name)) {
        model_.memories[name] =
            read_readmemh(get_model_files().imports.files.at(name), min_words, max_words, width);
    }
    const MemoryImage& image = model_.get_memory(name);
    if (image.words < min_words || image.words > max_words || image.width != width) {
        model_.fail(
            fmt::format("memory '{}' has {} words of {} bits, but the model sizes require {} words "
                        "of {} bits",
                        name, image.words, image.width, max_words, width));
    }
}

Workload::Footprint ClassifierWorkload::prepare(Sizes& sizes) {
    prepare_model(sizes);
    device_model_.sizes.insert_range(sizes);
    // Validate the names in bit_errors.memories before training starts.
    MemoryImages memories = get_on_chip_memories();
    BitErrors{0, bit_errors_.memories}.inject_errors(memories, 0, setting.keys.nearest("bit_errors"));

    uint64_t staging_bytes = sizes["staging_bytes"];
    for (const auto& [name, image] : model_.memories)
        staging_bytes = std::max(staging_bytes, image.bytes.size());
    const uint64_t sample_count = trains_on_accelerator_ ? train_.rows() : 0;
    MemoryPlan plan;
    offsets_ = {plan.take(sample_count * train_.columns),         plan.take(sample_count * sizeof(uint32_t)),
                plan.take(sample_count * sizes["encoded_bytes"]), plan.take(test_.values.size()),
                plan.take(test_.rows() * sizeof(uint32_t)),       plan.take(staging_bytes)};
    // The model resides in the stages' local memories, so an ideal main memory models an input buffer.
    return {plan.size(), 2 * test_.columns};
}

void ClassifierWorkload::drive(Driver& driver) {
    ClassifierDriver classifier(driver, offsets_.staging);
    if (trains_on_accelerator_) {
        driver.map_host_buffer(driver.base + offsets_.train, train_.values);
        driver.preload(driver.base + offsets_.labels, data_.labels);
        run_training_jobs(classifier, {offsets_.train, train_.rows(), offsets_.labels, offsets_.encoded});
    }
    deployed_ = get_on_chip_memories();
    flipped_bits_ = bit_errors_.inject_errors(deployed_, setting.seed, setting.keys);
    for (const auto& [name, image] : deployed_) classifier.load_memory(name, image);

    driver.map_host_buffer(driver.base + offsets_.test, test_.values);
    classifier.stream_samples(StageLink::infer, {offsets_.test, test_.rows(), 0, offsets_.results});
    predicted_.resize(test_.rows());
    driver.fetch(driver.base + offsets_.results, predicted_);
    model_transfer_ = classifier.model_transfer;
    training_ = classifier.training;
    inference_ = classifier.inference;
    training_passes_ = classifier.training_passes;
}

JobCost ClassifierWorkload::run_single_sample(Driver& driver, size_t row, uint32_t& result) {
    ClassifierDriver classifier(driver, offsets_.staging);
    classifier.stream_samples(StageLink::infer,
                              {offsets_.test + row * test_.columns, 1, 0, offsets_.results});
    std::span result_span(&result, 1);
    driver.fetch(driver.base + offsets_.results, result_span);
    latency_probes_ += classifier.inference;
    return classifier.inference;
}

void ClassifierWorkload::write(ResultFiles& results) const {
    Predictions{data_.classes, predicted_, data_.test.labels, data_.test.source_indices}.write(
        results, get_extra_columns());
    if (get_model_files().save) {
        model_.write(results.register_output_file("model.json"));
        DeviceModel device_model = device_model_;
        device_model.pipeline = model_.pipeline;
        device_model.memories = get_on_chip_memories();
        write_file(results.register_output_file("model.bin"), device_model.serialize());
    }
    if (!get_model_files().export_memories) return;
    for (const auto& [name, image] : model_.memories)
        write_readmemh(results.register_output_file(name + ".hex"), image);
}

}  // namespace nearsim
