#pragma once

#include "nearsim/algorithms/knn_store/example_store.h"
#include "nearsim/modules/accelerator.h"
#include "nearsim/modules/capabilities.h"

namespace nearsim {

class Parameters;

/// A small kNN classifier that stores its examples in non-volatile memory. A learn job adds a class,
/// shrinking the other classes to free slots. A classify job reads every slot for each query.
class NvmLearner : public Accelerator {
public:
    static constexpr std::array capabilities{capability::nvm_learner};

    enum Operation { learn, classify };

    struct Config {
        unsigned lanes = 8;
        unsigned iterations = 5;
        unsigned dimensions = 784;
        uint64_t store_bytes = 4 << 20;

        void declare(Parameters& parameters);
    };

    NvmLearner(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

    Initiator store{*this, {"store", memory_protocol, "To the memory that holds the examples"}};

    Register operation = job_register("operation", 0, "0 learns a class, 1 classifies");
    Register capacity = job_register("capacity", 1, "Usable bytes of the store, starting at address 0");
    Register storage = job_register("storage", 2, "0 random examples, 1 prototypes");
    Register bits = job_register("bits", 3, "Bits per stored feature, 1 to 8");
    Register slots_used = job_register(
        "slots_used", 4, "Number of slots in use, updated by a learn job; writing 0 discards all examples");
    Register samples_address =
        job_register("samples_address", 5, "Address of the examples or queries: one byte per feature");
    Register sample_count = job_register("sample_count", 6, "Number of examples or queries");
    Register label = job_register("label", 7, "Class to learn, 0 to 254; must not be in the store yet");
    Register classes = job_register("classes", 8, "Minimum number of classes to reserve capacity for");
    Register seed = job_register("seed", 9, "Random seed of a learn job");
    Register k = job_register("k", 10, "Number of neighbours that vote");
    Register weights = job_register("weights", 11, "Vote weights: 0 uniform, 1 inverse distance");
    Register results_address =
        job_register("results_address", 12, "Address of the result buffer: one byte per query");

    Counter compute_cycles{*this, "compute_cycles", "Cycles in which the lanes or the vote logic are active"};
    Counter memory_stall_cycles{
        *this, "memory_stall_cycles",
        "Cycles spent waiting for the store or main memory, not overlapped with computation"};
    Action macs{*this, "mac", "Accumulate the squared difference of two bytes", make_lane_bill(1)};
    Action comparisons{*this,
                       "rank",
                       "Compare a distance with the k-th distance",
                       {{"comparator", 1, 32}, {"register_bit", 40}}};

private:
    struct RowBlock {
        Address address;
        uint64_t row_count, row_bytes;
    };

    static Bill make_lane_bill(double lanes);

    Tick run_job(Tick start) override;
    void learn_class(ExampleStore& examples, const SlotFormat& format);
    Prototypes select_class_examples(size_t quota, Random& random);
    void classify_queries(const ExampleStore& examples);
    Points read_samples(uint64_t first, uint64_t count);
    /// Returns the duration of reading `rows` `pass_count` times. A fixed-latency memory is timed
    /// analytically, without transactions.
    Tick simulate_reads(Initiator& port, const RowBlock& rows, uint64_t pass_count);
    /// Advances now_ by `mac_count` MAC operations, overlapped with reads that take `read_duration`.
    void run_macs(uint64_t mac_count, Tick read_duration);
    void stall_until(Tick ready_time);

    Config config_;
    Tick now_ = 0;
    Probe sample_{*this, "sample", 32, "Index of the first query of the current group"};
    Probe slots_{*this, "slots_used", 32, "Value of the slots_used register"};
};

}  // namespace nearsim
