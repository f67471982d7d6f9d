#pragma once

#include "nearsim/modules/accelerator.h"

namespace nearsim {

/// An accelerator controller that moves a job's inputs and results with blocking DMA transfers.
class DmaController : public Accelerator {
public:
    Bill inventory() const override;

    Counter transfer_cycles{*this, "transfer_cycles", "Cycles spent transferring job inputs and results"};
    Counter memory_stall_cycles{*this, "memory_stall_cycles", "Cycles stalled on memory during transfers"};
    Action words{*this, "word", "Move 64 bits", {{"register_bit", 64}, {"mux_bit", 64}}};

protected:
    /// `width` is the transfer width in bytes per cycle.
    DmaController(const sc_core::sc_module_name& name, const Context& context, unsigned width)
        : Accelerator(name, context), width_(width) {}

    /// Starts a transfer at `now_` and advances `now_` to the clock edge at which it completes.
    void transfer_data(tlm::tlm_command command, Address address, std::span<std::byte> data);

    Tick now_ = 0;

private:
    unsigned width_;
};

}  // namespace nearsim
