#pragma once

#include <optional>

#include "nearsim/modules/hdc/distri_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// Receptive field extraction and address encoder. Input: a thermometer code. Output: one uint32_t address
/// per table. Each lane has its own copy of the code, banked by image row, so it extracts one pattern's field
/// and selects that pattern's taps in one cycle. `accumulate` encodes all candidate patterns, using the taps
/// in the `candidates` memory.
class AddressStage : public Stage {
public:
    struct Config {
        DistriShape shape;
        unsigned pattern_lanes = 4;

        void declare(Parameters& parameters);
    };
    /// Pipeline stages: read the pattern ID, read its field.
    static constexpr uint64_t latency = 2;

    AddressStage(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override;

protected:
    Wiring get_selected_wiring() const;

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    void update_probes(Command command, const Payload& input, Tick begin) override;
    Tick handle_control_command(Command command, Payload& payload, Tick begin) override;
    void after_load(const ModelMemory& memory) override;

    Wiring get_candidate_wiring() const;
    std::span<const uint32_t> encode_addresses(Command command, const Payload& input);

    DistriShape shape_;
    unsigned lanes_;
    size_t code_words_ = BitMatrix::get_padded_word_count(shape_.features.get_code_bits());
    size_t code_bits_ = shape_.features.levels * shape_.features.get_pooled_shape().get_value_count();
    size_t taps_per_pattern_ = shape_.tables.rows * shape_.tables.address_bits;
    double field_bits_ = static_cast<double>(shape_.features.get_pattern_bits());
    /// Number of stages of the barrel shifter that extracts a field from the words read.
    double shifter_stages_ = ceil_log2(std::min<size_t>(64, shape_.features.get_fields_per_row()));

    ModelMemory &patterns_, &wiring_, &candidates_;
    std::optional<AddressEncoder> selected_encoder_, candidate_encoder_;
    CacheAlignedVector<uint32_t> addresses_;
    Action fields_{*this,
                   "field",
                   "Extract a receptive field",
                   {{"mux_bit", field_bits_ * shifter_stages_}, {"register_bit", field_bits_}}};
    Action taps_{
        *this, "tap", "Select an address bit from a field", {{"mux_bit", field_bits_ - 1}, {"register_bit"}}};
    Probe pattern_probe_{*this, "pattern", 32, "Index of the pattern in lane 0"};
    Probe address_probe_{*this, "address", 24, "Address for the first row of the pattern in lane 0"};
};

}  // namespace nearsim
