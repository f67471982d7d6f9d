#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/dma_controller.h"
#include "nearsim/modules/hdc/components.h"

namespace nearsim {

class Parameters;

/// Runs the jobs of an HDC classifier: streams samples from memory into the first stage, writes back the
/// output of the last stage, and transfers models between main memory and the stages.
class ClassifierController : public DmaController {
public:
    static constexpr std::array capabilities{capability::classifier_controller};

    struct Config {
        unsigned transfer_width = 64;
        uint64_t sample_bytes = 784;
        uint64_t encoded_bytes = 0;

        void declare(Parameters& parameters);
    };

    ClassifierController(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override { return {{"register_bit"}, {"adder", 1, 48}, {"mux_bit", 2}}; }

    Initiator out{*this, {"out", StageLink::protocol, "To the first stage"}};
    Initiator bypass{*this,
                     {"bypass", StageLink::protocol, "To the stage that accepts encoded samples",
                      Socket::Requirement::optional}};
    Initiator results{*this, {"results", ResultLink::protocol, "To the buffer after the last stage"}};

    Register operation = job_register(
        "operation", 0,
        "0 infer, 1 accumulate, 2 adapt, 3 encode, 4 flush, 5 forget, 6 select, 7 load, 8 store");
    Register source_address =
        job_register("source_address", 1, "Address of the contiguous samples, or of the bytes to load");
    Register count = job_register("count", 2, "Sample count (< 2^32), or byte count to load or store");
    Register labels_address =
        job_register("labels_address", 3, "Address of one 32-bit label per sample, for accumulate and adapt");
    Register results_address = job_register(
        "results_address", 4,
        "Address of the output: a 32-bit class or a hypervector per sample, or the stored bytes");
    Register repeats = job_register("repeats", 5, "Additional passes over the samples, at most 65535");
    Register encoded =
        job_register("encoded", 6, "1 if the samples are hypervectors that an encode job wrote");
    Register memory = job_register("memory", 7, "Index of the model memory to load or store");

private:
    Tick run_job(Tick start) override;
    void flush_previous_job();
    void stream_samples(StageLink::Operation job_operation);
    void transfer_model(StageLink::Operation job_operation);
    void read_results();
    void write_results();
    void send_command(StageLink::Operation job_operation);

    Config config_;
    Address next_result_address_ = 0;
    CacheAlignedVector<std::byte> sample_;
    std::vector<std::byte> results_;
    Probe pass_probe_{*this, "pass", 16, "Index of the current pass over the samples"};
    Probe sample_probe_{*this, "sample", 32, "Index of the sample being fetched"};
};

}  // namespace nearsim
