#include "nearsim/modules/memory/dram/activity.h"

namespace nearsim::dram {

Energies::Energies(const Config& config) {
    const Organisation& organisation = config.organisation;
    const Timings& timings = config.timings;
    const Supply& supply = config.supply;
    const double clock_ns = 1e-3 * config.clock.period;
    const double rank_mw_per_ma = supply.vdd * organisation.bus_bits / organisation.device_bits;
    const auto compute_energy = [&](double milliamperes, Cycle cycles) {
        return rank_mw_per_ma * milliamperes * cycles * clock_ns;
    };
    activate_pj = compute_energy(supply.idd0 - supply.idd3n, timings.ras) +
                  compute_energy(supply.idd0 - supply.idd2n, timings.rp);
    read_pj = compute_energy(supply.idd4r - supply.idd3n, organisation.get_burst_cycles());
    write_pj = compute_energy(supply.idd4w - supply.idd3n, organisation.get_burst_cycles());
    refresh_pj = compute_energy(supply.idd5ab - supply.idd3n, timings.rfc);
    active_cycle_pj = compute_energy(supply.idd3n - supply.idd2n, 1);
    standby_mw = rank_mw_per_ma * supply.idd2n * organisation.ranks * organisation.channels;
}

}  // namespace nearsim::dram
