#pragma once

#include "nearsim/modules/hdc/distri_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// Converts a pooled image to its thermometer code: a BitMatrix row in PatternShape's layout.
class ThermometerStage : public Stage {
public:
    struct Config {
        DistriShape shape;
        unsigned lanes = 16;

        void declare(Parameters& parameters);
    };

    ThermometerStage(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override { return {{"register_bit"}, {"comparator", 1, 8}}; }

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;

    size_t value_count_;
    unsigned lanes_;
    uint64_t cycles_ = ceil_div(value_count_, lanes_) + 1;
    ModelMemory& thresholds_;
    BitMatrix code_;
    Action compares_{
        *this, "compare", "Compare a value with a threshold", {{"comparator", 1, 8}, {"register_bit"}}};
};

}  // namespace nearsim
