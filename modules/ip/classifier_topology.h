#pragma once

#include "nearsim/system/system_spec.h"

namespace nearsim {

/// PAAP-HD's front end, which sends to the stages only the samples that its predictor rejects.
struct CrossbarPath {
    enum class Predictor { margin, hdc, none };

    Predictor predictor = Predictor::margin;  ///< `none` omits the stages and item memories
    BlockSpec router{"router", "paap_router"};
    BlockSpec crossbar{"crossbar", "crossbar"};
    BlockSpec margin_predictor{"margin_predictor", "margin_predictor"};
    BlockSpec hdc_predictor{"hdc_predictor", "hdc_predictor"};
};

/// The blocks of an HDC classifier, for a `hardware:` section and for an IP block. A sample flows from the
/// controller through the stages to a result buffer. Main memory attaches to "memory_controller.out".
struct ClassifierTopology {
    static ClassifierTopology make_distrihd();
    static ClassifierTopology make_id_level();

    std::vector<BlockSpec> stages;
    std::vector<BlockSpec> item_memories{};
    std::optional<CrossbarPath> crossbar_path{};
    BlockSpec controller{"controller", "classifier_controller"};
    BlockSpec memory_controller{"memory_controller", "memory_controller"};

    BlockSpec& get_stage(std::string_view name);
    /// Adds the blocks and their links to `system`.
    void add_to(SystemSpec& system) const;
};

}  // namespace nearsim
