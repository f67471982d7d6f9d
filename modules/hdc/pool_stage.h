#pragma once

#include "nearsim/algorithms/distrihd/features.h"
#include "nearsim/modules/hdc/distri_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// Max-pools an image of one byte per value. With a window size of 1, the stage is a pass-through.
class PoolStage : public Stage {
public:
    struct Config {
        DistriShape shape;
        unsigned lanes = 16;

        void declare(Parameters& parameters);
    };

    PoolStage(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override;

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;

    PatternShape shape_;
    unsigned lanes_;
    MaxPool pooling_{shape_.image, shape_.pool};
    Action compares_{*this,
                     "compare",
                     "Compare a value with its window's maximum",
                     {{"comparator", 1, 8}, {"mux_bit", 8}, {"register_bit", 8}}};
};

}  // namespace nearsim
