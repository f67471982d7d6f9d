// An Accelerator's registers, interrupt and reset.
#include "nearsim/modules/accelerator.h"

#include <algorithm>
#include <cstring>

namespace nearsim {

Accelerator::Accelerator(const sc_core::sc_module_name& name, const Context& context)
    : Block(name, context),
      registers(*this,
                {"registers", "registers", "Register access by software", Socket::Requirement::optional},
                {.step = [this](Payload& payload, Tick start) { return access_register(payload, start); },
                 .debug_transport = [this](Payload& payload) { return debug_read_register(payload); }}) {
    SC_HAS_PROCESS(Accelerator);
    SC_THREAD(run_jobs);
    SC_METHOD(on_reset);
    sensitive << reset.pos();
    dont_initialize();

    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.set_sensitivity(&status_changed_);
    sc_core::sc_spawn([this] { interrupt.write((status.value & status_done) != 0); }, "drive_interrupt",
                      &options);
}

void Accelerator::set_id(uint8_t kind, uint8_t version) {
    id.value = 0x4e530000U | unsigned{kind} << 8 | version;
}

void Accelerator::add_parameter_register(const char* register_name, uint64_t value, const char* help) {
    const Address offset = parameters_offset + 8 * parameter_registers_.size();
    parameter_registers_.emplace_back(*this, register_name, offset, Register::Access::read, help).value =
        value;
}

void Accelerator::add_counter_registers(std::initializer_list<const char*> names) {
    for (const char* counter : names)
        counter_registers_.emplace_back(*this, counter, counters_offset + 8 * counter_registers_.size());
}

Register& Accelerator::find_register(const Payload& payload) {
    const Address address = payload.get_address();
    const unsigned length = payload.get_data_length();
    const auto found = std::ranges::find(register_map, address - address % 8, &Register::offset);
    if (found == register_map.end()) throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return **found;
    if (length != 4 && length != 8) throw BusError(tlm::TLM_BURST_ERROR_RESPONSE);
    if (address % length != 0) throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return **found;
}

uint64_t& Accelerator::get_visible_value(Register& accessed_register) {
    const bool is_job_register =
        accessed_register.offset >= job_offset && accessed_register.offset < parameters_offset;
    return shadow_registers_ && is_job_register ? (*shadow_registers_)[&accessed_register]
                                                : accessed_register.value;
}

Tick Accelerator::access_register(Payload& payload, Tick start) {
    Register& accessed_register = find_register(payload);
    if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return start;
    const unsigned length = payload.get_data_length();
    if (payload.get_streaming_width() < length) throw BusError(tlm::TLM_BURST_ERROR_RESPONSE);
    if (payload.get_byte_enable_ptr() != nullptr) throw BusError(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);

    auto* bytes =
        reinterpret_cast<unsigned char*>(&get_visible_value(accessed_register)) + payload.get_address() % 8;
    if (payload.is_read()) {
        std::memcpy(payload.get_data_ptr(), bytes, length);
        return start + register_latency;
    }
    // A 32-bit processor writes the unused upper half of `control` after the lower half started the job.
    if (payload.get_address() == control.offset + 4) return start + register_latency;
    // A running job reads its registers, so they are locked until it ends.
    if (accessed_register.access == Register::Access::read || (status.value & status_busy) != 0 ||
        reset.read()) {
        throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE);
    }
    std::memcpy(bytes, payload.get_data_ptr(), length);
    if (&accessed_register == &control) handle_control_write(std::exchange(control.value, 0), start);
    return start + register_latency;
}

/// Debug transport supports only reads, because a write would have side effects.
unsigned Accelerator::debug_read_register(Payload& payload) {
    if (!payload.is_read()) return 0;
    try {
        const auto* bytes = reinterpret_cast<unsigned char*>(&get_visible_value(find_register(payload)));
        std::memcpy(payload.get_data_ptr(), bytes + payload.get_address() % 8, payload.get_data_length());
        return payload.get_data_length();
    } catch (const BusError&) {
        return 0;
    }
}

void Accelerator::handle_control_write(uint64_t bits, Tick time) {
    if ((bits & control_acknowledge) != 0) set_status(0);
    if ((bits & control_start) == 0) return;
    set_status(status_busy);
    start_time_ = clock().edge(time);
    start_event_.notify(get_delay_until(start_time_));
}

void Accelerator::on_reset() {
    start_time_ = invalid_tick;
    start_event_.cancel();
    if (running_) {
        shadow_registers_.emplace();
        halt_memory_links(true);
    }
    for (Register* cleared_register : register_map) {
        const bool is_parameter =
            cleared_register->offset >= parameters_offset && cleared_register->offset < counters_offset;
        if (cleared_register != &id && !is_parameter) get_visible_value(*cleared_register) = 0;
    }
    draining.value = running_ ? 1 : 0;
    set_status(0);
}

void Accelerator::set_status(uint64_t bits) {
    status.value = bits;
    status_probe_.set(get_kernel_time(), bits);
    status_changed_.notify(sc_core::SC_ZERO_TIME);
}

}  // namespace nearsim
