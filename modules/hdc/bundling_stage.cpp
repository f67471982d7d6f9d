#include "nearsim/modules/hdc/bundling_stage.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto id_level_encoder_type = register_block<BundlingStage>(
    "id_level_encoder", "hdc", "Binds each feature's ID to its level, and bundles the results");

}  // namespace

void BundlingStage::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("dimension_lanes", lanes.dimension_lanes, {1, 1 << 20}, "",
                      "Dimensions encoded in parallel");
    parameters.number("feature_lanes", lanes.feature_lanes, {1, 4096}, "",
                      "Features bound per cycle in each dimension lane");
    parameters.export_value("dimension_lanes", lanes.dimension_lanes);
    parameters.export_value("feature_lanes", lanes.feature_lanes);
}

BundlingStage::BundlingStage(const sc_core::sc_module_name& name, const Config& config,
                             const Context& context)
    : Stage(
          name, context,
          {config.shape.features * ceil_log2(config.shape.levels),
           ceil_div(config.lanes.clamp_to(config.shape).feature_lanes * ceil_log2(config.shape.levels), 64)}),
      shape_(config.shape),
      lanes_(config.lanes.clamp_to(shape_)),
      sample_(shape_.features) {
    in.formats = {{StageLink::feature_values, shape_.features}};
    out.formats = {{StageLink::hypervector, shape_.get_vector_bytes()}};
    if (!shape_.centred) return;
    const MemoryImage initial_centre = coder_.make_centre_image();
    // A slice's centres are read during the iteration over its features.
    centre_ = &add_memory("centre", initial_centre,
                          ceil_div(lanes_.dimension_lanes * initial_centre.width,
                                   64 * ceil_div(shape_.features, lanes_.feature_lanes)));
}

/// Returns a lane's output logic: a threshold comparator (binary), or a subtractor followed by saturation
/// (INT8) or a normalising shifter (FP32).
Bill BundlingStage::get_output_logic() const {
    const auto bits = static_cast<double>(counter_.bits);
    if (shape_.precision == Precision::binary) return {{"comparator", 1, bits}};
    return {{"adder", 1, bits + 1},
            {"mux_bit", shape_.precision == Precision::int8 ? 8 : bits * ceil_log2(counter_.bits)}};
}

std::span<const std::byte> BundlingStage::encode_sample() {
    if (shape_.precision == Precision::binary && !shape_.centred) {
        encoded_ = encoder_->encode(sample_);
        return std::as_bytes(encoded_.row(0));
    }
    sums_.resize(shape_.dimensions);
    encoder_->compute_sums(sample_, sums_);
    const auto encode_query = [&](auto& query) {
        query.resize(shape_.dimensions);
        coder_.encode_query(sums_, query);
        return std::as_bytes(std::span(query));
    };
    if (shape_.precision == Precision::int8) return encode_query(int8_query_);
    if (shape_.precision == Precision::fp32) return encode_query(fp32_query_);
    coder_.encode_query(sums_, encoded_.row(0));
    return std::as_bytes(encoded_.row(0));
}

BitMatrix BundlingStage::read_vectors(Initiator& memory, size_t rows) {
    BitMatrix vectors(rows, shape_.dimensions);
    memory.read(ItemLink::vectors, std::span(vectors.row(0).data(), rows * vectors.get_row_word_count()),
                get_kernel_time());
    return vectors;
}

Stage::SampleResult BundlingStage::process_sample(Command /*command*/, const Payload& input) {
    const auto max_level = static_cast<uint8_t>(shape_.levels - 1);
    std::ranges::transform(get_records<uint8_t>(input, shape_.features, shape_.features), sample_.begin(),
                           [max_level](uint8_t level) { return std::min(level, max_level); });
    if (!encoder_) {
        const BitMatrix id_vectors = read_vectors(ids, shape_.features);
        encoder_.emplace(id_vectors, read_vectors(levels, shape_.levels));
    }
    if (centre_ != nullptr) centre_->record_reads(centre_->image.get_bit_count());

    const uint64_t sample_bits = shape_.features * ceil_log2(shape_.levels);
    buffer_.record_writes(sample_bits);
    buffer_.record_reads(sample_bits, ceil_div(shape_.dimensions, lanes_.dimension_lanes));
    for (Initiator* memory : {&ids, &levels})
        memory->write(ItemLink::sample_reads, std::array<uint64_t, 1>{1}, get_kernel_time());
    binds_ += shape_.features * shape_.dimensions;
    count_updates_ += ceil_div(shape_.features, lanes_.feature_lanes) * shape_.dimensions;
    majorities_ += shape_.dimensions;
    return {lanes_.get_step_count(shape_) + latency, encode_sample()};
}

void BundlingStage::update_probes(Command /*command*/, const Payload& input, Tick begin) {
    const auto sample = get_records<uint8_t>(input, shape_.features, shape_.features);
    Tick time = begin + clock().period;
    for (size_t dimension = 0; dimension < shape_.dimensions; dimension += lanes_.dimension_lanes) {
        dimension_probe_.set(time, dimension);
        for (size_t feature = 0; feature < shape_.features;
             feature += lanes_.feature_lanes, time += clock().period) {
            feature_probe_.set(time, feature);
            level_probe_.set(time, sample[feature]);
        }
    }
}

Tick BundlingStage::handle_control_command(Command command, Payload& payload, Tick begin) {
    encoder_.reset();
    if (command.operation == StageLink::load || command.operation == StageLink::store) {
        if (command.argument == get_model_memory_index("ids"))
            return forward_transaction(ids, ItemLink::content, payload, begin);
        if (command.argument == get_model_memory_index("levels"))
            return forward_transaction(levels, ItemLink::content, payload, begin);
    }
    return Stage::handle_control_command(command, payload, begin);
}

Bill BundlingStage::get_logic_inventory() const {
    Bill lane = counter_.inventory(), bill;
    append_items(lane, {{"gate", 4.0 * static_cast<double>(lanes_.feature_lanes)}});
    append_items(lane, get_output_logic());
    append_items(bill, lane, static_cast<double>(lanes_.dimension_lanes));
    return bill;
}

}  // namespace nearsim
