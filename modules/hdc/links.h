#pragma once

// Protocols of the links inside an HDC classifier.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "nearsim/core/members.h"
#include "nearsim/tlm/payload.h"

namespace nearsim {

/// Names of the model memories, indexed by the argument of `load` and `store`. Each holds a MemoryImage.
inline constexpr std::array model_memories{"ids",
                                           "levels",
                                           "classes",
                                           "thresholds",
                                           "patterns",
                                           "wiring",
                                           "tables",
                                           "mask",
                                           "ranks",
                                           "candidates",
                                           "centre",
                                           "weights",
                                           "readout",
                                           "margin",
                                           "predictor_ids",
                                           "predictor_levels",
                                           "predictor_classes",
                                           "predictor_threshold"};

constexpr uint64_t get_model_memory_index(std::string_view name) {
    return std::ranges::find(model_memories, name) - model_memories.begin();
}

/// Link from one stage to the next. The address encodes a Command. Each stage's header documents its input
/// and output data.
struct StageLink {
    static constexpr const char* protocol = "hdc_stage";

    enum Operation : uint8_t {
        // Writes of one sample. They complete when the stage starts processing it.
        infer,       ///< produces a class
        accumulate,  ///< adds to the counts of class `argument`
        adapt,       ///< updates the model unless class `argument` wins by the required margin
        encode,      ///< produces the sample's hypervector
        // These wait for all earlier samples, and complete when the operation is done.
        flush,           ///< write a byte
        reset_training,  ///< write a byte: resets the training state
        select,  ///< write a byte: builds a model from the counts. The vote memory gets a read of K patterns.
        load,    ///< write the first bytes of memory `argument`; the rest become 0
        store,   ///< read the first bytes of memory `argument`
        // A sample write that is used only between stages.
        final_result,  ///< a final uint32_t result, which bypasses the remaining stages in order
    };

    /// Values of PayloadFormat::content.
    static constexpr const char* feature_values = "feature values";
    static constexpr const char* thermometer_code = "thermometer code";
    static constexpr const char* table_addresses = "table addresses";
    static constexpr const char* hypervector = "hypervector";
    static constexpr const char* class_scores = "class scores";
    static constexpr const char* class_index = "class index";

    /// Names of the operations that software can request.
    static constexpr std::array operation_names{"infer",  "accumulate", "adapt", "encode", "flush",
                                                "forget", "select",     "load",  "store"};
    /// Flag set in a class index that was produced by PAAP-HD's crossbar.
    static constexpr uint32_t from_crossbar = 1U << 31;

    struct Command {
        Operation operation;
        uint64_t argument = 0;

        static Command from_payload(const Payload& payload) {
            return {static_cast<Operation>(payload.get_address() & 0xff), payload.get_address() >> 8};
        }
        Address to_address() const { return argument << 8 | operation; }
        bool may_change_model() const {
            return operation != infer && operation != encode && operation != final_result &&
                   operation != flush && operation != store;
        }
        bool carries_sample() const { return operation < flush || operation == final_result; }
    };
};

/// Rejects the current command with TLM_COMMAND_ERROR_RESPONSE if `condition` is false.
inline void require_valid_command(bool condition, const char* message) {
    if (!condition) throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE, message);
}
inline void check_label(uint64_t label, uint64_t class_count) {
    if (label < class_count) return;
    throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE,
                   fmt::format("label={} is out of range [0, {}]", label, class_count - 1));
}
inline constexpr const char* unsupported_operation_message =
    "the operation is not supported by this classifier's hardware";

/// From the controller to the result buffer.
struct ResultLink {
    static constexpr const char* protocol = "hdc_results";
    /// Read a uint64_t: the number of bytes that arrived before this cycle or before a flush.
    static constexpr Address ready_bytes = 0x00;
    static constexpr Address pop_bytes = 0x10;  ///< read and remove the oldest bytes
};

/// From an encoder to an ID or level memory.
struct ItemLink {
    static constexpr const char* protocol = "hdc_items";
    /// Write or read the first bytes of the memory, as `load` and `store` do.
    static constexpr Address content = 0x00;
    static constexpr Address vectors = 0x10;  ///< read all vectors as BitMatrix rows, with zero latency
    /// Write a uint64_t sample count: accounts for one vector read per feature of each sample.
    static constexpr Address sample_reads = 0x20;
};

}  // namespace nearsim
