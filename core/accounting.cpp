#include "nearsim/core/accounting.h"

#include "nearsim/core/members.h"

namespace nearsim {

Account::Account(Block& accounted_block)
    : block(accounted_block),
      static_cost_(block.get_context().technology->compute_cost(block.inventory())),
      critical_path_ns_(block.get_context().technology->compute_cost(block.critical_path()).delay_ns) {
    static_cost_.leakage_uw += 1e3 * block.get_standby_power_mw();
}

double Account::compute_clock_energy_pj(Tick now) const {
    return static_cost_.clock_pj * static_cast<double>(block.clock().cycles(now));
}

Energy Account::energy(Tick now) const {
    block.settle(now);
    // 1 uW * 1 ps = 1e-6 pJ.
    Energy energy{compute_clock_energy_pj(now), static_cost_.leakage_uw * static_cast<double>(now) * 1e-6};
    for (const Action* action : block.actions) {
        energy.dynamic_pj += action->energy_pj * static_cast<double>(action->count);
    }
    return energy;
}

}  // namespace nearsim
