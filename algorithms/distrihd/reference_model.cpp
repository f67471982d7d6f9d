#include "nearsim/algorithms/distrihd/reference_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nearsim::reference {
namespace {

/// One value per table entry and class, indexed by entry * classes + label.
using Cells = std::vector<int32_t>;

class AddressGenerator {
public:
    AddressGenerator(const DistriDesign& design, const std::vector<uint8_t>& thresholds, const Wiring& wiring)
        : design_(design) {
        const PatternShape& shape = design.features;
        const size_t channels = shape.image.channels,
                     taps_per_pattern = design.tables.rows * design.tables.address_bits;
        for (size_t i = 0; i < wiring.taps.size(); ++i) {
            const size_t pattern = wiring.patterns[i / taps_per_pattern],
                         field = pattern % shape.get_field_count(), pixel = wiring.taps[i] / channels;
            const size_t y = field / shape.get_fields_per_row() * shape.stride + pixel / shape.field;
            const size_t x = field % shape.get_fields_per_row() * shape.stride + pixel % shape.field;
            value_indices_.push_back((y * shape.get_pooled_shape().width + x) * channels +
                                     wiring.taps[i] % channels);
            thresholds_.push_back(thresholds[pattern / shape.get_field_count()]);
        }
    }

    /// Returns the entry that image `sample` addresses in each table.
    std::vector<size_t> compute_entries(std::span<const uint8_t> images, size_t sample) const {
        const size_t values_per_image = design_.features.image.get_value_count(),
                     bits = design_.tables.address_bits;
        const std::vector<uint8_t> image =
            pool_image(images.subspan(sample * values_per_image, values_per_image));
        std::vector<size_t> result(value_indices_.size() / bits);
        for (size_t table = 0; table < result.size(); ++table) {
            size_t entry = table;
            for (size_t tap = (table + 1) * bits; tap-- > table * bits;)
                entry = 2 * entry + (image[value_indices_[tap]] >= thresholds_[tap] ? 1 : 0);
            result[table] = entry;
        }
        return result;
    }

private:
    std::vector<uint8_t> pool_image(std::span<const uint8_t> image) const {
        const size_t window = design_.features.pool, width = design_.features.image.width;
        if (window == 1) return {image.begin(), image.end()};
        const ImageShape pooled_shape = design_.features.get_pooled_shape();
        std::vector<uint8_t> result(pooled_shape.get_value_count());
        for (uint32_t y = 0; y < pooled_shape.height * window; ++y) {
            for (uint32_t x = 0; x < pooled_shape.width * window; ++x) {
                uint8_t* maxima =
                    &result[(y / window * pooled_shape.width + x / window) * pooled_shape.channels];
                for (size_t c = 0; c < pooled_shape.channels; ++c)
                    maxima[c] = std::max(maxima[c], image[(y * width + x) * pooled_shape.channels + c]);
            }
        }
        return result;
    }

    const DistriDesign& design_;
    std::vector<size_t> value_indices_;
    std::vector<uint8_t> thresholds_;
};

/// Returns the votes of each class. A table bit is 1 where its cell is >= 0.
std::vector<int32_t> count_votes(const TableShape& shape, const Cells& cells,
                                 const std::vector<size_t>& entries) {
    std::vector<int32_t> votes(shape.classes), min_buffer(shape.classes);
    const size_t classes = shape.classes, rows = shape.rows;
    for (size_t first = 0; first < entries.size(); first += rows) {
        const int32_t* min_cells = &cells[entries[first] * classes];
        for (size_t row = 1; row < rows; ++row) {
            for (size_t label = 0; label < classes; ++label)
                min_buffer[label] = std::min(min_cells[label], cells[entries[first + row] * classes + label]);
            min_cells = min_buffer.data();
        }
        for (size_t label = 0; label < classes; ++label) votes[label] += min_cells[label] >= 0 ? 1 : 0;
    }
    return votes;
}

std::vector<uint32_t> rank_patterns(const TableShape& shape, const Cells& counts, size_t selected_count) {
    std::vector<std::pair<double, uint32_t>> losses(shape.patterns);
    for (size_t entry = 0; entry < shape.get_entry_count(); ++entry) {
        const auto class_counts = std::span(counts).subspan(entry * shape.classes, shape.classes);
        const double total_count = std::accumulate(class_counts.begin(), class_counts.end(), 0.0);
        const size_t pattern = (entry >> shape.address_bits) / shape.rows;
        losses[pattern].second = pattern;
        for (const double n : class_counts)
            losses[pattern].first -= n > 0 ? n * std::log(n / total_count) : 0;
    }
    std::ranges::sort(losses);
    std::vector<uint32_t> selected_patterns;
    selected_patterns.reserve(selected_count);
    for (size_t rank = 0; rank < selected_count; ++rank) selected_patterns.push_back(losses[rank].second);
    std::ranges::sort(selected_patterns);
    return selected_patterns;
}

/// Reduces `wiring` to the highest-ranked patterns, and returns their initial weights.
Cells count_and_select(const DistriDesign& design, const LabelledImages& training, Wiring& wiring) {
    const TableShape shape = design.get_initial_table_shape();
    const AddressGenerator address_generator(design, design.thresholds, wiring);
    Cells counts(shape.get_entry_count() * shape.classes), weights;
    std::vector<double> class_sizes(shape.classes);
    for (size_t sample = 0; sample < training.labels.size(); ++sample) {
        for (const size_t entry : address_generator.compute_entries(training.pixels, sample))
            ++counts[entry * shape.classes + training.labels[sample]];
        ++class_sizes[training.labels[sample]];
    }
    wiring = wiring.select_patterns(rank_patterns(shape, counts, design.tables.patterns));
    const size_t entries_per_pattern = shape.rows << shape.address_bits;
    for (const size_t pattern : wiring.patterns) {
        for (size_t entry = pattern * entries_per_pattern; entry < (pattern + 1) * entries_per_pattern;
             ++entry) {
            const auto get_count = [&](size_t label) { return counts[entry * shape.classes + label]; };
            const auto get_frequency = [&](size_t label) {
                return class_sizes[label] > 0 ? get_count(label) / class_sizes[label] : 0;
            };
            double max_frequency = 0;
            for (size_t label = 0; label < shape.classes; ++label)
                max_frequency = std::max(max_frequency, get_frequency(label));
            for (size_t label = 0; label < shape.classes; ++label) {
                const bool is_set =
                    get_count(label) >= int64_t{design.count_rule.min_count} &&
                    get_frequency(label) >= design.count_rule.min_frequency_ratio * max_frequency;
                weights.push_back(is_set ? 32 : -33);
            }
        }
    }
    return weights;
}

void train_online(const DistriDesign& design, const std::vector<size_t>& entries, size_t label,
                  Cells& weights) {
    std::vector<int32_t> votes = count_votes(design.tables, weights, entries);
    const int32_t label_votes = std::exchange(votes[label], -1);
    const size_t runner_up = std::ranges::max_element(votes) - votes.begin();
    if (runner_up == label || label_votes - votes[runner_up] >= design.tables.get_update_margin()) return;
    for (const size_t entry : entries) {
        int32_t* weight = &weights[entry * design.tables.classes];
        weight[label] = std::min(127, weight[label] + 1);
        weight[runner_up] = std::max(-128, weight[runner_up] - 1);
    }
}

Cells read_cells(const TableShape& shape, const MemoryImages& memories) {
    const MemoryImage& tables = memories.at("tables");
    Cells cells(shape.get_entry_count() * shape.classes, -1);
    for (size_t entry = 0, next_word = 0; entry < shape.get_entry_count(); ++entry) {
        if (memories.contains("mask")) {
            const MemoryImage& mask = memories.at("mask");
            if (entry % mask.width == 0) next_word = memories.at("ranks").get_bits(entry / mask.width);
            if (mask.get_bits(entry / mask.width, entry % mask.width, 1) == 0) continue;
        }
        const size_t word = next_word++;
        if (word >= tables.words) continue;
        for (size_t label = 0; label < shape.classes; ++label)
            cells[entry * shape.classes + label] = tables.get_bits(word, label, 1) != 0 ? 0 : -1;
    }
    return cells;
}

template <class T>
std::vector<T> read_words(const MemoryImage& memory, size_t bound) {
    std::vector<T> words;
    words.reserve(memory.words);
    for (size_t word = 0; word < memory.words; ++word) words.push_back(memory.get_bits(word) % bound);
    return words;
}

}  // namespace

std::vector<uint32_t> predict_distrihd(const DistriDesign& design, const MemoryImages& memories,
                                       std::span<const uint8_t> images) {
    const AddressGenerator address_generator(
        design, read_words<uint8_t>(memories.at("thresholds"), 256),
        {read_words<uint32_t>(memories.at("patterns"), design.features.get_pattern_count()),
         read_words<uint32_t>(memories.at("wiring"), design.features.get_pattern_bits())});
    const Cells cells = read_cells(design.tables, memories);
    std::vector<uint32_t> predictions(images.size() / design.features.image.get_value_count());
    for (size_t sample = 0; sample < predictions.size(); ++sample) {
        const auto votes =
            count_votes(design.tables, cells, address_generator.compute_entries(images, sample));
        predictions[sample] = std::ranges::max_element(votes) - votes.begin();
    }
    return predictions;
}

DistriModel train_distrihd(const DistriDesign& design, const LabelledImages& training) {
    const TableShape& shape = design.tables;
    DistriModel model{design.make_initial_wiring(), VoteTables(shape)};
    Cells weights = design.has_counting_pass() ? count_and_select(design, training, model.wiring)
                                               : Cells(shape.get_entry_count() * shape.classes, -1);
    const AddressGenerator address_generator(design, design.thresholds, model.wiring);
    for (size_t pass = 0; pass < design.get_online_pass_count(); ++pass) {
        for (size_t sample = 0; sample < training.labels.size(); ++sample) {
            train_online(design, address_generator.compute_entries(training.pixels, sample),
                         training.labels[sample], weights);
        }
    }
    for (size_t cell = 0; cell < weights.size(); ++cell)
        model.tables.set_bit(cell / shape.classes, cell % shape.classes, weights[cell] >= 0);
    return model;
}

}  // namespace nearsim::reference
