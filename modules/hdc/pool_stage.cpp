#include "nearsim/modules/hdc/pool_stage.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto max_pool_type =
    register_block<PoolStage>("max_pool", "hdc", "Computes the maximum of each window of an image");

}  // namespace

void PoolStage::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("lanes", lanes, {1, 4096}, "", "Image values read per cycle");
}

PoolStage::PoolStage(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Stage(name, context,
            {config.shape.features.pool == 1 ? 0 : 8 * config.shape.features.image.get_value_count(),
             ceil_div(config.lanes, 8)}),
      shape_(config.shape.features),
      lanes_(config.lanes) {
    in.formats = {{StageLink::feature_values, shape_.image.get_value_count()}};
    out.formats = {{StageLink::feature_values, shape_.get_pooled_shape().get_value_count()}};
}

Stage::SampleResult PoolStage::process_sample(Command /*command*/, const Payload& input) {
    if (shape_.pool == 1) return pass_through(input);
    const size_t value_count = shape_.image.get_value_count();
    const auto pooled = pooling_.pool_image(get_records<uint8_t>(input, value_count, value_count));
    buffer_.record_writes(8 * value_count);
    buffer_.record_reads(8 * value_count);
    compares_ += pooled.size() * shape_.pool * shape_.pool;
    return {ceil_div(value_count, lanes_) + 1, std::as_bytes(pooled)};
}

Bill PoolStage::get_logic_inventory() const {
    if (shape_.pool == 1) return {};
    Bill bill{
        {"register_bit", 8.0 * static_cast<double>(shape_.get_pooled_shape().width * shape_.image.channels)}};
    append_items(bill, {{"comparator", 1, 8}, {"mux_bit", 8}}, lanes_);
    return bill;
}

Bill PoolStage::critical_path() const {
    Bill path{{"register_bit"}};
    append_items(path, {{"comparator", 1, 8}, {"mux_bit"}},
                 1 + ceil_log2(std::min<size_t>(lanes_, shape_.pool)));
    return path;
}

}  // namespace nearsim
