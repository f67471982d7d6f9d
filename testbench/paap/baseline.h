#pragma once

#include "nearsim/testbench/hdc/id_level_workload.h"

namespace nearsim {

/// Runs `pipeline: hdc` with the model and test set of another workload.
class DigitalBaseline : public IdLevelWorkload {
public:
    DigitalBaseline(const IdLevelShape& shape, MemoryImages memories, Matrix<uint8_t> test,
                    const ClassifierData& data);

    void drive(Driver& driver) override;

private:
    void prepare_model(Sizes& sizes) override { export_sizes(sizes); }
    void report_pipeline_metrics(Json& report) const override;

    double latency_ns_ = 0;
};

}  // namespace nearsim
