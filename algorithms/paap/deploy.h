#pragma once

#include "nearsim/algorithms/crossbar/reader.h"
#include "nearsim/algorithms/paap/distillation.h"

namespace nearsim {

/// Settings of the calibration that follows programming.
struct Calibration {
    size_t samples = 256;
    double adc_range = 1;  ///< ADC full scale, as a fraction of the peak current.
    bool trim = true;      ///< Whether the bias includes mean(fused model output - measured output).
};

/// The design, device and calibration parameters of one chip.
struct ChipParameters {
    CrossbarDesign design;
    CrossbarDevice device;
    Calibration calibration;
    uint64_t seed = 1;
};

/// A fused model programmed onto a chip. Calibration runs at age 1 s, so it does not compensate for drift.
class Deployment {
public:
    Deployment(const FusedModel& model, const ChipParameters& chip,
               const Matrix<uint8_t>& calibration_inputs);

    /// Returns the outputs of the chip before drift. Each call uses a new read noise stream, distinct from
    /// those of the simulated products.
    std::vector<int32_t> measure_outputs(std::span<const uint8_t> inputs);

    /// The output value that corresponds to a fused model score of 1. All weights share one scale, chosen to
    /// minimise the squared quantisation error.
    double output_scale;
    Matrix<int16_t> weights;
    CrossbarReadout readout;

private:
    CrossbarReader reader_;
    uint64_t product_index_ = uint64_t{1} << 62;
};

}  // namespace nearsim
