#pragma once

#include "nearsim/core/block.h"

namespace nearsim {

struct Energy {
    double dynamic_pj = 0;  ///< energy of the actions and the clock
    double leakage_pj = 0;

    double total_pj() const { return dynamic_pj + leakage_pj; }
    void operator+=(const Energy& other) {
        dynamic_pj += other.dynamic_pj;
        leakage_pj += other.leakage_pj;
    }
};

/// Computes a block's energy, area and maximum clock frequency from its action counts and inventory.
class Account {
public:
    explicit Account(Block& accounted_block);

    /// Returns the energy consumed from time 0 to `now`.
    Energy energy(Tick now) const;
    double compute_clock_energy_pj(Tick now) const;
    double area_mm2() const { return static_cost_.area_um2 * 1e-6; }
    /// Returns 0 if the block declares no critical path.
    double max_clock_mhz() const { return critical_path_ns_ > 0 ? 1e3 / critical_path_ns_ : 0; }

    Block& block;

private:
    Cost static_cost_;
    double critical_path_ns_;
};

}  // namespace nearsim
