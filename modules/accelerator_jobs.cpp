// Job execution of an Accelerator, including termination after an error or a reset.
#include <fmt/format.h>

#include <algorithm>

#include "nearsim/modules/accelerator.h"

namespace nearsim {

Accelerator::CounterRegister::CounterRegister(Block& block, const char* counter_name, Address offset)
    : visible_register(block, counter_name, offset, Register::Access::read,
                       "Increase of this counter in the last job, summed over the accelerator's blocks") {}

uint64_t Accelerator::CounterRegister::get_total() const {
    uint64_t sum = 0;
    for (const Counter* counter : counters) sum += counter->count;
    return sum;
}

void Accelerator::register_sub_block(Block& sub_block) {
    for (CounterRegister& counter_register : counter_registers_) {
        for (const Counter* counter : sub_block.counters) {
            if (counter->name == counter_register.visible_register.name)
                counter_register.counters.push_back(counter);
        }
    }
    for (Socket* socket : sub_block.sockets) {
        auto* link = dynamic_cast<Initiator*>(socket);
        if (link == nullptr) continue;
        links_.push_back(link);
        if (link->protocol == memory_protocol) memory_links_.push_back(link);
    }
}

void Accelerator::run_jobs() {
    while (true) {
        while (start_time_ > get_kernel_time()) wait(start_event_);
        start_time_ = invalid_tick;
        const Tick start = clock().edge(get_kernel_time());
        for (CounterRegister& counter_register : counter_registers_)
            counter_register.total_at_job_start = counter_register.get_total();
        running_ = true;
        const uint64_t final_status = try_run_job(start);
        running_ = false;
        if (shadow_registers_) {
            for (const auto& [restored_register, value] : *shadow_registers_)
                restored_register->value = value;
            shadow_registers_.reset();
            draining.value = 0;
            halt_memory_links(false);
            continue;
        }
        job_cycles.value = clock().cycles(get_kernel_time() - start);
        for (CounterRegister& counter_register : counter_registers_)
            counter_register.visible_register.value =
                counter_register.get_total() - counter_register.total_at_job_start;
        set_status(final_status);
    }
}

/// Returns the final value of the status register.
uint64_t Accelerator::try_run_job(Tick start) {
    for (Initiator* link : memory_links_) link->failed = false;
    try {
        for (const Register* checked_register : register_map) {
            // This limit keeps address + length from overflowing.
            if (checked_register->value >> 62 != 0 && checked_register->name.ends_with("_address"))
                throw BusError(
                    tlm::TLM_GENERIC_ERROR_RESPONSE,
                    fmt::format("{}={:#x} must be < 2^62", checked_register->name, checked_register->value));
        }
        wait(get_delay_until(clock().edge(run_job(start))));
        return status_done;
    } catch (const BusError& error) {
        error_message_ = error.what();
    }
    if (!shadow_registers_) report_error(name(), error_message_);
    drain_links();
    wait(get_delay_until(clock().edge(std::max(start, get_kernel_time()) + 1)));
    const bool is_memory_error = std::ranges::any_of(memory_links_, &Initiator::failed);
    return status_done | status_error | (is_memory_error ? status_memory_error : 0);
}

/// Waits for all outstanding transactions, so that the job can no longer access any software buffer.
void Accelerator::drain_links() {
    while (true) {
        const auto active = std::ranges::find_if_not(links_, &Initiator::is_idle);
        if (active == links_.end()) return;
        (*active)->drain();
    }
}

void Accelerator::halt_memory_links(bool halted) {
    for (Initiator* link : memory_links_) link->halted = halted;
}

void Accelerator::end_items(Tick now, double fraction_done) {
    wait(get_delay_until(now));
    require(!shadow_registers_, "the job was aborted by a reset");
    get_observer().on_checkpoint(*this, fraction_done);
}

}  // namespace nearsim
