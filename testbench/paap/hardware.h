#pragma once

#include "nearsim/testbench/hdc/hardware.h"

namespace nearsim {

/// The hardware of a digital baseline. The default lane counts minimise the INT8 energy on ISOLET.
class DigitalHardware : public IdLevelHardware {
public:
    DigitalHardware();
};

/// The `hardware:` section of `pipeline: paap_hd`: a router with its crossbar and predictors, in front of the
/// INT8 path.
class PaapHardware : public IdLevelHardware {
public:
    PaapHardware() { topology_.crossbar_path.emplace(); }
};

}  // namespace nearsim
