#pragma once

#include <map>
#include <string_view>

#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Base class of an accelerator's software interface: registers, DMA, interrupt and reset. Registers accept
/// aligned reads and writes of 4 or 8 bytes. docs/integration.md describes the programming model.
class Accelerator : public Block {
public:
    /// Bits of `status`.
    static constexpr uint64_t status_busy = 1;
    static constexpr uint64_t status_done = 2;
    static constexpr uint64_t status_error = 4;
    static constexpr uint64_t status_memory_error = 8;
    /// Bits of `control`.
    static constexpr uint64_t control_start = 1;
    static constexpr uint64_t control_acknowledge = 2;
    /// Base offsets of the register groups, and the size of the register space.
    static constexpr Address job_offset = 0x40, parameters_offset = 0x400, counters_offset = 0x800;
    static constexpr Address register_bytes = 0x1000;

    /// Returns the error message of the last job that set the error bit.
    const std::string& get_error_message() const { return error_message_; }
    /// Registers a sub-block: its counters are added to the counter registers, and a reset halts its DMA.
    void register_sub_block(Block& sub_block);

    Target registers;
    Initiator dma{*this, {"dma", memory_protocol, "Reads inputs and writes results"}};
    sc_core::sc_out<bool> interrupt{"interrupt"};  ///< high from the end of a job until it is acknowledged
    sc_core::sc_in<bool> reset{"reset"};           ///< active high; aborts the job, clears the registers
    /// Latency of a register access. If it is 0, simulated time does not advance while software polls.
    Tick register_latency = clock().period;

    Register control{*this, "control", 0x00, Register::Access::read_write,
                     "Write bit 0 to start a job, bit 1 to clear done, error and the interrupt; reads 0"};
    Register status{*this, "status", 0x08, Register::Access::read,
                    "Bit 0 busy, bit 1 done, bit 2 error, bit 3 the error was a memory error response"};
    Register job_cycles{*this, "job_cycles", 0x10, Register::Access::read,
                        "Duration of the last job in cycles"};
    Register id{*this, "id", 0x18, Register::Access::read,
                "Bits 31:16 0x4e53, bits 15:8 accelerator type, bits 7:0 register map version"};
    Register draining{*this, "draining", 0x20, Register::Access::read,
                      "1 while a job aborted by a reset may still have outstanding transactions"};

    /// Named register values, emitted as constants in the C header.
    std::vector<std::pair<std::string, uint64_t>> constants;

protected:
    Accelerator(const sc_core::sc_module_name& name, const Context& context);

    void set_id(uint8_t kind, uint8_t version);
    /// Creates a job parameter register. If its name ends in `_address`, its value must be < 2^62.
    Register job_register(const char* register_name, uint64_t register_index, const char* help) {
        return {*this, register_name, job_offset + 8 * register_index, Register::Access::read_write, help};
    }
    /// Appends a read-only register that reports a hardware parameter.
    void add_parameter_register(const char* register_name, uint64_t value, const char* help);
    /// Appends one read-only register per named counter, holding its increase during the last job.
    void add_counter_registers(std::initializer_list<const char*> names);
    /// Returns the number of registers built from flip-flops. `id`, `draining` and the parameter registers
    /// are hard-wired, and the counter registers are excluded from the cost model.
    double get_stored_register_count() const {
        return static_cast<double>(register_map.size() - 2 - parameter_registers_.size() -
                                   counter_registers_.size());
    }

    /// Runs the job that the registers describe and returns its end time. A BusError sets the error bit.
    virtual Tick run_job(Tick start) = 0;
    /// Aborts the job with the error bit set if `condition` is false.
    static void require(bool condition, std::string_view message) {
        if (!condition) throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE, std::string(message));
    }

    /// Call before each item of a job (a query, a sample), or each group of `count`.
    void begin_items(uint64_t first, uint64_t count) { get_observer().on_items_begin(*this, first, count); }
    /// Call after the items: advances the kernel to `now` and runs the observer's checkpoint.
    void end_items(Tick now, double fraction_done);

private:
    struct CounterRegister {
        CounterRegister(Block& block, const char* counter_name, Address offset);
        uint64_t get_total() const;

        Register visible_register;
        std::vector<const Counter*> counters;
        uint64_t total_at_job_start = 0;
    };

    void start_of_simulation() override { register_sub_block(*this); }
    Register& find_register(const Payload& payload);
    uint64_t& get_visible_value(Register& accessed_register);
    Tick access_register(Payload& payload, Tick start);
    unsigned debug_read_register(Payload& payload);
    void handle_control_write(uint64_t bits, Tick time);
    void on_reset();
    void set_status(uint64_t bits);

    void run_jobs();
    uint64_t try_run_job(Tick start);
    void drain_links();
    void halt_memory_links(bool halted);

    std::deque<Register> parameter_registers_;
    std::deque<CounterRegister> counter_registers_;
    std::vector<Initiator*> links_, memory_links_;
    Tick start_time_ = invalid_tick;
    bool running_ = false;
    /// While an aborted job drains, it keeps the job registers and software accesses these shadow copies.
    std::optional<std::map<Register*, uint64_t>> shadow_registers_;
    sc_core::sc_event start_event_;
    sc_core::sc_event status_changed_;
    std::string error_message_;
    Probe status_probe_{*this, "status", 4, "The status register"};
};

}  // namespace nearsim
