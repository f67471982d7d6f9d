#pragma once

// The HDC classifier IP blocks. Their parts match the `hardware:` section of the corresponding pipeline.
// `Config::shape` overrides the sizes in each part's config, and `for_model()` returns the config that a
// saved model.bin requires. An out-of-range value or a corrupt model throws InputError.

#include "nearsim/modules/crossbar/crossbar.h"
#include "nearsim/modules/hdc/address_stage.h"
#include "nearsim/modules/hdc/argmax.h"
#include "nearsim/modules/hdc/associative_memory.h"
#include "nearsim/modules/hdc/bundling_stage.h"
#include "nearsim/modules/hdc/controller.h"
#include "nearsim/modules/hdc/pool_stage.h"
#include "nearsim/modules/hdc/thermometer_stage.h"
#include "nearsim/modules/ip/classifier_topology.h"
#include "nearsim/modules/ip/ip_block.h"
#include "nearsim/modules/paap/hdc_predictor.h"

namespace nearsim {

class DistriHdIp : public IpBlock {
public:
    struct Config {
        DistriShape shape{};

        PoolStage::Config pool{};
        ThermometerStage::Config thermometer{};
        AddressStage::Config encoder{};
        Argmax::Config argmax{};
        ClassifierController::Config controller{};
        Interconnect::Config memory_controller = make_zero_latency_config();

        static Config for_model(std::span<const std::byte> model);
    };

    DistriHdIp(const sc_core::sc_module_name& name, const Config& config, const Context& context = {});
};

/// ID-level HDC: binary, INT8 or FP32.
class HdcIp : public IpBlock {
public:
    struct Config {
        IdLevelShape shape{};

        BundlingStage::Config encoder{};
        AssociativeMemoryConfig search{};
        Argmax::Config argmax{};
        ClassifierController::Config controller{};
        Interconnect::Config memory_controller = make_zero_latency_config();

        static Config for_model(std::span<const std::byte> model);
    };

    HdcIp(const sc_core::sc_module_name& name, const Config& config, const Context& context = {});
};

/// A model is calibrated for one chip instance, so `crossbar.device` and the seed must match the run that
/// saved the model.
class PaapHdIp : public IpBlock {
public:
    using Predictor = CrossbarPath::Predictor;

    /// The base class configures the INT8 path; `shape.precision` is ignored.
    struct Config : HdcIp::Config {
        unsigned rows_per_feature = 1;
        Predictor predictor = Predictor::margin;
        Crossbar::Config crossbar{};
        HdcPredictor::Config hdc_predictor{};

        static Config for_model(std::span<const std::byte> model);
    };

    PaapHdIp(const sc_core::sc_module_name& name, const Config& config, const Context& context = {});
};

}  // namespace nearsim
