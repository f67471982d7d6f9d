#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/memory/memory.h"
#include "nearsim/modules/memory/sram_cost.h"

namespace nearsim {

/// A pipelined SRAM with word-interleaved banks. A request occupies one port and transfers one word per
/// cycle; it stalls on a bank conflict.
class Sram : public Memory {
public:
    static constexpr std::array capabilities{capability::on_chip};

    struct Config {
        uint64_t size = 0;
        uint64_t needed_bytes = 256 << 10;
        unsigned banks = 8;
        unsigned ports = 2;
        unsigned width = 8;
        unsigned latency = 0;
        Access access{};

        void declare(Parameters& parameters);
        uint64_t get_capacity() const { return size != 0 ? size : needed_bytes; }
    };

    Sram(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;

    SramCost cost;
    Counter port_wait_cycles{*this, "port_wait_cycles", "Cycles that requests waited for a port"};
    Counter bank_conflict_cycles{*this, "bank_conflict_cycles", "Cycles that requests waited for a bank"};

private:
    /// The cycles [begin, end) in which a request occupies a port, and the bank of its first word.
    struct PortReservation {
        uint64_t begin = 0;
        uint64_t end = 0;
        uint64_t first_bank = 0;
    };

    Tick time_access(Address address, uint64_t bytes, bool write, Tick start) override;
    std::optional<Tick> time_bulk_access(uint64_t bytes, bool write, uint64_t count) override;
    double peak_gb_s() const override;
    bool has_bank_conflict(const PortReservation& reservation) const;
    void count_words(uint64_t words, bool write);

    Config config_;
    uint64_t latency_;
    std::vector<PortReservation> ports_;
    bool has_bulk_reads_ = false;
};

}  // namespace nearsim
