#include "nearsim/testbench/hdc/id_level_workload.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/algorithms/cosine/reference_cosine.h"
#include "nearsim/algorithms/hdc/item_memory.h"
#include "nearsim/modules/hdc/cosine_memory.h"
#include "nearsim/modules/ip/shared_sizes.h"
#include "nearsim/testbench/cache/models.h"
#include "nearsim/testbench/hdc/hardware.h"

namespace nearsim {
namespace {

const Registry<Pipeline> hdc_pipeline({"hdc", "Classification by ID-level hyperdimensional computing",
                                       "classifier_controller",
                                       [] { return std::make_unique<IdLevelWorkload>(); },
                                       std::make_unique<IdLevelHardware>});

constexpr uint64_t max_hypervector_bits = 1 << 20;
constexpr uint64_t max_item_bits = uint64_t{1} << 30;
constexpr uint64_t max_encoded_bits = uint64_t{1} << 35;

}  // namespace

void IdLevelWorkload::Model::declare(Parameters& parameters) {
    parameters.choice("precision", precision, {"binary", "int8", "fp32"},
                      "Element type of queries and class vectors");
    parameters.choice(
        "recipe", preset, {"auto", "counters", "textbook", "tuned"},
        "Training preset, which sets the defaults of other keys; auto means counters for precision=binary, "
        "otherwise tuned");
    parameters.rule(
        "recipe", [this] { return preset != TrainingPreset::counters || precision == Precision::binary; },
        "can be 'counters' only with precision=binary");
    parameters.number("dimensions", dimensions, {1, max_hypervector_bits}, "",
                      "D: number of elements in a hypervector");
    parameters.number("levels", levels, {2, 256}, "", "Number of quantisation levels of a feature");
    parameters.number("level_span", level_span, {0, 1}, "",
                      "Fraction of the bits in which the last level vector differs from the first");
    parameters.choice("ids", ids, {"stored", "rotated"},
                      "ID vectors: one stored random vector per feature, or rotations of a single vector");
    parameters.choice(
        "range", range, {"auto", "each_feature", "all_features"},
        "Whether the quantisation range is per feature or common to all; auto means all_features for images, "
        "otherwise each_feature");
    files.declare(parameters);
}

void IdLevelWorkload::Training::declare(Parameters& parameters) {
    declare_training_engine(parameters, trainer);
    parameters.number("epochs", epochs, {0, 10000}, "", "Number of retraining passes after the first pass");
    parameters.number("step", step, {1, 1024}, "", "Counter increment of a retraining update");
    parameters.number("margin", margin, {0, 1}, "",
                      "A sample causes an update unless its class wins by more than this margin: a fraction "
                      "of D for recipe=counters, otherwise a cosine difference");
}

void IdLevelWorkload::declare(Parameters& parameters) {
    ClassifierWorkload::declare(parameters);
    const auto read_section = [this](const Node& node) {
        // Read the preset, apply its defaults, then read again so that explicit keys override them.
        Parameters::from_config(options_).read(node);
        apply_training_preset();
        Parameters::from_config(options_).read(node);
    };
    parameters.add({"model", "Classifier hyperparameters and model files", "section", read_section,
                    [this] { return Parameters::from_config(options_).write(); },
                    [this] { return Parameters::from_config(options_).describe(); }});
    parameters.section("training", training_, "Training settings");
    parameters.rule(
        "training",
        [this] {
            return get_training_preset() == TrainingPreset::counters ||
                   training_.trainer == TrainingEngine::host;
        },
        "must have 'engine: host' unless model.recipe is 'counters'");
}

void IdLevelWorkload::resolve_shape() {
    if (!is_model_loaded())
        model_.sizes = {{"dimensions", options_.dimensions},
                        {"levels", options_.levels},
                        {"rotated", options_.ids == Ids::rotated ? 1 : 0},
                        {"precision", static_cast<uint64_t>(options_.precision)},
                        {"centred", get_training_preset() == TrainingPreset::tuned ? 1 : 0}};
    shape_.precision = static_cast<Precision>(model_.get_size("precision", 0, 2));
    shape_.centred = model_.get_size("centred", 0, 1) != 0;
    shape_.features = data_.test.get_column_count();
    shape_.classes = data_.classes.size();
    shape_.dimensions = model_.get_size("dimensions", 1, max_hypervector_bits);
    shape_.levels = model_.get_size("levels", 2, 256);
    shape_.rotated = model_.get_size("rotated", 0, 1) != 0;
    shape_.retraining = {
        training_.step,
        static_cast<int32_t>(std::lround(training_.margin * static_cast<double>(shape_.dimensions)))};
    if (std::max(shape_.features, shape_.classes) * shape_.dimensions > max_item_bits ||
        data_.train.get_row_count() * shape_.dimensions > max_encoded_bits) {
        setting.keys.nearest("model.dimensions")
            .fail(fmt::format("model.dimensions={} is too large: dimensions * max(features={}, classes={}) "
                              "must be <= 2^30, and dimensions * training_samples={} <= 2^35",
                              shape_.dimensions, shape_.features, shape_.classes,
                              data_.train.get_row_count()));
    }
    const bool uses_cosine_similarity =
        shape_.precision != Precision::binary || get_training_preset() != TrainingPreset::counters;
    if (uses_cosine_similarity &&
        (shape_.dimensions > CosineMemory::max_dimensions ||
         std::max(32 * shape_.classes, data_.train.get_row_count()) * shape_.dimensions > max_item_bits)) {
        setting.keys.nearest("model.dimensions")
            .fail(fmt::format("model.dimensions={} is too large for this model.recipe: dimensions must be <= "
                              "{}, dimensions * classes={} <= 2^25, and dimensions * training_samples={} "
                              "<= 2^30",
                              shape_.dimensions, CosineMemory::max_dimensions, shape_.classes,
                              data_.train.get_row_count()));
    }
}

bool IdLevelWorkload::uses_global_range() const {
    return options_.range == Range::automatic ? data_.train.shape.size() > 1
                                              : options_.range == Range::all_features;
}

void IdLevelWorkload::prepare_memories() {
    const size_t class_bits = shape_.dimensions * get_element_bits(shape_.precision);
    const size_t id_count = shape_.rotated ? 1 : shape_.features;
    if (!is_model_loaded()) {
        Random id_random(setting.seed, 1), level_random(setting.seed, 2);
        model_.memories = {{"ids", MemoryImage(make_random_vectors(id_count, shape_.dimensions, id_random))},
                           {"levels", MemoryImage(make_level_vectors(shape_.levels, shape_.dimensions,
                                                                     options_.level_span, level_random))},
                           {"classes", MemoryImage(shape_.classes, class_bits)}};
        if (shape_.centred)
            model_.memories["centre"] = QueryCoder(shape_.features, shape_.dimensions).make_centre_image();
    }
    import_and_check_memory("ids", id_count, id_count, shape_.dimensions);
    import_and_check_memory("levels", shape_.levels, shape_.levels, shape_.dimensions);
    import_and_check_memory("classes", shape_.classes, shape_.classes, class_bits);
    if (shape_.centred) {
        import_and_check_memory("centre", shape_.dimensions, shape_.dimensions,
                                QueryCoder::get_centre_bits(shape_.features));
    } else if (get_model_files().is_imported("centre")) {
        setting.keys.nearest("model.import.centre").fail("'centre' exists only with model.recipe=tuned");
    }
}

void IdLevelWorkload::prepare_model(Sizes& sizes) {
    resolve_shape();
    quantise_samples(uses_global_range(), shape_.levels);
    prepare_memories();
    if (is_model_loaded() && model_.memories.size() != (shape_.centred ? 4 : 3))
        model_.fail("the file contains a memory that this model does not use");
    const bool needs_training = !is_model_loaded() && !get_model_files().is_imported("classes");
    is_training_verifiable_ = needs_training && get_training_preset() == TrainingPreset::counters;
    shape_.trains = trains_on_accelerator_ =
        is_training_verifiable_ && training_.trainer == TrainingEngine::accelerator;
    if (is_training_verifiable_ && !trains_on_accelerator_) train_on_host();
    if (!is_model_loaded() && get_training_preset() != TrainingPreset::counters) {
        const QueryCoder coder = compute_centre(train_);
        if (needs_training) model_.memories["classes"] = train_cosine_memory(coder, train_, shape_.precision);
    }
    export_sizes(sizes);
}

void IdLevelWorkload::export_sizes(Sizes& sizes) {
    add_sizes(shape_, sizes);
    // Encoded samples are stored only for retraining.
    if (training_.epochs == 0) sizes["encoded_bytes"] = 0;
}

IdLevelEncoder IdLevelWorkload::make_encoder() const {
    const BitMatrix ids = model_.get_memory("ids").to_bit_matrix();
    return {shape_.rotated ? make_rotated_vectors(ids, shape_.features) : ids,
            model_.get_memory("levels").to_bit_matrix()};
}

void IdLevelWorkload::train_on_host() {
    model_.memories["classes"] = get_cached_memory("counted " + make_training_key(), [&] {
        BinaryClasses classes(shape_.classes, shape_.dimensions);
        classes.train(make_encoder().encode(train_.values), data_.labels, training_.epochs,
                      shape_.retraining);
        return MemoryImage(classes.get_vectors());
    });
}

/// For retraining, each sample is encoded once and kept in main memory.
void IdLevelWorkload::run_training_jobs(ClassifierDriver& driver, const ClassifierDriver::Samples& samples) {
    for (const char* name : {"ids", "levels"}) driver.load_memory(name, model_.get_memory(name));
    driver.run_command(StageLink::reset_training);
    const ClassifierDriver::Samples encoded{samples.results, samples.count, samples.labels, 0, true};
    if (training_.epochs > 0) driver.stream_samples(StageLink::encode, samples);
    driver.stream_samples(StageLink::accumulate, training_.epochs > 0 ? encoded : samples);
    driver.stream_samples(StageLink::adapt, encoded, training_.epochs);
    driver.store_memory("classes", model_.memories["classes"]);
}

std::vector<uint32_t> IdLevelWorkload::compute_expected_classes(const MemoryImages& memories,
                                                                std::span<const uint8_t> samples) const {
    const reference::IdLevelClassifier classifier(memories, shape_.features, shape_.precision);
    std::vector<uint32_t> expected;
    for (; !samples.empty(); samples = samples.subspan(shape_.features)) {
        expected.push_back(classifier.classify(samples.first(shape_.features)));
    }
    return expected;
}

MemoryImages IdLevelWorkload::compute_expected_memories() const {
    const reference::IdLevelModel encoder(model_.get_memory("ids"), model_.get_memory("levels"),
                                          shape_.features);
    std::vector<reference::Bits> encoded(train_.rows());
    for (size_t row = 0; row < train_.rows(); ++row) encoded[row] = encoder.encode(train_.row(row));
    const auto classes =
        reference::train_classes(encoded, data_.labels, shape_.classes, training_.epochs, shape_.retraining);
    MemoryImage image = MemoryImage::from_values(classes.values, 1);
    image.words = shape_.classes;
    image.width = shape_.dimensions;
    return {{"classes", image}};
}

/// The division by 2 accounts for auto-vectorisation of the reference model's loops over dimensions.
double IdLevelWorkload::estimate_reference_inference_cost() const {
    return static_cast<double>((shape_.features + shape_.classes + 8) * shape_.dimensions) / 2;
}

double IdLevelWorkload::estimate_reference_training_cost() const {
    const auto retraining =
        static_cast<double>(training_.epochs * (shape_.classes + 2) * shape_.dimensions) / 2;
    return static_cast<double>(train_.rows()) * (estimate_reference_inference_cost() + retraining);
}

void IdLevelWorkload::report_pipeline_metrics(Json& report) const {
    for (const auto& [name, image] : model_.memories) {
        report["metrics"][name + "_memory_share"] =
            static_cast<double>(image.get_bit_count()) / static_cast<double>(get_total_bits(model_.memories));
    }
}

}  // namespace nearsim
