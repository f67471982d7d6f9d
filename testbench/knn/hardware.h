#pragma once

#include "nearsim/modules/ip/knn_topology.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// The `hardware:` section of `pipeline: knn`.
class KnnHardware : public Hardware {
public:
    KnnHardware();

    void declare(Parameters& parameters) override;
    void configure_for_workload(const Workload& workload) override;
    void expand(SystemSpec& system) override;

private:
    /// The `threshold` subsection.
    struct Threshold {
        KnnTopology& topology;

        void declare(Parameters& parameters) const;
    };

    Parameter make_scratchpad_section();

    KnnTopology topology_;
    Threshold threshold_{topology_};
    BlockSpec memory_ = BlockSpec::from_preset("memory", "ideal");
    std::optional<bool> scratchpad_requested_;  ///< absent for `auto`
};

}  // namespace nearsim
