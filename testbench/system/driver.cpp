#include "nearsim/testbench/system/driver.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/error.h"

namespace nearsim {

Driver::Driver(const sc_core::sc_module_name& name, const Context& context, Accelerator& accelerator,
               Address base_address, std::function<void(Driver&)> program)
    : Block(name, context),
      base(base_address),
      device{this, read_register, write_register, wait_for_interrupt},
      accelerator_(accelerator) {
    accelerator.interrupt.bind(interrupt);
    accelerator.reset.bind(reset);
    accelerator.register_latency = 0;
    sc_core::sc_spawn([this, run = std::move(program)] { run(*this); }, "program");
}

uint32_t Driver::get_register_offset(std::string_view register_name) const {
    const auto found = std::ranges::find(accelerator_.register_map, register_name, &Register::name);
    if (found == accelerator_.register_map.end())
        throw std::logic_error(fmt::format("unknown register '{}'", register_name));
    return (*found)->offset;
}

uint64_t Driver::read_register(void* driver, uint32_t offset) {
    uint64_t value = 0;
    const Tick end =
        static_cast<Driver*>(driver)->registers.read(offset, std::span(&value, 1), get_kernel_time());
    sc_core::wait(get_delay_until(end));
    return value;
}

void Driver::write_register(void* driver, uint32_t offset, uint64_t value) {
    const Tick end =
        static_cast<Driver*>(driver)->registers.write(offset, std::span(&value, 1), get_kernel_time());
    sc_core::wait(get_delay_until(end));
}

void Driver::wait_for_interrupt(void* driver) {
    const sc_core::sc_signal<bool>& signal = static_cast<Driver*>(driver)->interrupt;
    if (!signal.read()) sc_core::wait(signal.posedge_event());
}

void Driver::set(std::string_view register_name, uint64_t value) {
    nearsim_write(&device, get_register_offset(register_name), value);
}

uint64_t Driver::get(std::string_view register_name) {
    return nearsim_read(&device, get_register_offset(register_name));
}

uint64_t Driver::run_job() {
    if (nearsim_run(&device) != 0)
        throw InputError(
            fmt::format("{}: the job failed: {}", accelerator_.name(), accelerator_.get_error_message()));
    if (interrupt.read()) wait(interrupt.negedge_event());
    const uint64_t cycles = get("job_cycles");
    job_cycles += cycles;
    return cycles;
}

void Driver::check_copy(bool succeeded, Address address) const {
    if (succeeded) return;
    throw InputError(fmt::format(
        "{}: workload data address {:#x} is not mapped to a memory; set `system.base` to relocate the data",
        accelerator_.name(), address));
}

}  // namespace nearsim
