#include "nearsim/modules/hdc/controller.h"

#include <fmt/format.h>

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto classifier_controller_type = register_block<ClassifierController>(
    "classifier_controller", "hdc", "The registers, DMA and sequencer of an HDC classifier");

/// Labels and results are transferred in bursts of this size.
constexpr size_t burst_bytes = 64;
constexpr size_t labels_per_burst = burst_bytes / sizeof(uint32_t);
constexpr uint64_t max_model_bytes = uint64_t{1} << 28;

}  // namespace

void ClassifierController::Config::declare(Parameters& parameters) {
    parameters.number("transfer_width", transfer_width, {1, 4096}, "B",
                      "Bytes of samples or results transferred per cycle");
    parameters.derived("sample_bytes", sample_bytes);
    parameters.derived("encoded_bytes", encoded_bytes);
}

ClassifierController::ClassifierController(const sc_core::sc_module_name& name, const Config& config,
                                           const Context& context)
    : DmaController(name, context, config.transfer_width), config_(config) {
    out.formats = {{StageLink::feature_values, config.sample_bytes}};
    set_id(2, 1);
    add_parameter_register("sample_bytes", config.sample_bytes, "Bytes per sample");
    add_parameter_register("encoded_bytes", config.encoded_bytes,
                           "Bytes per encoded sample; 0 if unsupported");
    add_counter_registers(
        {"transfer_cycles", "memory_stall_cycles", "updates", "crossbar_samples", "fallback_samples"});
    for (uint64_t operation_index = 0; const std::string constant_name : StageLink::operation_names)
        constants.emplace_back("operation_" + constant_name, operation_index++);
    for (const std::string constant_name : model_memories)
        constants.emplace_back("memory_" + constant_name, get_model_memory_index(constant_name));
    constants.emplace_back("from_crossbar", StageLink::from_crossbar);
}

Tick ClassifierController::run_job(Tick start) {
    require(operation.value <= StageLink::store,
            fmt::format("operation={} is out of range [0, {}]", operation.value, int{StageLink::store}));
    now_ = start;
    flush_previous_job();
    const auto job_operation = static_cast<StageLink::Operation>(operation.value);
    if (StageLink::Command{job_operation}.carries_sample()) {
        stream_samples(job_operation);
    } else if (job_operation == StageLink::load || job_operation == StageLink::store) {
        transfer_model(job_operation);
    } else {
        send_command(job_operation);
    }
    return now_;
}

/// Flushes the samples that a failed or aborted job left in the stages. Each of them may fail as well.
void ClassifierController::flush_previous_job() {
    constexpr int max_stage_count = 64;
    for (int failures = 0; failures < max_stage_count; ++failures) {
        try {
            send_command(StageLink::flush);
            return read_results();
        } catch (const BusError&) {
            now_ = std::max(now_, clock().edge(get_kernel_time()));
        }
    }
}

void ClassifierController::stream_samples(StageLink::Operation job_operation) {
    // Registers keep their values between jobs, so read only those that apply to this operation.
    const bool labelled = job_operation == StageLink::accumulate || job_operation == StageLink::adapt;
    const bool is_encoded = labelled && encoded.value != 0;
    const uint64_t repeat_count = job_operation == StageLink::adapt ? repeats.value : 0;
    require(!is_encoded || (bypass.is_bound() && config_.encoded_bytes != 0),
            "encoded=1, but this classifier does not accept encoded samples");
    require(count.value <= UINT32_MAX && repeat_count <= UINT16_MAX,
            fmt::format("count={} must be < 2^32, and repeats={} must be < 2^16", count.value, repeat_count));
    Initiator& first_stage = is_encoded ? bypass : out;
    sample_.resize(is_encoded ? config_.encoded_bytes : config_.sample_bytes);
    const uint64_t sample_count = count.value;
    std::array<uint32_t, labels_per_burst> labels{};
    next_result_address_ = results_address.value;

    for (uint64_t pass = 0; pass <= repeat_count && sample_count > 0; ++pass) {
        pass_probe_.set(now_, pass);
        for (uint64_t sample = 0; sample < sample_count;) {
            const uint64_t end = std::min(sample_count, sample + (get_observer().is_recording() ? 1 : 256));
            if (job_operation == StageLink::infer) begin_items(sample, end - sample);
            for (; sample < end; ++sample) {
                sample_probe_.set(now_, sample);
                if (labelled && sample % labels_per_burst == 0) {
                    const auto burst =
                        std::span(labels).first(std::min<uint64_t>(labels_per_burst, sample_count - sample));
                    transfer_data(tlm::TLM_READ_COMMAND, labels_address.value + sample * sizeof(uint32_t),
                                  std::as_writable_bytes(burst));
                }
                transfer_data(tlm::TLM_READ_COMMAND, source_address.value + sample * sample_.size(), sample_);
                now_ = first_stage.write(
                    StageLink::Command{job_operation, labels[sample % labels_per_burst]}.to_address(),
                    sample_, now_);
                if (job_operation == StageLink::encode ||
                    (job_operation == StageLink::infer && (sample + 1) % labels_per_burst == 0))
                    write_results();
            }
            end_items(now_, (static_cast<double>(pass) +
                             static_cast<double>(end) / static_cast<double>(sample_count)) /
                                (static_cast<double>(repeat_count) + 1));
        }
    }
    send_command(StageLink::flush);
    write_results();
}

void ClassifierController::transfer_model(StageLink::Operation job_operation) {
    require(
        count.value > 0 && count.value <= max_model_bytes && memory.value < model_memories.size(),
        fmt::format("invalid model memory transfer: memory index={}, size={} B", memory.value, count.value));
    std::vector<std::byte> bytes(count.value);
    const Address command = StageLink::Command{job_operation, memory.value}.to_address();
    if (job_operation == StageLink::load) {
        transfer_data(tlm::TLM_READ_COMMAND, source_address.value, bytes);
        now_ = out.write(command, bytes, now_);
    } else {
        now_ = out.read(command, bytes, now_);
        transfer_data(tlm::TLM_WRITE_COMMAND, results_address.value, bytes);
    }
}

void ClassifierController::read_results() {
    uint64_t bytes = 0;
    now_ = results.read(ResultLink::ready_bytes, std::span(&bytes, 1), now_);
    results_.resize(bytes);
    if (bytes > 0) now_ = results.read(ResultLink::pop_bytes, results_, now_);
}

void ClassifierController::write_results() {
    read_results();
    if (results_.empty()) return;
    transfer_data(tlm::TLM_WRITE_COMMAND, next_result_address_, results_);
    next_result_address_ += results_.size();
}

void ClassifierController::send_command(StageLink::Operation job_operation) {
    now_ = out.write(StageLink::Command{job_operation}.to_address(), std::array<uint8_t, 1>{1}, now_);
}

Bill ClassifierController::inventory() const {
    Bill bill = DmaController::inventory();
    bill.push_back({"sram", 1, burst_bytes});
    return bill;
}

}  // namespace nearsim
