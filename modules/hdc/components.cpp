#include "nearsim/modules/hdc/components.h"

#include <fmt/format.h>

namespace nearsim {

Bill OnesCounter::inventory() const {
    return {{"gate", full_adder_gates * static_cast<double>(inputs - 1) + half_adder_gates * bits},
            {"register_bit", static_cast<double>(bits)}};
}

Bill OnesCounter::get_per_cycle_items() const {
    return OnesCounter{inputs, std::min(bits, ceil_log2(inputs) + 2)}.inventory();
}

Bill OnesCounter::critical_path() const {
    // The tree is pipelined after every 64 inputs.
    return {{"register_bit"},
            {"gate", 4.0 * ceil_log2(std::min<uint64_t>(inputs, 64))},
            {"adder", 1, static_cast<double>(bits)}};
}

BankedSram::BankedSram(Block& block, const std::string& name, const Size& size)
    : size_(size), cost_(block, name + "_", ceil_div(size.bits, 8 * size.banks)) {}

Item BankedSram::get_item() const {
    return {cost_.macro.name, size_.bits == 0 ? 0 : static_cast<double>(size_.banks * size_.copies),
            cost_.macro.size};
}

ModelMemory::ModelMemory(Block& block, const std::string& memory_name, MemoryImage initial_image,
                         uint64_t banks, uint64_t copies)
    : BankedSram(block, memory_name, {initial_image.get_bit_count(), banks, copies}),
      name(memory_name),
      image(std::move(initial_image)) {}

uint64_t ModelMemory::transfer_image(Payload& payload) {
    const auto bytes = get_records<uint8_t>(payload);
    if (bytes.empty() || bytes.size() > image.bytes.size()) {
        throw BusError(tlm::TLM_BURST_ERROR_RESPONSE,
                       fmt::format("memory '{}': transfer size={} B is out of range [1, {}]", name,
                                   bytes.size(), image.bytes.size()));
    }
    if (payload.is_write()) {
        std::fill(std::ranges::copy(bytes, image.bytes.begin()).out, image.bytes.end(), 0);
        record_writes(8 * bytes.size());
    } else {
        std::copy_n(image.bytes.begin(), bytes.size(), bytes.begin());
        record_reads(8 * bytes.size());
    }
    return ceil_div(bytes.size(), 8);
}

}  // namespace nearsim
