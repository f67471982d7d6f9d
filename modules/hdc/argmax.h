#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

class Parameters;

/// Input: one int32_t score per class. Output: the uint32_t index of the class with the highest score; the
/// lowest index on a tie.
class Argmax : public Stage {
public:
    static constexpr std::array capabilities{capability::digital_inference};

    struct Config {
        unsigned lanes = 1;
        size_t classes = 10;
        unsigned score_bits = 16;

        void declare(Parameters& parameters);
    };

    Argmax(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override;

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    void update_probes(Command command, const Payload& input, Tick begin) override;

    Config config_;
    double score_bits_ = config_.score_bits, entry_bits_ = score_bits_ + ceil_log2(config_.classes);
    uint64_t cycles_ = ceil_div(config_.classes, config_.lanes);
    uint32_t best_class_ = 0;
    Action compares_{
        *this,
        "compare",
        "Compare a score with the best so far",
        {{"comparator", 1, score_bits_}, {"mux_bit", entry_bits_}, {"register_bit", entry_bits_}}};
    Probe class_probe_{*this, "best_class", 16, "The best class so far"};
    Probe score_probe_{*this, "best_score", 32, "Score of the best class so far"};
};

}  // namespace nearsim
