#pragma once

#include <optional>

#include "nearsim/algorithms/crossbar/reader.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/hdc/components.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

class Parameters;

/// Link to a crossbar. A write completes when its operation is done. algorithms/crossbar/images.h defines the
/// image formats.
struct CrossbarLink {
    static constexpr const char* protocol = "crossbar";
    static constexpr Address weights = 0x00;  ///< write a complete weight image: programs every cell
    /// Write or read the readout image. Initially the step is one cell level per ADC code, with no bias.
    static constexpr Address readout = 0x10;
    static constexpr Address inputs = 0x20;   ///< write one byte per row: starts a multiplication
    static constexpr Address outputs = 0x30;  ///< read one int32_t per column, with zero latency
};

/// Multiplies an unsigned vector by a signed matrix in ReRAM tiles that operate in parallel. The block is
/// independent of the application. docs/crossbar.md describes the model and its timing.
class Crossbar : public Block {
public:
    static constexpr std::array capabilities{capability::analog_product};

    struct Config {
        CrossbarDesign design;
        CrossbarDevice device;
        size_t pairs_per_adc = 64;
        unsigned program_pulses = 8;

        void declare(Parameters& parameters);
    };

    Crossbar(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override {
        return {{"register_bit"}, {"multiplier", 1, 16}, {"adder", 1, 32}};
    }
    uint64_t get_product_cycles() const;

    Target in;
    Counter products{*this, "products", "Vectors multiplied; the count also seeds the read noise"};
    Counter clipped{*this, "clipped_conversions", "Conversions whose current exceeds the ADC range"};

private:
    Tick handle_transaction(Payload& payload, Tick start);
    Tick program_weights(const Payload& payload, Tick start);
    Tick multiply_vector(std::span<const uint8_t> inputs, Tick start);
    void update_probes(std::span<const uint8_t> inputs, Tick start);

    uint64_t get_read_period() const;

    Config config_;
    const CrossbarDesign& design_ = config_.design;
    uint64_t cells_ = 2 * design_.rows * design_.get_pair_count();
    uint64_t dacs_ = design_.rows * design_.get_column_tile_count();
    uint64_t load_cycles_ = ceil_div(design_.rows, 64);
    uint64_t latch_cycles_ = ceil_div(design_.get_tile_row_count(0) * design_.dac_bits, 64);
    Item adc_{"adc", 1, static_cast<double>(design_.adc_bits)};
    Item dac_{"dac", 1, static_cast<double>(design_.get_max_digit())};
    uint64_t array_cycles_ = compute_delay_cycles(*this, {{"crossbar_read"}});
    uint64_t conversion_cycles_ =
        compute_delay_cycles(*this, {adc_}) *
        std::min({config_.pairs_per_adc, design_.tile_pairs, design_.get_pair_count()});
    double accumulator_bits_ =
        design_.adc_bits + design_.input_bits + ceil_log2(design_.get_row_tile_count());

    BankedSram buffer_{*this, "buffer", {design_.rows * design_.input_bits, design_.get_row_tile_count()}};
    ModelMemory readout_memory_;
    CrossbarReadout readout_ = CrossbarReadout::make_unit_step(design_);
    std::optional<CrossbarReader> reader_;
    std::vector<int32_t> outputs_;
    Tick busy_until_ = 0;

    Action pulses_{*this,
                   "pulse",
                   "Apply a programming pulse to 64 cells, and verify them",
                   {{"reram_write"}, {"reram_read"}}};
    Action latches_{
        *this, "latch", "Latch a row's digit", {{"register_bit", static_cast<double>(design_.dac_bits)}}};
    Action drives_{*this, "drive", "Drive a row of a tile", {dac_}};
    Action cell_reads_{*this, "cell_read", "Pass current through a cell", {{"crossbar_cell"}}};
    Action conversions_{*this,
                        "convert",
                        "Convert a pair's current, then shift and add the code",
                        {adc_, {"shift_add", 1, accumulator_bits_}}};
    Action accumulator_updates_{
        *this, "total", "Update a pair's accumulator", {{"register_bit", accumulator_bits_}}};
    Action scalings_{*this,
                     "scale",
                     "Scale an accumulator by its ADC step, and add it to its output",
                     {{"multiplier", 1, 16}, {"adder", 1, 32}}};
    Probe state_probe_{*this, "state", 3,
                       "0 idle, 1 programming, 2 loading inputs, 3 reading, 4 writing outputs"};
    Probe read_probe_{*this, "read", 4, "Index of the input digit applied to the rows"};
    Probe rows_probe_{*this, "rows", 64, "Mask of the first 64 rows whose digit is non-zero"};
    Probe converting_probe_{*this, "converting", 1, "1 while the ADCs are converting"};
    Probe column_probe_{*this, "column", 16, "Index of the last completed output"};
    Probe output_probe_{*this, "output", 32, "Value of the last completed output"};
};

}  // namespace nearsim
