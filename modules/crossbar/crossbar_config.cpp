#include "nearsim/core/parameters.h"
#include "nearsim/modules/crossbar/crossbar.h"

namespace nearsim {

void Crossbar::Config::declare(Parameters& parameters) {
    parameters.derived("crossbar_rows", design.rows);
    parameters.derived("crossbar_columns", design.columns);
    parameters.number("tile_rows", design.tile_rows, {1, 1024}, "",
                      "Rows per tile; one conversion sums their currents");
    parameters.number("tile_pairs", design.tile_pairs, {1, 512}, "", "Differential cell pairs per tile row");
    parameters.number("weight_bits", design.weight_bits, {1, 12}, "",
                      "Bits of a weight's magnitude; the differential pair encodes the sign");
    parameters.number("cell_bits", design.cell_bits, {1, 8}, "",
                      "Bits per cell; a weight takes weight_bits / cell_bits slices");
    parameters.number("input_bits", design.input_bits, {1, 8}, "", "Bits per input");
    parameters.number("dac_bits", design.dac_bits, {1, 8}, "", "DAC resolution: input bits applied per read");
    parameters.number("adc_bits", design.adc_bits, {2, 16}, "", "ADC resolution in bits, including the sign");
    parameters.number("pairs_per_adc", pairs_per_adc, {1, 512}, "",
                      "Cell pairs that share one ADC within a tile");
    parameters.number("program_pulses", program_pulses, {1, 1000}, "",
                      "Write-and-verify steps per cell; affects only time and energy");

    parameters.number("sigma", device.sigma, {0, 2}, "",
                      "Programming variation: a conductance is its target times exp(sigma * N(0, 1))");
    parameters.number("on_off_ratio", device.on_off_ratio, {1.1, 1e12}, "",
                      "Ratio of the highest conductance to the lowest");
    parameters.number("read_noise", device.read_noise, {0, 1}, "",
                      "Standard deviation of a cell read, as a fraction of its conductance");
    parameters.number("stuck_on", device.stuck_on, {0, 1}, "",
                      "Fraction of cells stuck at the highest conductance");
    parameters.number("stuck_off", device.stuck_off, {0, 1}, "",
                      "Fraction of cells stuck at the lowest conductance");
    parameters.number("drift_exponent", device.drift_exponent, {0, 1}, "",
                      "Conductance drift: G(t) = G(1 s) * age_seconds^-drift_exponent");
    parameters.number("drift_spread", device.drift_spread, {0, 1}, "",
                      "Standard deviation of the drift exponent across cells");
    parameters.number("age_seconds", device.age_s, {1, 1e10}, "",
                      "Time since programming in seconds; calibration is at 1 s");
    parameters.number("wire_ohms", device.wire_ohms, {0, 1e6}, "",
                      "Wire resistance between adjacent cells, for IR drop");
    parameters.number("on_ohms", device.on_ohms, {1, 1e12}, "",
                      "Cell resistance at the highest conductance, for IR drop");

    parameters.rule(
        "stuck_off", [this] { return device.stuck_on + device.stuck_off <= 1; },
        "and 'stuck_on' must add up to at most 1");
    parameters.rule(
        "dac_bits", [this] { return design.dac_bits <= design.input_bits; }, "must not exceed 'input_bits'");
    parameters.rule(
        "wire_ohms", [this] { return device.wire_ohms == 0 || device.wire_ohms >= 1e-10 * device.on_ohms; },
        "must be 0 or >= 1e-10 * 'on_ohms'");
    parameters.rule(
        "wire_ohms", [this] { return device.wire_ohms == 0 || design.tile_pairs <= 128; },
        "must be 0 if 'tile_pairs' exceeds 128");

    // The router imports input_bits, and model.bin records all of these.
    parameters.export_value("tile_rows", design.tile_rows);
    parameters.export_value("tile_pairs", design.tile_pairs);
    parameters.export_value("weight_bits", design.weight_bits);
    parameters.export_value("cell_bits", design.cell_bits);
    parameters.export_value("input_bits", design.input_bits);
    parameters.export_value("dac_bits", design.dac_bits);
    parameters.export_value("adc_bits", design.adc_bits);
    parameters.export_value("pairs_per_adc", pairs_per_adc);
    parameters.export_value("program_pulses", program_pulses);
}

}  // namespace nearsim
