#pragma once

#include "nearsim/modules/knn/distance_array.h"

namespace nearsim {

/// Bit-parallel lanes in lockstep, without early termination. Each lane subtracts, squares and accumulates
/// one coordinate per cycle. Batches are double-buffered.
class ParallelArray : public DistanceArray {
public:
    struct Config {
        KnnShape shape;
        BitPlaneFetchUnit::Config feed;  ///< configuration of `fetch_unit`

        void declare(Parameters& parameters);
    };

    ParallelArray(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    KnnWidths widths_{design_.shape};

public:
    Action steps{*this, "step", "One lane processes one coordinate", make_lane_bill(1)};
    Action loads{*this,
                 "load",
                 "Load one point into a lane's buffer",
                 {{"register_bit", widths_.dimensions * widths_.coordinate}}};

private:
    void run_batches(size_t first, size_t end) override;
    Bill make_lane_bill(double instance_count) const;
};

}  // namespace nearsim
