#include "nearsim/algorithms/distrihd/shape.h"

#include "nearsim/algorithms/integers.h"

namespace nearsim {

size_t PatternShape::get_code_bit_index(size_t pattern, size_t tap) const {
    const size_t field_index = pattern % get_field_count(), field_row_bits = field * image.channels;
    const size_t row = field_index / get_fields_per_row() * stride + tap / field_row_bits;
    const size_t column = field_index % get_fields_per_row() * stride;
    return pattern / get_field_count() * get_plane_bits() +
           (row * get_pooled_shape().width + column) * image.channels + tap % field_row_bits;
}

size_t get_dense_model_bits(const PatternShape& features, const TableShape& tables) {
    return tables.get_entry_count() * tables.classes +
           tables.patterns * ceil_log2(features.get_pattern_count()) +
           tables.get_table_count() * tables.address_bits * ceil_log2(features.get_pattern_bits()) +
           8 * features.levels;
}

}  // namespace nearsim
