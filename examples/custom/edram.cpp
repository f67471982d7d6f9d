// A custom block: a memory that any pipeline can select with `hardware.memory: {type: edram}`.
#include <algorithm>

#include "nearsim/core/prices.h"
#include "nearsim/modules/memory/memory.h"

namespace {

using namespace nearsim;

const Registry<OwnPrices> edram_prices({"edram", R"(
edram: {source: &example An example and no measurement., sizes: 1 MiB, area_um2: 1e6, leakage_uw: 30e3}
edram_word: {source: *example, sizes: 64, energy_pj: 20}
edram_refresh: {source: *example, energy_pj: 150}
)"});

/// A single-port memory that transfers one word per cycle, and stalls to refresh a row at the start of each
/// refresh interval.
class Edram : public Memory {
public:
    struct Config {
        uint64_t size = 4 << 20;
        unsigned width = 32;
        unsigned refresh_interval = 200;
        unsigned refresh_cycles = 4;

        void declare(Parameters& parameters) {
            parameters.number("size", size, {1, 1 << 30}, "B", "Capacity");
            parameters.number("width", width, {1, 1024}, "B", "Bytes in a word");
            parameters.number("refresh_interval", refresh_interval, {2, 1e6}, "cycles", "Between refreshes");
            parameters.number("refresh_cycles", refresh_cycles, {1, 1000}, "cycles", "Of one refresh");
            parameters.rule(
                "refresh_cycles", [this] { return refresh_cycles < refresh_interval; },
                "must be below 'refresh_interval'");
        }
    };

    Edram(const sc_core::sc_module_name& name, const Config& config, const Context& context)
        : Memory(name, context, config.size, {}, {.step = {}}), config_(config) {}

    Bill inventory() const override { return {{"edram", 1, static_cast<double>(config_.size)}}; }
    void settle(Tick now) override {
        refreshes_.count = ceil_div(clock().cycles(now), config_.refresh_interval);
    }

private:
    Tick time_access(Address /*address*/, uint64_t bytes, bool /*write*/, Tick start) override {
        for (uint64_t word = 0; word < ceil_div(bytes, config_.width); ++word) {
            free_at_ = std::max(free_at_, clock().cycles(start));
            if (const uint64_t phase = free_at_ % config_.refresh_interval; phase < config_.refresh_cycles) {
                refresh_waits_ += config_.refresh_cycles - phase;
                free_at_ += config_.refresh_cycles - phase;
            }
            ++free_at_;
            words_ += 1;
            busy += clock().period;
        }
        return std::max(start, clock().ticks(free_at_));
    }
    double peak_gb_s() const override { return 1e3 * config_.width / static_cast<double>(clock().period); }

    Config config_;
    uint64_t free_at_ = 0;
    Counter refresh_waits_{*this, "refresh_wait_cycles", "Cycles that requests waited for a refresh"};
    Action words_{*this, "word", "Read or write a word", {{"edram_word", 1, 8.0 * config_.width}}};
    Action refreshes_{*this, "refresh", "Refresh a row", {{"edram_refresh"}}};
};

const auto edram_type = register_block<Edram>("edram", "memory", "An embedded DRAM with one port");

}  // namespace
