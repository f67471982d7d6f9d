#include "nearsim/testbench/system/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "nearsim/modules/memory/memory.h"

namespace nearsim {
namespace {

struct CycleContribution {
    uint64_t cycles;
    const Block* block;
    std::string cause;
};

/// Describes the memory or bus with the highest utilisation.
std::string describe_busiest_memory(const std::vector<Block*>& memories) {
    const auto found = std::ranges::max_element(memories, {}, &Block::busy);
    if (found == memories.end() || (*found)->busy == 0) return "";
    const double utilisation = static_cast<double>((*found)->busy) / static_cast<double>(get_kernel_time());
    return fmt::format("; {} is {:.0f}% busy", (*found)->name(), 100 * utilisation);
}

}  // namespace

uint64_t Engine::sum_counters(std::string_view counter) const {
    uint64_t sum = 0;
    for (const Block* block : blocks) {
        for (const Counter* candidate : block->counters)
            sum += candidate->name == counter ? candidate->count : 0;
    }
    return sum;
}

uint64_t Engine::get_main_memory_traffic_bytes() const {
    uint64_t bytes = 0;
    for (const Memory* memory : main_memories)
        bytes += memory->read_bytes.count + memory->written_bytes.count;
    return bytes;
}

Energy Engine::compute_energy() const {
    Energy sum;
    for (const auto* group : {&blocks, &memories}) {
        for (Block* block : *group) sum += Account(*block).energy(get_kernel_time());
    }
    return sum;
}

void Engine::explain_cycles(uint64_t cycles, const std::vector<std::string>& active_counters,
                            nlohmann::ordered_json& report) const {
    auto& counters = report["counters"];
    uint64_t stall_cycles = cycles;
    for (const std::string& name : active_counters) {
        counters[name] = sum_counters(name);
        stall_cycles -= sum_counters(name);
    }
    counters["stall_cycles"] = stall_cycles;

    CycleContribution largest{0, blocks.front(), "nothing"};
    CycleContribution memory{0, nullptr, ""};
    for (const Block* block : blocks) {
        for (const Counter* counter : block->counters) {
            const bool is_stall = counter->name.ends_with("_stall_cycles");
            if (is_stall) {
                counters[counter->name] = sum_counters(counter->name);
                stall_cycles -= counter->count;
            } else if (!std::ranges::contains(active_counters, counter->name)) {
                continue;
            }
            if (counter->name == "memory_stall_cycles" || counter->name == "fill_stall_cycles") {
                memory.cycles += counter->count;
            } else if (counter->count > largest.cycles) {
                largest = {counter->count, block, counter->name};
            }
        }
    }
    counters["link_stall_cycles"] = stall_cycles;

    const auto to_percent = [&](uint64_t part) {
        return 100.0 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(cycles, 1));
    };
    if (stall_cycles > std::max(memory.cycles, largest.cycles)) {
        report["bottleneck"] =
            fmt::format("links: {:.0f}% of the cycles are link stalls", to_percent(stall_cycles));
    } else if (memory.cycles > largest.cycles) {
        report["bottleneck"] = fmt::format("memory: {:.0f}% of the cycles are memory stalls{}",
                                           to_percent(memory.cycles), describe_busiest_memory(memories));
    } else {
        report["bottleneck"] = fmt::format("{}: {:.0f}% of the cycles are {}, {:.0f}% wait for memory{}",
                                           largest.block->name(), to_percent(largest.cycles), largest.cause,
                                           to_percent(memory.cycles), describe_busiest_memory(memories));
    }
}

}  // namespace nearsim
