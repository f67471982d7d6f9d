#include "nearsim/modules/hdc/result_buffer.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto result_buffer_type =
    register_block<ResultBuffer>("result_buffer", "hdc", "Holds a classifier's results for its controller");

}  // namespace

void ResultBuffer::Config::declare(Parameters& parameters) {
    parameters.derived("encoded_bytes", encoded_bytes);
}

ResultBuffer::ResultBuffer(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      in(*this, {"in", StageLink::protocol, "From the last stage"},
         {[this](Payload& payload, Tick start) { return handle_stage_write(payload, start); }}),
      drain(*this, {"drain", ResultLink::protocol, "From the controller"},
            {[this](Payload& payload, Tick start) { return handle_controller_read(payload, start); }}),
      buffer_(*this, "buffer", {8 * std::max<uint64_t>(128, 2 * config.encoded_bytes)}) {
    in.formats = {{StageLink::class_index, sizeof(uint32_t)}};
}

Tick ResultBuffer::handle_stage_write(Payload& payload, Tick start) {
    switch (StageLink::Command::from_payload(payload).operation) {
        case StageLink::infer:
        case StageLink::final_result:
        case StageLink::encode: {
            const auto bytes = get_records<std::byte>(payload);
            buffered_bytes_.insert(buffered_bytes_.end(), bytes.begin(), bytes.end());
            pending_arrivals_.push_back({start, bytes.size()});
            buffer_.record_writes(8 * bytes.size());
            return start;
        }
        case StageLink::flush:
        case StageLink::reset_training:
            pending_arrivals_.clear();
            ready_byte_count_ = buffered_bytes_.size();
            return start;
        default:  // No stage handled the command.
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE,
                           "this classifier has no such memory or operation");
    }
}

Tick ResultBuffer::handle_controller_read(Payload& payload, Tick start) {
    if (get_opcode(payload) == make_read_opcode(ResultLink::ready_bytes)) {
        for (; !pending_arrivals_.empty() && pending_arrivals_.front().time < start;
             pending_arrivals_.pop_front())
            ready_byte_count_ += pending_arrivals_.front().bytes;
        get_records<uint64_t>(payload, 1, 1)[0] = ready_byte_count_;
        return start;
    }
    if (get_opcode(payload) != make_read_opcode(ResultLink::pop_bytes))
        throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    const auto bytes = get_records<std::byte>(payload, 1, ready_byte_count_);
    std::copy_n(buffered_bytes_.begin(), bytes.size(), bytes.begin());
    buffered_bytes_.erase(buffered_bytes_.begin(), buffered_bytes_.begin() + std::ssize(bytes));
    ready_byte_count_ -= bytes.size();
    buffer_.record_reads(8 * bytes.size());
    return start;
}

}  // namespace nearsim
