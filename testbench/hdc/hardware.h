#pragma once

#include "nearsim/modules/ip/classifier_topology.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// The `hardware:` section of a classifier.
class ClassifierHardware : public Hardware {
public:
    void declare(Parameters& parameters) override;
    void expand(SystemSpec& system) override;

protected:
    explicit ClassifierHardware(ClassifierTopology topology) : topology_(std::move(topology)) {}

    ClassifierTopology topology_;

private:
    BlockSpec memory_ = BlockSpec::from_preset("memory", "ideal");
};

class DistriHardware : public ClassifierHardware {
public:
    DistriHardware() : ClassifierHardware(ClassifierTopology::make_distrihd()) {}
};

class IdLevelHardware : public ClassifierHardware {
public:
    IdLevelHardware() : ClassifierHardware(ClassifierTopology::make_id_level()) {}
};

}  // namespace nearsim
