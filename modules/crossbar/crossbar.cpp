#include "nearsim/modules/crossbar/crossbar.h"

#include "nearsim/algorithms/crossbar/images.h"
#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto crossbar_type = register_block<Crossbar>(
    "crossbar", "hdc", "Multiplies a vector by a matrix in ReRAM tiles, with their non-idealities");

enum CrossbarState { idle, programming, loading_inputs, reading_array, writing_outputs };

}  // namespace

Crossbar::Crossbar(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      in(*this, {"in", CrossbarLink::protocol, "Weights, inputs and outputs"},
         {[this](Payload& payload, Tick start) { return handle_transaction(payload, start); }}),
      config_(config),
      readout_memory_(*this, "readout", make_readout_image(CrossbarReadout::make_unit_step(design_)), 1),
      outputs_(design_.columns) {}

/// Currents are sampled and held, so the ADC conversion of one read overlaps the next read.
uint64_t Crossbar::get_read_period() const {
    return std::max(latch_cycles_ + array_cycles_, conversion_cycles_);
}

uint64_t Crossbar::get_product_cycles() const {
    return load_cycles_ + (design_.get_read_count() - 1) * get_read_period() + latch_cycles_ + array_cycles_ +
           conversion_cycles_ + design_.columns;
}

Tick Crossbar::handle_transaction(Payload& payload, Tick start) {
    start = std::max(clock().edge(start), busy_until_);
    switch (get_opcode(payload)) {
        case make_write_opcode(CrossbarLink::weights):
            return busy_until_ = program_weights(payload, start);
        case make_write_opcode(CrossbarLink::readout):
        case make_read_opcode(CrossbarLink::readout):
            busy_until_ = work(start, readout_memory_.transfer_image(payload));
            readout_ = unpack_readout(design_, readout_memory_.image);
            return busy_until_;
        case make_write_opcode(CrossbarLink::inputs):
            return busy_until_ =
                       multiply_vector(get_records<uint8_t>(payload, design_.rows, design_.rows), start);
        case make_read_opcode(CrossbarLink::outputs):
            std::ranges::copy(outputs_,
                              get_records<int32_t>(payload, design_.columns, design_.columns).begin());
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick Crossbar::program_weights(const Payload& payload, Tick start) {
    MemoryImage image = make_empty_weight_image(design_);
    std::ranges::copy(get_records<uint8_t>(payload, image.bytes.size(), image.bytes.size()),
                      image.bytes.begin());
    reader_.emplace(
        ProgrammedArray(design_, config_.device, unpack_weights(design_, image), get_context().seed));

    const uint64_t pulses =
        design_.rows * ceil_div(2 * design_.get_pair_count(), 64) * config_.program_pulses;
    pulses_ += pulses;
    const Tick end = work(start, pulses * compute_delay_cycles(*this, {{"reram_write"}, {"reram_read"}}));
    state_probe_.set(start, programming);
    state_probe_.set(end, idle);
    return end;
}

Tick Crossbar::multiply_vector(std::span<const uint8_t> inputs, Tick start) {
    if (!reader_) throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE, "the crossbar has not been programmed");
    clipped += reader_->multiply(inputs, products.count, readout_, outputs_);
    products += 1;

    const uint64_t reads = design_.get_read_count();
    buffer_.record_writes(design_.rows * design_.input_bits);
    buffer_.record_reads(design_.rows * design_.dac_bits, reads);
    latches_ += reads * design_.rows;
    drives_ += reads * dacs_;
    cell_reads_ += reads * cells_;
    conversions_ += reads * design_.get_row_tile_count() * design_.get_pair_count();
    accumulator_updates_ += reads * design_.get_pair_count();
    scalings_ += design_.get_pair_count();
    readout_memory_.record_reads(readout_memory_.image.get_bit_count());

    const Tick end = work(start, get_product_cycles());
    if (end >= get_observer().get_trace_start_time()) update_probes(inputs, start);
    return end;
}

void Crossbar::update_probes(std::span<const uint8_t> inputs, Tick start) {
    const auto cycle_to_time = [&](uint64_t cycle) { return start + clock().ticks(cycle); };
    state_probe_.set(start, loading_inputs);
    state_probe_.set(cycle_to_time(load_cycles_), reading_array);
    for (size_t read = 0; read < design_.get_read_count(); ++read) {
        const uint64_t drive_cycle = load_cycles_ + read * get_read_period() + latch_cycles_;
        uint64_t row_mask = 0;
        for (size_t row = 0; row < std::min<size_t>(64, inputs.size()); ++row) {
            row_mask |= uint64_t{((inputs[row] & design_.get_max_input()) >> (read * design_.dac_bits) &
                                  design_.get_max_digit()) != 0}
                        << row;
        }
        read_probe_.set(cycle_to_time(drive_cycle), read);
        rows_probe_.set(cycle_to_time(drive_cycle), row_mask);
        converting_probe_.set(cycle_to_time(drive_cycle + array_cycles_), 1);
        converting_probe_.set(cycle_to_time(drive_cycle + array_cycles_ + conversion_cycles_), 0);
    }
    uint64_t cycle = get_product_cycles() - design_.columns;
    state_probe_.set(cycle_to_time(cycle), writing_outputs);
    for (size_t column = 0; column < design_.columns; ++column) {
        column_probe_.set(cycle_to_time(++cycle), column);
        output_probe_.set(cycle_to_time(cycle), static_cast<uint32_t>(outputs_[column]));
    }
    state_probe_.set(cycle_to_time(cycle), idle);
}

Bill Crossbar::inventory() const {
    const size_t full_tiles = design_.get_pair_count() / design_.tile_pairs,
                 remaining_pairs = design_.get_pair_count() % design_.tile_pairs;
    const size_t adcs =
        design_.get_row_tile_count() * (full_tiles * ceil_div(design_.tile_pairs, config_.pairs_per_adc) +
                                        ceil_div(remaining_pairs, config_.pairs_per_adc));
    Bill bill{buffer_.get_item(),
              readout_memory_.get_item(),
              {"crossbar_cell", static_cast<double>(cells_)},
              {"register_bit", static_cast<double>(design_.rows * design_.dac_bits) +
                                   accumulator_bits_ * static_cast<double>(design_.get_pair_count()) + 32}};
    append_items(bill, {dac_}, static_cast<double>(dacs_));
    append_items(bill, {adc_, {"shift_add", 1, accumulator_bits_}}, static_cast<double>(adcs));
    append_items(bill, {{"multiplier", 1, 16}, {"adder", 1, 32}},
                 static_cast<double>(design_.get_slice_count()));
    return bill;
}

}  // namespace nearsim
