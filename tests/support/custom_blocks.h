#pragma once

#include "nearsim/modules/knn/running_mean.h"

namespace nearsim::test {

/// A user's subclass of RunningMean, with a private key named like one that the array exports.
class CustomMean : public RunningMean {
public:
    struct Config : RunningMean::Config {
        unsigned bits = 4;

        void declare(Parameters& parameters) {
            RunningMean::Config::declare(parameters);
            parameters.number("bits", bits, {1, 32}, "", "Width of a private register");
        }
    };

    CustomMean(const sc_core::sc_module_name& name, const Config& config, const Context& context)
        : RunningMean(name, config, context) {
        imported_bits += config.shape.bits;
    }

    Counter imported_bits{*this, "imported_bits", "The coordinate width that the block imported"};
    Counter requests{*this, "requests", "Requests served"};

private:
    Tick serve_request(Payload& payload, Tick start) override {
        requests += 1;
        return RunningMean::serve_request(payload, start);
    }
};

/// Each test runs in its own process, so other tests do not see this type.
inline void register_custom_mean() { register_block<CustomMean>("custom_mean", "knn", "A test block"); }

}  // namespace nearsim::test
