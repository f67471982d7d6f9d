#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/memory/memory.h"
#include "nearsim/modules/memory/sram_cost.h"

namespace nearsim {

/// A memory with zero latency and unlimited bandwidth. Its energy and area are those of an SRAM that holds
/// the reference points or the model.
class IdealMemory : public Memory {
public:
    static constexpr std::array capabilities{capability::on_chip};

    struct Config {
        uint64_t size = uint64_t{1} << 40;
        uint64_t priced_size = 0;
        uint64_t model_bytes = 1 << 20;
        Access access{};

        void declare(Parameters& parameters);
    };

    IdealMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override { return {cost.macro}; }

    SramCost cost;

private:
    Tick time_access(Address address, uint64_t bytes, bool write, Tick start) override;
    std::optional<Tick> time_bulk_access(uint64_t bytes, bool write, uint64_t count) override;
    double peak_gb_s() const override { return 0; }
};

}  // namespace nearsim
