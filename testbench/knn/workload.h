#pragma once

#include "nearsim/modules/ip/knn_topology.h"
#include "nearsim/testbench/knn/host/host_knn.h"
#include "nearsim/testbench/knn/jobs.h"

namespace nearsim {

/// Finds the k nearest references of each query on a kNN engine, and optionally classifies or regresses.
class KnnWorkload : public Workload {
public:
    void declare(Parameters& parameters) override;
    HostRunner* get_host_runner() override { return backend_ == Backend::host ? &host_ : nullptr; }
    void check_wiring(const SystemSpec& system, size_t controller) const override {
        check_knn_topology(system, controller);
    }
    void load() override;
    Footprint prepare(Sizes& sizes) override;
    void drive(Driver& driver) override;
    void write(ResultFiles& files) const override;
    void score(const Engine& engine, Json& report) override;

    bool has_predictions() const { return predictor_.has_predictions(); }

private:
    enum class Backend { accelerator, host };

    Backend backend_ = Backend::accelerator;
    unsigned k_ = 8;
    KnnData data_;
    Predictor predictor_;
    HostKnn host_{setting, data_, predictor_, k_};
    KnnJobs jobs_{setting};

    double scale_ = 1;
    Matrix<Neighbor> results_;
};

}  // namespace nearsim
