#include "nearsim/algorithms/knn_store/example_store.h"

#include <algorithm>
#include <array>

namespace nearsim {
namespace {

/// Maps `value` from [0, source_max] to the nearest integer in [0, target_max].
constexpr uint8_t rescale(unsigned value, unsigned source_max, unsigned target_max) {
    return (value * target_max + source_max / 2) / source_max;
}

void pack_features(std::span<const uint8_t> features, unsigned bits, uint8_t* bytes) {
    unsigned bit_buffer = 0, buffered_bits = 0;
    for (const uint8_t feature : features) {
        bit_buffer |= unsigned{rescale(feature, 255, make_low_mask(bits))} << buffered_bits;
        buffered_bits += bits;
        if (buffered_bits < 8) continue;
        *bytes++ = bit_buffer;
        bit_buffer >>= 8;
        buffered_bits -= 8;
    }
    if (buffered_bits > 0) *bytes = bit_buffer;
}

void unpack_features(const uint8_t* bytes, unsigned bits, const uint8_t* levels,
                     std::span<uint8_t> features) {
    unsigned bit_buffer = 0, buffered_bits = 0;
    for (uint8_t& feature : features) {
        if (buffered_bits < bits) {
            bit_buffer |= unsigned{*bytes++} << buffered_bits;
            buffered_bits += 8;
        }
        feature = levels[bit_buffer & make_low_mask(bits)];
        bit_buffer >>= bits;
        buffered_bits -= bits;
    }
}

}  // namespace

Prototypes ExampleStore::load_slots(std::span<const uint32_t> slots) const {
    std::array<uint8_t, 256> levels{};
    const unsigned max_code = make_low_mask(format_.bits);
    for (unsigned code = 0; code <= max_code; ++code) levels[code] = rescale(code, max_code, 255);
    Prototypes loaded{{slots.size(), format_.dimensions}, {}};
    for (size_t row = 0; row < slots.size(); ++row) {
        const auto slot = image.row(slots[row]), packed = slot.subspan(format_.get_header_bytes());
        loaded.weights.push_back(
            format_.storage == StoragePolicy::random ? 1 : std::max(1, slot[1] | slot[2] << 8));
        if (format_.bits == 8) {
            std::ranges::copy(packed, loaded.points.row(row).begin());
        } else {
            unpack_features(packed.data(), format_.bits, levels.data(), loaded.points.row(row));
        }
    }
    return loaded;
}

void ExampleStore::write_slot(size_t slot, uint8_t label, uint64_t weight,
                              std::span<const uint8_t> features) {
    uint8_t* const bytes = image.row(slot).data();
    bytes[0] = label;
    if (format_.storage == StoragePolicy::prototypes) {
        weight = std::min<uint64_t>(weight, UINT16_MAX);
        bytes[1] = weight;
        bytes[2] = weight >> 8;
    }
    if (format_.bits == 8) {
        std::ranges::copy(features, bytes + format_.get_header_bytes());
    } else {
        pack_features(features, format_.bits, bytes + format_.get_header_bytes());
    }
}

ExampleStore::Examples ExampleStore::get_examples() const {
    std::vector<uint32_t> slots;
    std::vector<uint8_t> classes;
    for (uint32_t slot = 0; slot < image.rows(); ++slot) {
        if (image.row(slot)[0] == SlotFormat::vacant_label) continue;
        slots.push_back(slot);
        classes.push_back(image.row(slot)[0]);
    }
    return {load_slots(slots).points, classes};
}

std::vector<std::vector<uint32_t>> ExampleStore::group_slots_by_class() const {
    std::vector<std::vector<uint32_t>> classes(SlotFormat::vacant_label + 1);
    for (uint32_t slot = 0; slot < image.rows(); ++slot) classes[image.row(slot)[0]].push_back(slot);
    classes.pop_back();
    std::erase_if(classes, [](const auto& slots) { return slots.empty(); });
    return classes;
}

void ExampleStore::shrink_classes(size_t quota, Random& random, uint64_t& macs) {
    for (const std::vector<uint32_t>& slots : group_slots_by_class()) {
        if (slots.size() <= quota) continue;
        if (format_.storage == StoragePolicy::random) {
            for (const uint32_t row : choose_random_rows(slots.size(), slots.size() - quota, random))
                image.row(slots[row])[0] = SlotFormat::vacant_label;
            continue;
        }
        const uint8_t label = image.row(slots[0])[0];
        Prototypes merged = load_slots(slots);
        merge_prototypes(merged, quota, macs);
        for (size_t row = 0; row < slots.size(); ++row) {
            const uint64_t weight = merged.weights[row];
            if (weight == 0) image.row(slots[row])[0] = SlotFormat::vacant_label;
            if (weight != 0) write_slot(slots[row], label, weight, merged.points.row(row));
        }
    }
}

void ExampleStore::add_examples(uint8_t label, const Prototypes& added) {
    for (size_t row = 0, slot = 0; row < added.points.rows(); ++row, ++slot) {
        while (slot < image.rows() && image.row(slot)[0] != SlotFormat::vacant_label) ++slot;
        if (slot == image.rows()) image.values.resize(image.values.size() + image.columns);
        write_slot(slot, label, added.weights[row], added.points.row(row));
    }
}

std::vector<RowRange> ExampleStore::find_changed_ranges(const Matrix<uint8_t>& previous_image) const {
    std::vector<RowRange> changes;
    for (size_t slot = 0; slot < image.rows(); ++slot) {
        if (slot < previous_image.rows() && std::ranges::equal(image.row(slot), previous_image.row(slot)))
            continue;
        const size_t first = slot * image.columns;
        if (changes.empty() || changes.back().end != first) changes.push_back({first, first});
        changes.back().end += image.row(slot)[0] == SlotFormat::vacant_label ? 1 : image.columns;
    }
    return changes;
}

}  // namespace nearsim
