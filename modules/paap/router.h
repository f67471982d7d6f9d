#pragma once

#include "nearsim/algorithms/paap/input_encoding.h"
#include "nearsim/modules/crossbar/crossbar.h"
#include "nearsim/modules/hdc/stage.h"
#include "nearsim/modules/paap/hdc_predictor.h"
#include "nearsim/modules/paap/margin_predictor.h"

namespace nearsim {

/// The first stage of PAAP-HD. It receives a sample in a CrossbarInputEncoding and runs, in order, the HDC
/// predictor (if bound), the crossbar and the margin predictor. If all predictors accept, it outputs the
/// crossbar's class as `final_result`. At the first rejection it sends the sample's levels to the INT8 path
/// instead. The latency is that of the blocks that ran plus one cycle; the fetch of the next sample starts in
/// that cycle.
class Router : public Stage {
public:
    struct Config {
        size_t features = 784;
        size_t classes = 10;
        unsigned levels = 64;
        CrossbarInputEncoding code;

        void declare(Parameters& parameters);
    };
    static constexpr uint32_t from_crossbar = StageLink::from_crossbar;

    Router(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override { return {{"register_bit"}, {"adder", 1, 11}, {"mux_bit"}}; }

    Initiator crossbar{*this, {"crossbar", CrossbarLink::protocol, "To the crossbar"}};
    Initiator margin{*this, {"margin", MarginLink::protocol, "To the margin predictor"}};
    Initiator predictor{
        *this, {"predictor", PredictorLink::protocol, "To the HDC predictor", Socket::Requirement::optional}};
    Counter crossbar_samples{*this, "crossbar_samples", "Samples classified by the crossbar"};
    Counter fallback_samples{*this, "fallback_samples", "Samples sent to the INT8 path"};

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    Tick handle_control_command(Command command, Payload& payload, Tick begin) override;

    bool run_hdc_predictor(std::span<const uint8_t> sample, Tick& now);
    MarginLink::Decision run_crossbar(std::span<const uint8_t> sample, Tick& now);

    Config config_;
    /// With one row per feature, an input is the top bits of a byte and needs no logic.
    double ramp_lanes_ =
        config_.code.rows_per_feature > 1
            ? static_cast<double>(std::min<size_t>(64, config_.features* config_.code.rows_per_feature))
            : 0;
    Bill ramp_{{"adder", 1, 11}, {"mux_bit", 8}};
    std::vector<uint8_t> sample_, inputs_;
    std::vector<int32_t> scores_;
    uint32_t result_ = 0;

    Action ramps_{*this, "ramp", "Generate one of a feature's crossbar inputs", ramp_};
    Action results_{*this, "result", "Register the crossbar's class", {{"register_bit", 32}}};
    Probe path_probe_{*this, "on_crossbar", 1, "1 if the crossbar classified the last sample"};
};

}  // namespace nearsim
