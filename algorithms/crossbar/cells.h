#pragma once

#include "nearsim/algorithms/crossbar/design.h"
#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Returns the conductance of every cell, in cell levels. Columns 2p and 2p + 1 are the positive and the
/// negative cell of pair p. `weights` is rows x columns. `seed` identifies one chip: its faults do not depend
/// on the weights or the age.
Matrix<double> program_cells(const CrossbarDesign& design, const CrossbarDevice& device,
                             const Matrix<int16_t>& weights, uint64_t seed);

/// A programmed array as seen by its ADCs, including IR drop. Both matrices are rows x pairs.
struct ProgrammedArray {
    ProgrammedArray(const CrossbarDesign& array_design, const CrossbarDevice& device,
                    const Matrix<int16_t>& weights, uint64_t chip_seed);

    /// Returns the random stream id for the read noise of one matrix-vector product.
    static uint64_t get_noise_stream(uint64_t product_index) { return (uint64_t{1} << 63) + product_index; }

    CrossbarDesign design;
    uint64_t seed;
    /// Positive minus negative conductance, in fixed point so that a column current is an exact sum.
    Matrix<int16_t> differences;
    float level_scale = 1;  ///< One cell level in units of `differences`; a power of two.
    /// Read noise variance of each pair in squared cell levels, for a digit of 1. Empty without read noise.
    Matrix<float> variances;
};

}  // namespace nearsim
