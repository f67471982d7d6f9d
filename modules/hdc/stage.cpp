#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

Stage::Stage(const sc_core::sc_module_name& name, const Context& context, BankedSram::Size buffer)
    : Block(name, context),
      in(*this, {"in", StageLink::protocol, "Samples and commands"},
         {.step = [this](Payload& payload, Tick start) { return handle_transaction(payload, start); },
          .needs_thread = true}),
      buffer_(*this, "buffer", {2 * buffer.bits, 2 * buffer.banks, buffer.copies}) {}

Bill Stage::inventory() const {
    Bill bill = get_logic_inventory();
    bill.push_back(buffer_.get_item());
    for (const ModelMemory& memory : memories_) bill.push_back(memory.get_item());
    return bill;
}

Tick Stage::handle_transaction(Payload& payload, Tick start) {
    const Command command = Command::from_payload(payload);
    const Tick output_accept_time = out.finish(std::exchange(pending_output_, {}), busy_until_);
    if (output_accept_time > busy_until_) stall_cycles += clock().cycles(output_accept_time - busy_until_);
    const Tick begin = start > output_accept_time ? start : output_accept_time;
    busy_until_ = begin;
    if (command.may_change_model()) ++model_change_count_;
    if (!command.carries_sample())
        return busy_until_ = handle_control_command(command, payload, clock().edge(begin));
    if (!payload.is_write()) throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE);

    const bool is_pass_through = command.operation == StageLink::final_result;
    if (!is_pass_through && begin + last_duration_ >= get_observer().get_trace_start_time())
        update_probes(command, payload, begin);
    const SampleResult result = is_pass_through ? pass_through(payload) : process_sample(command, payload);
    busy_until_ = work(begin, get_sample_cycles(command, payload, result, begin));
    if (!is_pass_through) last_duration_ = busy_until_ - begin;
    if (get_observer().is_recording()) {
        busy_probe_.set(begin, 1);
        sample_probe_.set(begin, samples.count);
        operation_probe_.set(begin, command.operation);
        busy_probe_.set(busy_until_, 0);
    }
    samples += 1;
    if (!result.output.empty()) {
        pending_output_ =
            out.start(tlm::TLM_WRITE_COMMAND,
                      (result.is_final ? Command{StageLink::final_result} : command).to_address(),
                      const_cast<std::byte*>(result.output.data()), result.output.size(), busy_until_);
    }
    return std::max(begin, response_time_);
}

Tick Stage::handle_control_command(Command command, Payload& payload, Tick begin) {
    const bool is_transfer = command.operation == StageLink::load || command.operation == StageLink::store;
    for (ModelMemory& memory : memories_) {
        if (!is_transfer || command.argument != get_model_memory_index(memory.name)) continue;
        before_transfer();
        const Tick end = work(begin, memory.transfer_image(payload));
        if (payload.is_write()) after_load(memory);
        return end;
    }
    return forward_transaction(out, command.to_address(), payload, begin);
}

const MemoryImage& Stage::get_model_image(std::string_view memory_name) {
    before_transfer();
    return std::ranges::find(memories_, memory_name, &ModelMemory::name)->image;
}

ModelMemory& Stage::add_memory(const std::string& memory_name, MemoryImage initial_image, uint64_t banks,
                               uint64_t copies) {
    if (get_model_memory_index(memory_name) == model_memories.size())
        throw std::logic_error("'" + memory_name + "' is missing from model_memories in modules/hdc/links.h");
    return memories_.emplace_back(*this, memory_name, std::move(initial_image), banks, copies);
}

Stage::SampleResult Stage::pass_through(const Payload& input) {
    const auto bytes = get_records<std::byte>(input);
    if (get_context().timing == Timing::lt) return {0, bytes};
    // The sender may reuse its data before the next stage has read it.
    pass_through_data_.assign(bytes.begin(), bytes.end());
    return {0, pass_through_data_};
}

Tick Stage::forward_transaction(Initiator& link, Address address, Payload& payload, Tick begin) {
    return link.finish(
        link.start(payload.get_command(), address, payload.get_data_ptr(), payload.get_data_length(), begin),
        begin);
}

}  // namespace nearsim
