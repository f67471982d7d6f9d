#pragma once

#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/core/accounting.h"
#include "nearsim/modules/hdc/links.h"

namespace nearsim {

class Driver;

/// Cycles and energy of one or more jobs, including main memory.
struct JobCost {
    uint64_t cycles = 0;
    Energy energy;

    void operator+=(const JobCost& other) {
        cycles += other.cycles;
        energy += other.energy;
    }
};

/// Software driver for the jobs of a classifier_controller. Addresses are offsets from the driver's base
/// address.
class ClassifierDriver {
public:
    struct Samples {
        Address source;
        uint64_t count;
        Address labels = 0;
        Address results = 0;
        bool encoded = false;
    };

    /// `staging` is the address of a buffer that is large enough for every model memory.
    ClassifierDriver(Driver& driver, Address staging) : driver_(driver), staging_address_(staging) {}

    void load_memory(const std::string& name, const MemoryImage& image);
    /// `image` must already have the size of the memory.
    void store_memory(const std::string& name, MemoryImage& image);
    /// Runs an operation that takes no samples: `forget` or `select`.
    void run_command(StageLink::Operation operation);
    void stream_samples(StageLink::Operation operation, const Samples& samples, uint64_t pass_count = 1);

    JobCost model_transfer, training, inference;
    uint64_t training_passes = 0;

private:
    void transfer_memory(StageLink::Operation operation, const std::string& name, size_t byte_count);
    void run_job(StageLink::Operation operation, JobCost& cost);

    Driver& driver_;
    Address staging_address_;
};

}  // namespace nearsim
