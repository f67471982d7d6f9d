#include "nearsim/modules/hdc/address_stage.h"

#include <numeric>

#include "nearsim/algorithms/distrihd/packing.h"
#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto address_encoder_type = register_block<AddressStage>(
    "address_encoder", "hdc", "Extracts receptive fields and maps their bits to table addresses");

}  // namespace

void AddressStage::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("pattern_lanes", pattern_lanes, {1, 4096}, "",
                      "Patterns encoded and looked up in the vote memory per cycle");
    parameters.export_value("pattern_lanes", pattern_lanes);
}

AddressStage::AddressStage(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Stage(name, context,
            {config.shape.features.levels * config.shape.features.get_pooled_shape().get_value_count(),
             config.shape.features.field, config.pattern_lanes}),
      shape_(config.shape),
      lanes_(config.pattern_lanes),
      patterns_(add_memory("patterns",
                           {shape_.tables.patterns, ceil_log2(shape_.features.get_pattern_count())}, lanes_)),
      wiring_(add_memory(
          "wiring",
          {shape_.tables.patterns * taps_per_pattern_, ceil_log2(shape_.features.get_pattern_bits())},
          lanes_)),
      candidates_(add_memory(
          "candidates",
          {shape_.counts ? shape_.features.get_pattern_count() * taps_per_pattern_ : 0, wiring_.image.width},
          lanes_)) {
    in.formats = {{StageLink::thermometer_code, sizeof(uint64_t) * code_words_}};
    out.formats = {{StageLink::table_addresses, sizeof(uint32_t) * shape_.tables.get_table_count()}};
}

Wiring AddressStage::get_selected_wiring() const {
    return unpack_wiring(shape_.features, {{"patterns", patterns_.image}, {"wiring", wiring_.image}});
}

Wiring AddressStage::get_candidate_wiring() const {
    require_valid_command(shape_.counts, unsupported_operation_message);
    Wiring wiring = unpack_wiring(shape_.features, {{"patterns", {shape_.features.get_pattern_count(), 0}},
                                                    {"wiring", candidates_.image}});
    std::iota(wiring.patterns.begin(), wiring.patterns.end(), 0);
    return wiring;
}

std::span<const uint32_t> AddressStage::encode_addresses(Command command, const Payload& input) {
    const bool use_candidates = command.operation == StageLink::accumulate;
    std::optional<AddressEncoder>& encoder = use_candidates ? candidate_encoder_ : selected_encoder_;
    if (!encoder)
        encoder.emplace(shape_.features, use_candidates ? get_candidate_wiring() : get_selected_wiring(),
                        shape_.tables.address_bits);
    addresses_.resize(encoder->get_table_count());
    encoder->encode(get_records<uint64_t>(input, code_words_, code_words_), addresses_);
    return addresses_;
}

Stage::SampleResult AddressStage::process_sample(Command command, const Payload& input) {
    const auto addresses = encode_addresses(command, input);
    const bool use_candidates = command.operation == StageLink::accumulate;
    const size_t patterns = use_candidates ? shape_.features.get_pattern_count() : shape_.tables.patterns;
    buffer_.record_writes(code_bits_);
    buffer_.record_reads(shape_.features.field * shape_.features.image.channels,
                         patterns * shape_.features.field);
    // IDs and taps are read sequentially, so every bit of a word is used.
    if (!use_candidates) patterns_.record_reads(patterns_.image.get_bit_count());
    ModelMemory& taps = use_candidates ? candidates_ : wiring_;
    taps.record_reads(taps.image.get_bit_count());
    fields_ += patterns;
    taps_ += patterns * taps_per_pattern_;
    return {ceil_div(patterns, lanes_) + latency, std::as_bytes(addresses)};
}

void AddressStage::update_probes(Command command, const Payload& input, Tick begin) {
    const auto addresses = encode_addresses(command, input);
    Tick time = begin + clock().ticks(latency);
    for (size_t pattern = 0; pattern * shape_.tables.rows < addresses.size();
         pattern += lanes_, time += clock().period) {
        pattern_probe_.set(time, pattern);
        address_probe_.set(time, addresses[pattern * shape_.tables.rows]);
    }
}

Tick AddressStage::handle_control_command(Command command, Payload& payload, Tick begin) {
    if (command.operation != StageLink::select) return Stage::handle_control_command(command, payload, begin);
    const Wiring all_candidates = get_candidate_wiring();
    std::vector<uint32_t> selected_patterns(shape_.tables.patterns);
    const Tick selection_time = out.read(command.to_address(), selected_patterns, begin);
    for (uint32_t& pattern : selected_patterns) pattern %= all_candidates.patterns.size();

    MemoryImages images = pack_wiring(shape_.features, all_candidates.select_patterns(selected_patterns));
    candidates_.record_reads(wiring_.image.get_bit_count());
    for (ModelMemory* memory : {&patterns_, &wiring_}) {
        memory->image = std::move(images[memory->name]);
        memory->record_writes(memory->image.get_bit_count());
    }
    selected_encoder_.reset();
    return work(selection_time, selected_patterns.size());
}

void AddressStage::after_load(const ModelMemory& memory) {
    (&memory == &candidates_ ? candidate_encoder_ : selected_encoder_).reset();
}

Bill AddressStage::get_logic_inventory() const {
    const auto taps = static_cast<double>(taps_per_pattern_);
    const PatternShape& features = shape_.features;
    // A shifter's early stages also carry the bits that its later ones may need.
    const double carried_bits =
        static_cast<double>(features.field * features.stride * features.image.channels) *
        (static_cast<double>(std::min<size_t>(64, features.get_fields_per_row())) - 1 - shifter_stages_);
    Bill bill{{"register_bit", 6.0 + ceil_log2(ceil_div(shape_.tables.patterns, lanes_))}};
    append_items(bill,
                 {{"mux_bit", field_bits_ * shifter_stages_ + carried_bits + taps * (field_bits_ - 1)},
                  {"register_bit", field_bits_ + taps * (1 + ceil_log2(features.get_pattern_bits()))}},
                 lanes_);
    return bill;
}

Bill AddressStage::critical_path() const {
    return {{"register_bit"},
            {"mux_bit", std::max<double>(shifter_stages_, ceil_log2(shape_.features.get_pattern_bits()))}};
}

}  // namespace nearsim
