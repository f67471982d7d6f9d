#include "nearsim/testbench/paap/baseline.h"

#include <nlohmann/json.hpp>

#include "nearsim/testbench/system/driver.h"

namespace nearsim {

DigitalBaseline::DigitalBaseline(const IdLevelShape& shape, MemoryImages memories, Matrix<uint8_t> test,
                                 const ClassifierData& data) {
    shape_ = shape;
    model_.memories = std::move(memories);
    test_ = std::move(test);
    data_.classes = data.classes;
    data_.test.labels = data.test.labels;
}

void DigitalBaseline::drive(Driver& driver) {
    IdLevelWorkload::drive(driver);
    uint32_t result = 0;
    latency_ns_ =
        static_cast<double>(driver.clock().ticks(run_single_sample(driver, 0, result).cycles)) / 1e3;
}

void DigitalBaseline::report_pipeline_metrics(Json& report) const {
    for (const char* training_metric : {"training_energy_pj", "training_passes"})
        report["metrics"].erase(training_metric);
    report["metrics"]["latency_ns"] = latency_ns_;
}

}  // namespace nearsim
