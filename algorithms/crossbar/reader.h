#pragma once

#include "nearsim/algorithms/crossbar/cells.h"
#include "nearsim/algorithms/hdc/bit_matrix.h"

namespace nearsim {

class Random;

/// Settings of an array's digital periphery.
struct CrossbarReadout {
    /// ADC step of each slice, in 1/16 of a cell level. 0 is treated as 1.
    std::vector<uint32_t> steps;
    std::vector<int32_t> bias;  ///< Bias of each column.

    /// Returns a readout with an ADC step of one cell level and zero bias.
    static CrossbarReadout make_unit_step(const CrossbarDesign& design) {
        return {std::vector(design.get_slice_count(), CrossbarDesign::unit_step),
                std::vector<int32_t>(design.columns)};
    }
};

/// Circuit-level model of a matrix-vector product on a programmed array. For each tile, slice and input
/// digit, a signed ADC converts the difference of a pair's currents. The codes are shifted and added, scaled
/// by their slice's step, and biased. Inputs are one byte per row; bits above `input_bits` are ignored.
/// `product_index` selects the read noise stream.
class CrossbarReader {
public:
    explicit CrossbarReader(const ProgrammedArray& array);

    /// Writes the saturated product to `outputs`. Returns the number of clipped conversions.
    size_t multiply(std::span<const uint8_t> inputs, uint64_t product_index, const CrossbarReadout& readout,
                    std::span<int32_t> outputs);

    /// Returns the ADC steps at which full scale is `range_fraction` of each slice's peak current over
    /// `inputs`. A step is at least one cell level.
    std::vector<uint32_t> calibrate_adc_steps(const Matrix<uint8_t>& inputs, uint64_t first_product_index,
                                              double range_fraction);

private:
    void read_row_tile(size_t row_tile, std::span<const uint8_t> inputs, Random& noise);
    void add_noise(size_t row_tile, Random& noise);

    CrossbarDesign design_;
    uint64_t seed_;
    float level_scale_;
    size_t padded_pair_count_, padded_tile_rows_;  ///< Both include padding.
    CacheAlignedVector<int16_t> conductances_, digits_;
    CacheAlignedVector<float> variances_, currents_, gains_;
    CacheAlignedVector<int32_t> totals_;
};

}  // namespace nearsim
