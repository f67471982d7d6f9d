#include "nearsim/algorithms/crossbar/reference_crossbar.h"

#include "nearsim/algorithms/random.h"

namespace nearsim::reference {
namespace {

/// Returns the current of each pair for one input digit of one tile, in units of `differences`.
std::vector<float> compute_pair_currents(const ProgrammedArray& array, std::span<const uint8_t> inputs,
                                         size_t tile, size_t read, Random& noise) {
    const CrossbarDesign& design = array.design;
    std::vector<int32_t> sums(design.get_pair_count());
    std::vector<float> variances(array.variances.columns);
    for (size_t row = tile * design.tile_rows;
         row < tile * design.tile_rows + design.get_tile_row_count(tile); ++row) {
        const int digit =
            (inputs[row] & design.get_max_input()) >> (read * design.dac_bits) & design.get_max_digit();
        for (size_t pair = 0; pair < sums.size(); ++pair)
            sums[pair] += digit * array.differences.row(row)[pair];
        for (size_t pair = 0; pair < variances.size(); ++pair)
            variances[pair] += static_cast<float>(digit * digit) * array.variances.row(row)[pair];
    }
    std::vector<float> currents(sums.begin(), sums.end());
    for (size_t pair = 0; pair < variances.size(); ++pair)
        currents[pair] +=
            array.level_scale * std::sqrt(variances[pair]) * static_cast<float>(noise.next_normal());
    return currents;
}

}  // namespace

std::vector<int32_t> compute_crossbar_product(const ProgrammedArray& array, const CrossbarReadout& readout,
                                              std::span<const uint8_t> inputs, uint64_t product_index) {
    const CrossbarDesign& design = array.design;
    const auto max_code = static_cast<float>(design.get_max_code());
    Random noise(array.seed, ProgrammedArray::get_noise_stream(product_index));
    std::vector<double> sums(design.columns);
    for (size_t tile = 0; tile < design.get_row_tile_count(); ++tile) {
        for (size_t read = 0; read < design.get_read_count(); ++read) {
            const std::vector<float> currents = compute_pair_currents(array, inputs, tile, read, noise);
            for (size_t pair = 0; pair < currents.size(); ++pair) {
                const size_t slice = pair / design.columns;
                const double step = std::max(readout.steps[slice], 1U) / double{CrossbarDesign::unit_step};
                const float code = std::clamp(
                    std::nearbyint(currents[pair] * (1 / (array.level_scale * static_cast<float>(step)))),
                    -max_code, max_code);
                sums[pair % design.columns] +=
                    code * step * (1 << (read * design.dac_bits + slice * design.cell_bits));
            }
        }
    }
    std::vector<int32_t> outputs;
    outputs.reserve(design.columns);
    for (size_t column = 0; column < design.columns; ++column) {
        outputs.push_back(static_cast<int32_t>(
            std::clamp<double>(std::floor(sums[column] + 0.5) + readout.bias[column], INT32_MIN, INT32_MAX)));
    }
    return outputs;
}

}  // namespace nearsim::reference
