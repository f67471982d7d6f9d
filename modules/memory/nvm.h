#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/memory/memory.h"
#include "nearsim/modules/memory/wear.h"

namespace nearsim {

/// An embedded non-volatile memory. It serves one request at a time, word by word, and responds to a write
/// once the cells are programmed.
class Nvm : public Memory {
public:
    static constexpr std::array capabilities{capability::non_volatile};

    struct Config {
        std::string cell = "mram";
        uint64_t size = 0;
        uint64_t needed_bytes = 2 << 20;
        unsigned width = 8;
        unsigned block = 4096;
        bool erase = false;
        Tick read_time = 0, write_time = 0, erase_time = 0;
        double endurance = 1e12;
        Access access{};

        void declare(Parameters& parameters);
        uint64_t get_capacity() const { return size != 0 ? size : round_up(needed_bytes, block); }
    };

    Nvm(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override { return {{config_.cell, 1, static_cast<double>(size())}}; }
    std::vector<Metric> get_metrics(Tick elapsed) const override;
    const Wear& get_wear() const { return wear_; }
    /// Resets all cells to erased and unworn between independent trials. The metrics then omit wear.
    void reset_wear();

    Action word_reads, word_writes, erases;
    Counter wait_cycles{*this, "wait_cycles", "Cycles that requests waited for earlier ones"};

private:
    struct WordRange {
        uint64_t first, count;
    };

    Tick time_access(Address address, uint64_t bytes, bool write, Tick start) override;
    std::optional<Tick> time_bulk_access(uint64_t bytes, bool write, uint64_t count) override;
    void on_preload(Address address, uint64_t bytes) override;
    double peak_gb_s() const override;
    WordRange get_word_range(Address address, uint64_t bytes) const;
    uint64_t compute_cycles(Tick configured_time, const char* suffix) const;

    Config config_;
    uint64_t read_cycles_, write_cycles_, erase_cycles_;
    Wear wear_;
    bool wear_was_reset_ = false;
    Tick busy_until_ = 0;
};

}  // namespace nearsim
