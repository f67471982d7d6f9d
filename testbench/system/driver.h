#pragma once

#include "nearsim/modules/accelerator.h"
#include "nearsim/modules/firmware/device.h"
#include "nearsim/testbench/system/engine.h"

namespace nearsim {

/// Models the software that controls one accelerator. It contributes no area or energy.
class Driver : public Block {
public:
    /// Runs `program` in its own thread from time 0. The workload owns the memory from `base` on.
    Driver(const sc_core::sc_module_name& name, const Context& context, Accelerator& accelerator,
           Address base, std::function<void(Driver&)> program);

    Bill inventory() const override { return {}; }

    /// Copies `source` to the accelerator's memory in zero simulated time; fetch() copies in the other
    /// direction.
    template <class Records>
    void preload(Address address, const Records& source) {
        check_copy(accelerator_.dma.poke(address, std::as_bytes(std::span(source))), address);
    }
    /// A zero-copy preload(). `source` must remain valid and unmodified until the simulation ends.
    template <class Records>
    void map_host_buffer(Address address, Records& source) {
        check_copy(accelerator_.dma.map_host_buffer(address, std::as_bytes(std::span(source))), address);
    }
    template <class Records>
    void fetch(Address address, Records& destination) {
        check_copy(accelerator_.dma.peek(address, std::as_writable_bytes(std::span(destination))), address);
    }

    void set(std::string_view register_name, uint64_t value);
    uint64_t get(std::string_view register_name);
    /// Starts a job, waits for the interrupt and acknowledges it. Returns the job's cycle count. Throws
    /// InputError if the error bit is set.
    uint64_t run_job();

    Accelerator& get_accelerator() const { return accelerator_; }

    const Address base;
    const nearsim_device device;  ///< for the functions of the firmware headers
    uint64_t job_cycles = 0;      ///< total over all completed jobs
    Engine engine;                ///< for workloads that collect statistics per job
    Initiator registers{*this, {"registers", "registers", "Link to the accelerator's registers"}};
    sc_core::sc_signal<bool> interrupt{"interrupt"};
    sc_core::sc_signal<bool> reset{"reset"};

private:
    static uint64_t read_register(void* driver, uint32_t offset);
    static void write_register(void* driver, uint32_t offset, uint64_t value);
    static void wait_for_interrupt(void* driver);

    uint32_t get_register_offset(std::string_view register_name) const;
    void check_copy(bool succeeded, Address address) const;

    Accelerator& accelerator_;
};

/// A bump allocator of page-aligned regions in a workload's memory. Returns offsets from the base address.
class MemoryPlan {
public:
    Address take(uint64_t bytes) { return std::exchange(size_, round_up(size_ + bytes, 4096)); }
    uint64_t size() const { return size_; }

private:
    uint64_t size_ = 0;
};

}  // namespace nearsim
