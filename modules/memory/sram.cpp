#include "nearsim/modules/memory/sram.h"

#include <algorithm>

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto sram_type = register_block<Sram>("sram", "memory", "A banked SRAM: a scratchpad or a main memory");

}  // namespace

void Sram::Config::declare(Parameters& parameters) {
    parameters.number("size", size, {0, 0x1p34}, "B", "Capacity; 0 sizes the memory to the workload");
    parameters.import_optional("needed_bytes", needed_bytes);
    parameters.number("banks", banks, {1, 1024}, "", "Number of banks; each serves one word per cycle");
    parameters.number("ports", ports, {1, 64}, "", "Number of requests served in parallel");
    parameters.number("width", width, {1, 8192}, "B", "Word width");
    parameters.number("latency", latency, {0, 1000}, "cycles",
                      "Latency to the first word; 0 uses the technology's access time for this size");
    access.declare(parameters);
    parameters.export_value("size", size);
}

Sram::Sram(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Memory(name, context, config.get_capacity(), config.access,
             {.step = {}, .depth = size_t{4} * config.ports}),
      cost(*this, "word_", config.get_capacity()),
      config_(config),
      latency_(config.latency != 0 ? config.latency : compute_delay_cycles(*this, {cost.macro})),
      ports_(config.ports) {}

Bill Sram::inventory() const {
    const double crossbar_bits = 8.0 * config_.width * config_.banks * config_.ports;
    return {cost.macro, {"mux_bit", crossbar_bits}};
}

bool Sram::has_bank_conflict(const PortReservation& reservation) const {
    // Requests advance through the banks in lockstep, so two that overlap conflict in every cycle or never.
    return std::ranges::any_of(ports_, [&](const PortReservation& other) {
        return other.begin < reservation.end && reservation.begin < other.end &&
               (other.first_bank + reservation.begin) % config_.banks ==
                   (reservation.first_bank + other.begin) % config_.banks;
    });
}

Tick Sram::time_access(Address address, uint64_t bytes, bool write, Tick start) {
    const uint64_t first_word = address / config_.width;
    const uint64_t words = ceil_div(address + bytes, config_.width) - first_word;
    const uint64_t arrival = clock().cycles(start);

    PortReservation& port = *std::ranges::min_element(ports_, {}, &PortReservation::end);
    const uint64_t begin = std::max(arrival, port.end);
    PortReservation reservation{begin, begin + words, first_word % config_.banks};
    for (; has_bank_conflict(reservation); ++reservation.end) ++reservation.begin;
    port = reservation;
    if (write && has_bulk_reads_ && std::min(config_.ports, config_.banks) == 1 &&
        reservation.begin > arrival + words) {
        add_warning(
            "single-port SRAM: read/write contention is not modelled with timing=lt (reads have priority); "
            "set timing=at");
    }

    port_wait_cycles += begin - arrival;
    bank_conflict_cycles += reservation.begin - begin;
    count_words(words, write);
    return clock().ticks(reservation.end - 1 + latency_);
}

std::optional<Tick> Sram::time_bulk_access(uint64_t bytes, bool write, uint64_t count) {
    const uint64_t words = ceil_div(bytes, config_.width);
    count_words(words * count, write);
    // Bulk accesses also occupy a port, which reduces the bandwidth left for a concurrent DMA.
    PortReservation& port = *std::ranges::min_element(ports_, {}, &PortReservation::end);
    const uint64_t begin = std::max(clock().cycles(get_kernel_time()), port.end);
    if (count > 0) port = {begin, begin + words * count, 0};
    has_bulk_reads_ = has_bulk_reads_ || count > 0;
    return clock().ticks(words - 1 + latency_);
}

void Sram::count_words(uint64_t words, bool write) {
    cost.record_accesses(config_.width, write, words);
    busy += clock().ticks(words) / std::min(config_.ports, config_.banks);
}

double Sram::peak_gb_s() const {
    return 1e3 * config_.width * std::min(config_.ports, config_.banks) / static_cast<double>(clock().period);
}

}  // namespace nearsim
