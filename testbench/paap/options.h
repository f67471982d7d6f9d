#pragma once

#include "nearsim/algorithms/paap/deploy.h"
#include "nearsim/testbench/paap/hardware.h"

namespace nearsim {

/// The sections that `pipeline: paap_hd` adds to those of `pipeline: hdc`.
struct PaapOptions {
    struct DistillationOptions : Distillation {
        unsigned rows_per_feature = 0;

        void declare(Parameters& parameters);
    };
    struct CalibrationOptions : Calibration {
        void declare(Parameters& parameters);
    };
    struct Gate {
        enum class Rule { budget, share };

        Rule rule = Rule::budget;
        double budget = 0.005;
        double share = 0.9;
        size_t held_out = 2000;

        void declare(Parameters& parameters);
    };
    struct BaselineOptions {
        DigitalHardware int8, binary;

        void declare(Parameters& parameters);
    };

    PaapOptions() { baselines.emplace(); }
    void declare(Parameters& parameters);

    DistillationOptions distillation;
    CalibrationOptions calibration;
    Gate gate;
    std::optional<BaselineOptions> baselines;
};

}  // namespace nearsim
