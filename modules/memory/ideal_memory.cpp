#include "nearsim/modules/memory/ideal_memory.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto ideal_memory_type =
    register_block<IdealMemory>("ideal_memory", "memory", "A memory with no latency and no bandwidth limit");

}  // namespace

void IdealMemory::Config::declare(Parameters& parameters) {
    parameters.number("size", size, {1, 0x1p44}, "B", "Capacity");
    parameters.number("priced_size", priced_size, {0, 0x1p40}, "B",
                      "SRAM size used for energy and area; 0 uses the size of the references or the model");
    parameters.import_optional("model_bytes", model_bytes);
    access.declare(parameters);
    parameters.export_value("size", size);
}

IdealMemory::IdealMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Memory(name, context, config.size, config.access, {.step = {}, .depth = SIZE_MAX}),
      cost(*this, "word_", config.priced_size != 0 ? config.priced_size : config.model_bytes) {}

Tick IdealMemory::time_access(Address /*address*/, uint64_t bytes, bool write, Tick start) {
    cost.record_accesses(bytes, write);
    return start;
}

std::optional<Tick> IdealMemory::time_bulk_access(uint64_t bytes, bool write, uint64_t count) {
    cost.record_accesses(bytes, write, count);
    return 0;
}

}  // namespace nearsim
