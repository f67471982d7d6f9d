#include "nearsim/testbench/hdc/samples.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/algorithms/random.h"
#include "nearsim/algorithms/rows.h"
#include "nearsim/io/model_file.h"
#include "nearsim/modules/ip/shared_sizes.h"

namespace nearsim {
namespace {

constexpr uint64_t shuffle_stream = 0x5a3f1e;

void check_value_range(const Dataset& data, const Node& section) {
    const auto check_matrix = [&](const auto& matrix) {
        const auto value = std::ranges::find_if_not(matrix.values, is_in_classifier_range);
        if (value == matrix.values.end()) return;
        const size_t row = (value - matrix.values.begin()) / matrix.columns;
        section.fail(fmt::format("sample {} has the value {}, which is out of range [-1e30, 1e30]",
                                 data.get_source_index(row), *value));
    };
    if (data.get_byte_matrix() == nullptr) std::visit(check_matrix, data.features);
}

/// Returns a lookup table from byte value to level, or nullopt if the features have different ranges.
std::optional<Matrix<uint8_t>> make_byte_level_table(const LevelScale& scale, unsigned level_count) {
    const auto is_uniform = [](const auto& values) {
        return std::ranges::count(values, values[0]) == std::ssize(values);
    };
    if (!is_uniform(scale.low) || !is_uniform(scale.high)) return {};
    Matrix<float> bytes(256, 1);
    std::iota(bytes.values.begin(), bytes.values.end(), 0.0F);
    return LevelScale{{scale.low[0]}, {scale.high[0]}}.quantise(bytes, level_count);
}

}  // namespace

void ClassifierData::LabelledSource::declare(Parameters& parameters) {
    DataSource::declare(parameters);
    declare_labels(parameters);
}

void ClassifierData::declare(Parameters& parameters) {
    parameters.section("train", train_source_, "Labelled training samples; not read if the model is loaded");
    parameters.section("test", test_source_, "Labelled samples to classify");
}

void ClassifierData::load(const Node& section, bool load_training_set, uint64_t seed) {
    const auto read_dataset = [&](LabelledSource& source, const char* key) {
        if (source.path.empty())
            section.nearest(key).fail(
                fmt::format("data.{}.path is required: a file of labelled samples", key));
        source.options.labels = Labels::text;
        Dataset samples = source.load(seed);
        check_value_range(samples, section.nearest(key));
        return samples;
    };
    test = read_dataset(test_source_, "test");
    if (!load_training_set) return;
    train = read_dataset(train_source_, "train");
    if (train.get_column_count() != test.get_column_count()) {
        section.nearest("test").fail(
            fmt::format("a test sample has {} features, but a training sample has {}",
                        test.get_column_count(), train.get_column_count()));
    }

    classes = ClassLabels(train.labels);
    if (classes.size() > max_classes) {
        section.nearest("train").fail(
            fmt::format("the labels contain {} classes, but the maximum is {}; check 'label_column'",
                        classes.size(), max_classes));
    }
    order = make_indices(train.get_row_count());
    Random(seed, shuffle_stream).shuffle(std::span(order));
    const std::vector<uint32_t> row_classes = classes.get_class_indices(train.labels);
    for (const uint32_t row : order) labels.push_back(row_classes[row]);
}

LevelScale compute_level_scale(const Dataset& training, bool use_global_range) {
    if (const Matrix<uint8_t>* bytes = training.get_byte_matrix(); bytes != nullptr && use_global_range) {
        uint8_t low = UINT8_MAX, high = 0;
        for (size_t row = 0; row < bytes->rows() && high - low < UINT8_MAX; ++row) {
            const auto [row_min, row_max] = std::ranges::minmax(bytes->row(row));
            low = std::min(low, row_min);
            high = std::max(high, row_max);
        }
        return {std::vector<float>(bytes->columns, low), std::vector<float>(bytes->columns, high)};
    }
    const Matrix<float> values = training.copy_as<float>();
    return use_global_range ? LevelScale::from_global_range(values) : LevelScale::from_feature_ranges(values);
}

Matrix<uint8_t> extract_levels(Dataset& data, std::span<const uint32_t> order, const LevelScale& scale,
                               unsigned level_count) {
    const auto table =
        data.get_byte_matrix() != nullptr ? make_byte_level_table(scale, level_count) : std::nullopt;
    Matrix<uint8_t> result = table ? data.take<uint8_t>() : scale.quantise(data.take<float>(), level_count);
    // Skip the lookup if the table is the identity (full-range bytes at 256 levels).
    if (table && std::ranges::adjacent_find(table->values) != table->values.end()) {
        std::ranges::transform(result.values, result.values.begin(),
                               [level = table->values.data()](uint8_t value) { return level[value]; });
    }
    if (order.empty()) return result;
    return gather_rows(result, order);
}

}  // namespace nearsim
