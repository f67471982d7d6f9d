#include "nearsim/modules/ip/shared_sizes.h"

#include <fmt/format.h>

namespace nearsim {
namespace {

template <class Shape>
void add_shape(Shape& shape, Sizes& sizes) {
    for (const auto& [name, value] : to_sizes(Parameters::from_config(shape).get_imports()))
        sizes[name] = value;
}

}  // namespace

std::string validate_crossbar(const CrossbarDesign& design, const CrossbarDevice& device) {
    const size_t max_pairs = device.wire_ohms > 0 ? 1 << 20 : 1 << 24;
    if (design.rows * design.get_pair_count() > max_pairs) {
        return fmt::format("the crossbar is too large: {} rows * {} cell pairs exceeds the limit of {} pairs",
                           design.rows, design.get_pair_count(), max_pairs);
    }
    if (design.get_row_tile_count() * design.get_max_code() * 2 * design.get_max_input() <= INT32_MAX)
        return "";
    return fmt::format(
        "the sum of the ADC codes of {} row tiles could overflow 32 bits; increase tile_rows={} or decrease "
        "adc_bits={}",
        design.get_row_tile_count(), design.tile_rows, design.adc_bits);
}

void add_sizes(DistriShape shape, Sizes& sizes) {
    add_shape(shape, sizes);
    sizes["score_bits"] = ceil_log2(shape.tables.patterns + 1);
    sizes["sample_bytes"] = shape.features.image.get_value_count();
    sizes["encoded_bytes"] = 0;
}

void add_sizes(IdLevelShape shape, Sizes& sizes) {
    add_shape(shape, sizes);
    const unsigned sum_bits = ceil_log2(shape.dimensions + 1);
    sizes["score_bits"] = std::array{sum_bits, sum_bits + 15, 32U}[static_cast<size_t>(shape.precision)];
    sizes["sample_bytes"] = shape.features;
    sizes["encoded_bytes"] = shape.trains ? 8 * shape.get_vector_word_count() : 0;
}

void add_crossbar_sizes(const IdLevelShape& shape, unsigned rows_per_feature, Sizes& sizes) {
    sizes["rows_per_feature"] = rows_per_feature;
    sizes["crossbar_rows"] = shape.features * rows_per_feature;
    sizes["crossbar_columns"] = shape.classes;
}

}  // namespace nearsim
