#include "nearsim/algorithms/distrihd/packing.h"

#include <algorithm>
#include <bit>

namespace nearsim {
namespace {

size_t get_group_class_count(const TableShape& shape, size_t group) {
    return std::min(VoteTables::group_size, shape.classes - group * VoteTables::group_size);
}

bool can_omit_entry(const VoteTables& tables, size_t entry) {
    size_t set_bit_count = 0;
    for (size_t group = 0; group < tables.get_group_count(); ++group)
        set_bit_count += std::popcount(tables.get_group(entry, group));
    return set_bit_count == 0 ||
           (set_bit_count == tables.get_shape().classes && tables.get_shape().rows == 1);
}

std::vector<uint32_t> unpack_indices(const MemoryImage& image, size_t bound) {
    std::vector<uint32_t> indices(image.words);
    for (size_t word = 0; word < image.words; ++word) indices[word] = image.get_bits(word) % bound;
    return indices;
}

}  // namespace

MemoryImages pack_wiring(const PatternShape& shape, const Wiring& wiring) {
    return {{"patterns", MemoryImage::from_values(wiring.patterns, ceil_log2(shape.get_pattern_count()))},
            {"wiring", MemoryImage::from_values(wiring.taps, ceil_log2(shape.get_pattern_bits()))}};
}

Wiring unpack_wiring(const PatternShape& shape, const MemoryImages& images) {
    return {unpack_indices(images.at("patterns"), shape.get_pattern_count()),
            unpack_indices(images.at("wiring"), shape.get_pattern_bits())};
}

MemoryImages pack_tables(const VoteTables& tables, bool sparse) {
    const TableShape& shape = tables.get_shape();
    const size_t width = get_mask_width(shape);
    MemoryImage mask(shape.get_entry_count() / width, width);
    std::vector<uint32_t> stored_entries, ranks;
    for (size_t entry = 0; entry < shape.get_entry_count(); ++entry) {
        if (entry % width == 0) ranks.push_back(stored_entries.size());
        if (sparse && can_omit_entry(tables, entry)) continue;
        mask.set_bits(entry / width, entry % width, 1, 1);
        stored_entries.push_back(entry);
    }

    MemoryImage words(std::max<size_t>(1, stored_entries.size()), shape.classes);
    for (size_t word = 0; word < stored_entries.size(); ++word) {
        for (size_t group = 0; group < tables.get_group_count(); ++group) {
            words.set_bits(word, group * VoteTables::group_size, get_group_class_count(shape, group),
                           tables.get_group(stored_entries[word], group));
        }
    }
    if (!sparse) return {{"tables", words}};
    return {{"tables", words},
            {"mask", mask},
            {"ranks", MemoryImage::from_values(ranks, ceil_log2(shape.get_entry_count()))}};
}

VoteTables unpack_tables(const TableShape& shape, const MemoryImages& images) {
    const MemoryImage& words = images.at("tables");
    const auto mask = images.find("mask");
    VoteTables tables(shape);
    for (size_t entry = 0; entry < shape.get_entry_count(); ++entry) {
        size_t word = entry;
        if (mask != images.end()) {
            const size_t row = entry / mask->second.width, bit = entry % mask->second.width;
            if (mask->second.get_bits(row, bit, 1) == 0) continue;
            word = images.at("ranks").get_bits(row) + std::popcount(mask->second.get_bits(row, 0, bit));
        }
        if (word >= words.words) continue;
        for (size_t group = 0; group < tables.get_group_count(); ++group) {
            tables.get_group(entry, group) =
                words.get_bits(word, group * VoteTables::group_size, get_group_class_count(shape, group));
        }
    }
    return tables;
}

MemoryImages pack_model(const DistriDesign& design, const DistriModel& model) {
    MemoryImages images = pack_tables(model.tables, design.sparse);
    images.merge(pack_wiring(design.features, model.wiring));
    images["thresholds"] = MemoryImage::from_values(design.thresholds, 8);
    return images;
}

}  // namespace nearsim
