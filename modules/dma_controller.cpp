#include "nearsim/modules/dma_controller.h"

namespace nearsim {

void DmaController::transfer_data(tlm::tlm_command command, Address address, std::span<std::byte> data) {
    const uint64_t cycles = ceil_div(data.size(), width_);
    const Tick unstalled_end = work(now_, cycles);
    now_ = dma.finish(dma.start(command, address, data.data(), data.size(), now_), unstalled_end);
    if (now_ != unstalled_end) {
        now_ = clock().edge(now_);
        memory_stall_cycles += clock().cycles(now_ - unstalled_end);
    }
    transfer_cycles += cycles;
    words += ceil_div(data.size(), 8);
}

Bill DmaController::inventory() const {
    const double bits = 48.0 * get_stored_register_count() + 8.0 * width_;
    return {{"register_bit", bits}, {"mux_bit", bits}, {"adder", 4, 48}};
}

}  // namespace nearsim
