#include "nearsim/testbench/hdc/classifier_driver.h"

#include "nearsim/testbench/system/driver.h"

namespace nearsim {

void ClassifierDriver::load_memory(const std::string& name, const MemoryImage& image) {
    driver_.preload(driver_.base + staging_address_, image.bytes);
    transfer_memory(StageLink::load, name, image.bytes.size());
}

void ClassifierDriver::store_memory(const std::string& name, MemoryImage& image) {
    transfer_memory(StageLink::store, name, image.bytes.size());
    driver_.fetch(driver_.base + staging_address_, image.bytes);
}

void ClassifierDriver::transfer_memory(StageLink::Operation operation, const std::string& name,
                                       size_t byte_count) {
    // A memory of indices into a single element has width 0.
    if (byte_count == 0) return;
    driver_.set(operation == StageLink::load ? "source_address" : "results_address",
                driver_.base + staging_address_);
    driver_.set("memory", get_model_memory_index(name));
    driver_.set("count", byte_count);
    run_job(operation, model_transfer);
}

void ClassifierDriver::run_command(StageLink::Operation operation) { run_job(operation, training); }

void ClassifierDriver::stream_samples(StageLink::Operation operation, const Samples& samples,
                                      uint64_t pass_count) {
    if (pass_count == 0) return;
    driver_.set("source_address", driver_.base + samples.source);
    driver_.set("count", samples.count);
    driver_.set("labels_address", driver_.base + samples.labels);
    driver_.set("results_address", driver_.base + samples.results);
    driver_.set("encoded", samples.encoded ? 1 : 0);
    driver_.set("repeats", pass_count - 1);
    run_job(operation, operation == StageLink::infer ? inference : training);
    if (operation == StageLink::accumulate || operation == StageLink::adapt) training_passes += pass_count;
}

void ClassifierDriver::run_job(StageLink::Operation operation, JobCost& cost) {
    driver_.set("operation", operation);
    const Energy energy_before = driver_.engine.compute_energy();
    const uint64_t cycles = driver_.run_job();
    const Energy energy_after = driver_.engine.compute_energy();
    cost += {cycles,
             {energy_after.dynamic_pj - energy_before.dynamic_pj,
              energy_after.leakage_pj - energy_before.leakage_pj}};
}

}  // namespace nearsim
