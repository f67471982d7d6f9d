#include "nearsim/algorithms/crossbar/reader.h"

#include "nearsim/algorithms/crossbar/read_kernels.h"
#include "nearsim/algorithms/dense/products.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {

CrossbarReader::CrossbarReader(const ProgrammedArray& array)
    : design_(array.design),
      seed_(array.seed),
      level_scale_(array.level_scale),
      padded_pair_count_(round_up(design_.get_pair_count(), crossbar_kernels::pair_block_size)),
      padded_tile_rows_(round_up(design_.get_tile_row_count(0), 2)),
      conductances_(design_.get_row_tile_count() * padded_tile_rows_ * padded_pair_count_),
      digits_(design_.get_read_count() * padded_tile_rows_),
      variances_(array.variances.rows() * padded_pair_count_),
      currents_(design_.get_read_count() * padded_pair_count_),
      gains_(padded_pair_count_),
      totals_(padded_pair_count_) {
    constexpr size_t block_size = crossbar_kernels::pair_block_size;
    for (size_t row = 0; row < design_.rows; ++row) {
        const size_t tile = row / design_.tile_rows, row_in_tile = row % design_.tile_rows,
                     padded_rows = round_up(design_.get_tile_row_count(tile), 2);
        int16_t* cells = &conductances_[tile * padded_tile_rows_ * padded_pair_count_ +
                                        row_in_tile / 2 * 2 * block_size + row_in_tile % 2];
        for (size_t pair = 0; pair < array.differences.columns; ++pair)
            cells[pair / block_size * block_size * padded_rows + pair % block_size * 2] =
                array.differences.row(row)[pair];
        if (!variances_.empty())
            std::ranges::copy(array.variances.row(row), &variances_[row * padded_pair_count_]);
    }
}

void CrossbarReader::read_row_tile(size_t row_tile, std::span<const uint8_t> inputs, Random& noise) {
    const size_t rows = design_.get_tile_row_count(row_tile);
    const crossbar_kernels::Tile tile{&conductances_[row_tile * padded_tile_rows_ * padded_pair_count_],
                                      round_up(rows, 2), padded_pair_count_};
    crossbar_kernels::read_tile(design_, tile, &inputs[row_tile * design_.tile_rows], rows, digits_.data(),
                                currents_.data());
    if (!variances_.empty()) add_noise(row_tile, noise);
}

/// Cell noise is independent and Gaussian, so one random sample models the sum over a column.
void CrossbarReader::add_noise(size_t row_tile, Random& noise) {
    const size_t rows = design_.get_tile_row_count(row_tile), read_count = design_.get_read_count(),
                 pair_count = design_.get_pair_count();
    std::vector<float> squares(digits_.size()), sums(currents_.size());
    std::ranges::transform(digits_, squares.begin(), [](int digit) { return digit * digit; });
    dense::multiply_add({squares.data(), read_count, rows, round_up(rows, 2), 1},
                        &variances_[row_tile * design_.tile_rows * padded_pair_count_], padded_pair_count_,
                        sums.data());
    for (size_t read = 0; read < read_count; ++read) {
        for (size_t index = read * padded_pair_count_; index < read * padded_pair_count_ + pair_count;
             ++index)
            currents_[index] +=
                level_scale_ * std::sqrt(sums[index]) * static_cast<float>(noise.next_normal());
    }
}

size_t CrossbarReader::multiply(std::span<const uint8_t> inputs, uint64_t product_index,
                                const CrossbarReadout& readout, std::span<int32_t> outputs) {
    const auto get_step = [&](size_t slice) { return std::max(readout.steps[slice], 1U); };
    const size_t slice_count = design_.get_slice_count(), columns = design_.columns;
    for (size_t slice = 0; slice < slice_count; ++slice)
        std::fill_n(&gains_[slice * columns], columns,
                    CrossbarDesign::unit_step / (level_scale_ * static_cast<float>(get_step(slice))));
    std::ranges::fill(totals_, 0);
    Random noise(seed_, ProgrammedArray::get_noise_stream(product_index));
    size_t clipped_count = 0;
    for (size_t tile = 0; tile < design_.get_row_tile_count(); ++tile) {
        read_row_tile(tile, inputs, noise);
        clipped_count += crossbar_kernels::convert_currents(design_, padded_pair_count_, currents_.data(),
                                                            gains_.data(), totals_.data());
    }
    for (size_t column = 0; column < columns; ++column) {
        __int128_t sum = CrossbarDesign::unit_step / 2;
        for (size_t slice = 0; slice < slice_count; ++slice)
            sum += static_cast<__int128_t>(int64_t{totals_[slice * columns + column]} * get_step(slice))
                   << (slice * design_.cell_bits);
        outputs[column] = static_cast<int32_t>(std::clamp<__int128_t>(
            (sum >> CrossbarDesign::step_fraction_bits) + readout.bias[column], INT32_MIN, INT32_MAX));
    }
    return clipped_count;
}

std::vector<uint32_t> CrossbarReader::calibrate_adc_steps(const Matrix<uint8_t>& inputs,
                                                          uint64_t first_product_index,
                                                          double range_fraction) {
    std::vector<float> peaks(currents_.size());
    for (size_t sample = 0; sample < inputs.rows(); ++sample) {
        Random noise(seed_, ProgrammedArray::get_noise_stream(first_product_index + sample));
        for (size_t tile = 0; tile < design_.get_row_tile_count(); ++tile) {
            read_row_tile(tile, inputs.row(sample), noise);
            for (size_t index = 0; index < peaks.size(); ++index)
                peaks[index] = std::max(peaks[index], std::abs(currents_[index]));
        }
    }
    std::vector steps(design_.get_slice_count(), CrossbarDesign::unit_step);
    for (size_t index = 0; index < peaks.size(); ++index) {
        if (index % padded_pair_count_ >= design_.get_pair_count()) continue;
        const double required_step = std::ceil(range_fraction * peaks[index] / level_scale_ *
                                               CrossbarDesign::unit_step / design_.get_max_code());
        uint32_t& step = steps[index % padded_pair_count_ / design_.columns];
        step = std::max(step, static_cast<uint32_t>(std::min<double>(required_step, UINT32_MAX)));
    }
    return steps;
}

}  // namespace nearsim
