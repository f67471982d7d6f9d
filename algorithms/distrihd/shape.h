#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nearsim/algorithms/integers.h"

namespace nearsim {

/// Images are row-major bytes with interleaved channels.
struct ImageShape {
    size_t height = 0;
    size_t width = 0;
    size_t channels = 1;

    size_t get_value_count() const { return height * width * channels; }
    /// Returns the shape after pooling. Rows and columns that do not fill a window are dropped.
    ImageShape get_pooled_shape(size_t window) const { return {height / window, width / window, channels}; }
    bool operator==(const ImageShape&) const = default;
};

/// Mapping from an image to binary patterns. Pattern `level * get_field_count() + field` is one receptive
/// field, over all channels, at one thermometer threshold.
struct PatternShape {
    ImageShape image;
    size_t pool = 1;    ///< P: side of a max-pooling window.
    size_t field = 1;   ///< R: side of a receptive field.
    size_t stride = 1;  ///< S: stride between receptive fields.
    size_t levels = 1;  ///< L_b: number of thermometer thresholds.

    ImageShape get_pooled_shape() const { return image.get_pooled_shape(pool); }
    bool is_field_in_bounds() const {
        return field <= get_pooled_shape().height && field <= get_pooled_shape().width;
    }
    size_t get_fields_per_row() const { return (get_pooled_shape().width - field) / stride + 1; }
    size_t get_field_count() const {
        return ((get_pooled_shape().height - field) / stride + 1) * get_fields_per_row();
    }
    size_t get_pattern_count() const { return levels * get_field_count(); }
    size_t get_pattern_bits() const { return field * field * image.channels; }

    /// A thermometer code has one plane per threshold. A plane has one bit per pooled value, padded to a
    /// multiple of 64 bits.
    size_t get_plane_bits() const { return round_up(get_pooled_shape().get_value_count(), 64); }
    size_t get_code_bits() const { return levels * get_plane_bits(); }

    /// Returns the index in the thermometer code of bit `tap` of `pattern`.
    size_t get_code_bit_index(size_t pattern, size_t tap) const;

    bool operator==(const PatternShape&) const = default;
};

/// Shape of the distributed associative memory: one table per row of each pattern, with one bit per class at
/// each address.
struct TableShape {
    size_t patterns = 1;      ///< K: number of selected patterns.
    size_t rows = 1;          ///< M: tables per pattern.
    size_t address_bits = 1;  ///< B: address width of a table.
    size_t classes = 1;

    size_t get_table_count() const { return patterns * rows; }
    size_t get_entry_count() const { return get_table_count() << address_bits; }
    /// Returns the vote margin below which online training updates the weights: ceil(patterns / 10).
    int32_t get_update_margin() const { return static_cast<int32_t>((patterns + 9) / 10); }
    size_t get_entry_index(size_t table, uint32_t address) const { return (table << address_bits) + address; }
    bool operator==(const TableShape&) const = default;
};

/// Returns the total bits of tables, pattern ids, wiring and thresholds, before dimension-wise
/// sparsification.
size_t get_dense_model_bits(const PatternShape& features, const TableShape& tables);

}  // namespace nearsim
