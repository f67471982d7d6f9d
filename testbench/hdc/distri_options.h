#pragma once

#include "nearsim/algorithms/distrihd/search.h"
#include "nearsim/testbench/hdc/model_options.h"

namespace nearsim {

constexpr size_t max_thresholds = 255;
constexpr size_t max_table_rows = 1024;

/// The `model:` and `training:` sections of `pipeline: distrihd`. A size of 0 is selected on validation data.
struct DistriOptions {
    struct Model {
        uint64_t budget = 0;
        PatternShape features{{}, 0, 0, 0, 0};
        std::vector<double> thresholds;
        TableShape tables{0, 1, 0, 0};
        bool sparse = false;
        ModelFiles files{{"thresholds", "patterns", "wiring", "tables", "mask", "ranks"}};

        void declare(Parameters& parameters);
    };
    struct Training {
        TrainingEngine trainer = TrainingEngine::accelerator;
        TrainingRule rule = TrainingRule::online;
        size_t epochs = 10;
        uint32_t min_count = 0;
        unsigned min_frequency_percent = 0;

        void declare(Parameters& parameters);
    };

    DistriRequest make_request(const ImageShape& image, size_t classes, uint64_t seed) const;
    /// Throws an InputError that states why no design satisfies `request`. `section` is the `model:` node.
    [[noreturn]] static void throw_infeasible_request(const DistriRequest& request, const Node& section);

    Model model;
    Training training;
};

}  // namespace nearsim
