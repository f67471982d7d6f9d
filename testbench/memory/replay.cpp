#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nearsim/core/accounting.h"
#include "nearsim/modules/memory/memory.h"
#include "nearsim/modules/memory/trace_player.h"
#include "nearsim/testbench/memory/trace_source.h"
#include "nearsim/testbench/scenario/pipeline.h"
#include "nearsim/testbench/system/driver.h"
#include "nearsim/testbench/system/engine.h"

namespace nearsim {
namespace {

constexpr uint64_t address_limit = uint64_t{1} << 44;

class ReplayHardware : public Hardware {
public:
    void declare(Parameters& parameters) override {
        parameters.section("player", player_, "Parameters of the trace_player block");
        parameters.add(memory_.memory_section("memory", "Memory that receives the trace's requests"));
    }

    void expand(SystemSpec& system) override {
        system.blocks = {player_, memory_};
        system.connect("player.dma", "memory.in");
        // Cycle numbers in a DRAM trace refer to the DRAM clock, so it is the default system clock.
        const Sizes sizes = memory_.get_exported_values();
        if (!system.is_clock_specified && sizes.contains("tck")) system.clock_hz = 1e12 / sizes.at("tck");
    }

private:
    BlockSpec player_{"player", "trace_player"};
    BlockSpec memory_ = BlockSpec::from_preset("memory", "ddr4_2400");
};

/// Replays a trace into the memories that are connected to the player.
class ReplayWorkload : public Workload {
public:
    void declare(Parameters& parameters) override {
        parameters.section("data", source_, "Input data: the memory request trace");
    }
    void load() override { trace_ = source_.load(setting.seed); }
    Footprint prepare(Sizes& sizes) override;
    void drive(Driver& driver) override;
    void write(ResultFiles& /*files*/) const override {}
    void score(const Engine& engine, Json& report) override;

private:
    [[noreturn]] void reject_address() const;
    std::string describe_bottleneck(const Block& memory) const;

    TraceSource source_;
    std::vector<TraceEntry> trace_;
    size_t highest_address_index_ = 0;
    uint64_t request_size_ = 0, end_address_ = 0;
    Tick duration_ = 0;
};

const Registry<Pipeline> memory_pipeline({"memory", "Replays a trace of reads and writes into a memory",
                                          "trace_player", std::make_unique<ReplayWorkload>,
                                          std::make_unique<ReplayHardware>});

Workload::Footprint ReplayWorkload::prepare(Sizes& sizes) {
    request_size_ = sizes.at("request_size");
    highest_address_index_ = std::ranges::max_element(trace_, {}, &TraceEntry::address) - trace_.begin();
    if (trace_[highest_address_index_].address >= address_limit) reject_address();
    end_address_ = round_up(trace_[highest_address_index_].address + 1, request_size_);
    return {round_up(end_address_, 4096), end_address_, true};
}

void ReplayWorkload::reject_address() const {
    setting.keys.nearest("data").fail(
        fmt::format("request {} of the trace has address {:#x}, which is outside the memory; "
                    "'data.trace.wrap' maps addresses modulo a smaller size",
                    highest_address_index_ + 1, trace_[highest_address_index_].address));
}

void ReplayWorkload::drive(Driver& driver) {
    auto& player = dynamic_cast<TracePlayer&>(driver.get_accelerator());
    std::byte last_byte{};
    if (!player.dma.peek(driver.base + end_address_ - 1, {&last_byte, 1})) reject_address();
    player.trace = trace_;
    driver.set("base_address", driver.base);
    const Tick start = get_kernel_time();
    driver.run_job();
    // A posted write still occupies the bus after its response.
    for (Block* block : driver.engine.memories) {
        if (auto* memory = dynamic_cast<Memory*>(block))
            sc_core::wait(get_delay_until(memory->flush_writes()));
    }
    duration_ = get_kernel_time() - start;
}

/// Uses the total traffic of `memories`, so the result is also valid when workloads share them.
double compute_energy_per_bit(const std::vector<Block*>& memories) {
    double energy_pj = 0;
    uint64_t bytes = 0;
    for (Block* block : memories) {
        energy_pj += Account(*block).energy(get_kernel_time()).total_pj();
        if (auto* memory = dynamic_cast<Memory*>(block))
            bytes += memory->read_bytes.count + memory->written_bytes.count;
    }
    return energy_pj / 8 / bytes;
}

std::string ReplayWorkload::describe_bottleneck(const Block& memory) const {
    uint64_t issue_cycles = 0;
    for (const TraceEntry& entry : trace_) issue_cycles = std::max<uint64_t>(issue_cycles, entry.cycle) + 1;
    const double busy_percent = 100.0 * memory.busy / get_kernel_time();
    if (memory.clock().ticks(issue_cycles) >= 0.95 * duration_) {
        return fmt::format("trace: limited by its request rate; {} is {:.0f}% busy", memory.name(),
                           busy_percent);
    }
    return fmt::format("{}: requests queue at this memory, which is {:.0f}% busy", memory.name(),
                       busy_percent);
}

void ReplayWorkload::score(const Engine& engine, Json& report) {
    Json metrics{{"bandwidth_gb_s", 1e3 * trace_.size() * request_size_ / duration_},
                 {"energy_pj_per_bit", compute_energy_per_bit(engine.memories)}};
    const uint64_t reads = engine.sum_counters("reads");
    if (reads > 0)
        metrics["read_latency_cycles"] =
            static_cast<double>(engine.sum_counters("read_latency_cycles")) / reads;
    const Block& busiest = **std::ranges::max_element(engine.memories, {}, &Block::busy);
    for (const Metric& metric : busiest.get_metrics(get_kernel_time()))
        metrics.emplace(metric.name, metric.value);
    report["metrics"] = metrics;
    report["counters"] = {{"reads", reads}, {"writes", engine.sum_counters("writes")}};
    report["bottleneck"] = describe_bottleneck(busiest);
}

}  // namespace
}  // namespace nearsim
