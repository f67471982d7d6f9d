#include "nearsim/modules/hdc/thermometer_stage.h"

#include "nearsim/algorithms/distrihd/features.h"
#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto thermometer_type = register_block<ThermometerStage>(
    "thermometer", "hdc", "Converts an image to one bit plane per threshold");

}  // namespace

void ThermometerStage::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("lanes", lanes, {1, 4096}, "", "Values compared with all thresholds per cycle");
}

ThermometerStage::ThermometerStage(const sc_core::sc_module_name& name, const Config& config,
                                   const Context& context)
    : Stage(name, context,
            {8 * config.shape.features.get_pooled_shape().get_value_count(), ceil_div(config.lanes, 8)}),
      value_count_(config.shape.features.get_pooled_shape().get_value_count()),
      lanes_(config.lanes),
      thresholds_(add_memory("thresholds", {config.shape.features.levels, 8}, 1)),
      code_(1, config.shape.features.get_code_bits()) {
    in.formats = {{StageLink::feature_values, value_count_}};
    out.formats = {{StageLink::thermometer_code, code_.row(0).size_bytes()}};
}

Stage::SampleResult ThermometerStage::process_sample(Command /*command*/, const Payload& input) {
    encode_thermometer(get_records<uint8_t>(input, value_count_, value_count_), thresholds_.image.bytes,
                       code_.row(0));
    buffer_.record_writes(8 * value_count_);
    buffer_.record_reads(8 * value_count_);
    thresholds_.record_reads(thresholds_.image.get_bit_count());
    compares_ += value_count_ * thresholds_.image.words;
    return {cycles_, std::as_bytes(code_.row(0))};
}

Bill ThermometerStage::get_logic_inventory() const {
    Bill bill;
    append_items(bill, {{"comparator", static_cast<double>(lanes_), 8}, {"register_bit", 8.0 + lanes_}},
                 static_cast<double>(thresholds_.image.words));
    return bill;
}

}  // namespace nearsim
