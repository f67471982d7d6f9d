#pragma once

#include "nearsim/algorithms/host_knn/packed_references.h"
#include "nearsim/algorithms/integers.h"
#include "nearsim/algorithms/knn_store/prototypes.h"

namespace nearsim {

enum class StoragePolicy { random, prototypes };

/// Slot layout: a 1-byte class label, a 2-byte weight (prototypes only), and the features, packed LSB first.
struct SlotFormat {
    /// The class label that marks a freed slot.
    static constexpr uint8_t vacant_label = 255;

    size_t dimensions;
    unsigned bits;
    StoragePolicy storage;

    size_t get_header_bytes() const { return storage == StoragePolicy::prototypes ? 3 : 1; }
    size_t get_slot_bytes() const { return get_header_bytes() + ceil_div(dimensions * bits, 8); }
};

/// The byte image of the labelled examples in a memory. The interface uses 8-bit features; with bits < 8 they
/// are rounded to evenly spaced levels in [0, 255].
class ExampleStore {
public:
    struct Examples {
        Points points;
        std::vector<uint8_t> classes;
    };

    ExampleStore(const SlotFormat& format, size_t slots)
        : image(slots, format.get_slot_bytes()), format_(format) {}

    Examples get_examples() const;
    /// Returns the slot indices of each non-empty class.
    std::vector<std::vector<uint32_t>> group_slots_by_class() const;

    /// Reduces each class to at most `quota` slots, by dropping random examples or by merging prototypes.
    void shrink_classes(size_t quota, Random& random, uint64_t& macs);
    /// Fills the vacant slots first, and then adds slots.
    void add_examples(uint8_t label, const Prototypes& added);
    /// Returns the byte ranges, in ascending order, to write to turn `previous_image` into `image`. Freeing a
    /// slot writes only its class label.
    std::vector<RowRange> find_changed_ranges(const Matrix<uint8_t>& previous_image) const;

    Matrix<uint8_t> image;  ///< one row per slot

private:
    Prototypes load_slots(std::span<const uint32_t> slots) const;
    void write_slot(size_t slot, uint8_t label, uint64_t weight, std::span<const uint8_t> features);

    SlotFormat format_;
};

}  // namespace nearsim
