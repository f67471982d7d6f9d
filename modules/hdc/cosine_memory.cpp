#include "nearsim/modules/hdc/cosine_memory.h"

#include "nearsim/algorithms/cosine/classes.h"
#include "nearsim/algorithms/dense/products.h"

namespace nearsim {
namespace {

uint64_t get_bank_count(const CosineMemory::Config& config) {
    return ceil_div(
        std::min(config.lanes, config.shape.dimensions) * get_element_bits(config.shape.precision), 64);
}

}  // namespace

CosineMemory::CosineMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Stage(name, context,
            {config.shape.dimensions * get_element_bits(config.shape.precision), get_bank_count(config)}),
      shape_(config.shape),
      lanes_(std::min(config.lanes, shape_.dimensions)),
      vectors_(add_memory("classes", {shape_.classes, shape_.dimensions * get_element_bits(shape_.precision)},
                          get_bank_count(config))),
      float_scores_(shape_.classes),
      scores_(shape_.classes) {
    in.formats = {{StageLink::hypervector, shape_.get_vector_bytes()}};
    out.formats = {{StageLink::class_scores, sizeof(int32_t) * shape_.classes}};
    CosineMemory::after_load(vectors_);
}

void CosineMemory::after_load(const ModelMemory& memory) {
    if (is_fp32_) {
        float_classes_ = unpack_class_vectors<float>(memory.image);
    } else {
        int8_classes_ = unpack_class_vectors<int8_t>(memory.image);
    }
}

Stage::SampleResult CosineMemory::process_sample(Command command, const Payload& input) {
    if (command.operation == StageLink::encode) return pass_through(input);
    require_valid_command(command.operation == StageLink::infer, unsupported_operation_message);
    if (is_fp32_) {
        dense::dot_rows(float_classes_, get_records<float>(input, shape_.dimensions, shape_.dimensions),
                        float_scores_);
        std::ranges::transform(float_scores_, scores_.begin(), to_ordered_int);
    } else {
        dense::dot_rows(int8_classes_, get_records<int8_t>(input, shape_.dimensions, shape_.dimensions),
                        scores_);
    }
    buffer_.record_writes(vectors_.image.width);
    buffer_.record_reads(vectors_.image.width, shape_.classes);
    vectors_.record_reads(vectors_.image.width, shape_.classes);
    products_ += shape_.classes * shape_.dimensions;
    accumulations_ += shape_.classes * slices_;
    return {shape_.classes * slices_ + get_latency(), std::as_bytes(std::span(scores_))};
}

void CosineMemory::update_probes(Command command, const Payload& input, Tick begin) {
    if (command.operation != StageLink::infer) return;
    Tick time = begin + clock().ticks(get_latency());
    const auto trace_partial_sums = [&](const auto& classes, auto query, auto zero) {
        for (size_t label = 0; label < shape_.classes; ++label) {
            class_probe_.set(time + clock().period, label);
            auto sum = zero;
            for (size_t d = 0; d < query.size(); ++d) {
                sum += classes.row(label)[d] * query[d];
                if ((d + 1) % lanes_ == 0 || d + 1 == query.size())
                    score_probe_.set(time += clock().period, std::bit_cast<uint32_t>(sum));
            }
        }
    };
    if (is_fp32_)
        return trace_partial_sums(float_classes_,
                                  get_records<float>(input, shape_.dimensions, shape_.dimensions), 0.0F);
    trace_partial_sums(int8_classes_, get_records<int8_t>(input, shape_.dimensions, shape_.dimensions), 0);
}

/// Returns one lane's items: a multiplier and its fraction of the adder tree and pipeline registers.
Bill CosineMemory::get_lane_items() const {
    if (is_fp32_) return {multiplier_, {"fp32_adder"}, {"register_bit", 2 * 32}};
    return {multiplier_, {"adder", 1, 18}, {"register_bit", 16 + 18.0 / 3}};
}

Bill CosineMemory::get_logic_inventory() const {
    Bill bill = accumulator_;
    append_items(bill, get_lane_items(), static_cast<double>(lanes_));
    // Registers hold the query slice while the class slice is read.
    bill.push_back({"register_bit", static_cast<double>(lanes_ * get_element_bits(shape_.precision))});
    return bill;
}

}  // namespace nearsim
