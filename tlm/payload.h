#pragma once

#include <span>
#include <stdexcept>
#include <tlm>

#include "nearsim/core/clock.h"

namespace nearsim {

using Payload = tlm::tlm_generic_payload;
using Address = uint64_t;

/// The protocol of links that carry plain reads and writes of bytes.
inline constexpr const char* memory_protocol = "memory";

/// An error response. A target's step function throws it to respond with `status`; an initiator throws it on
/// receiving an error status.
struct BusError : std::runtime_error {
    explicit BusError(tlm::tlm_response_status response, const std::string& message = "")
        : std::runtime_error(message), status(response) {}

    tlm::tlm_response_status status;
    bool is_forwarded = false;  ///< true if another target caused it, and has therefore reported it
};

/// An ignorable extension that carries a BusError's message back to the initiator.
struct ErrorMessage : tlm::tlm_extension<ErrorMessage> {
    explicit ErrorMessage(std::string message) : text(std::move(message)) {}
    tlm::tlm_extension_base* clone() const override { return new ErrorMessage(*this); }
    void copy_from(const tlm::tlm_extension_base& other) override {
        *this = static_cast<const ErrorMessage&>(other);
    }

    std::string text;
};

/// An ignorable extension on a debug write. It guarantees that the data remains valid and unmodified while
/// the memory is in use, so the memory may reference the data without copying it.
struct ZeroCopyExtension : tlm::tlm_extension<ZeroCopyExtension> {
    tlm::tlm_extension_base* clone() const override { return new ZeroCopyExtension; }
    void copy_from(const tlm::tlm_extension_base& /*other*/) override {}
};

/// Returns the payload data as a span of the link protocol's record type.
template <class Record>
std::span<Record> get_records(const Payload& payload) {
    if (payload.get_data_length() % sizeof(Record) != 0) throw BusError(tlm::TLM_BURST_ERROR_RESPONSE);
    return {reinterpret_cast<Record*>(payload.get_data_ptr()), payload.get_data_length() / sizeof(Record)};
}

/// Like get_records(payload), but the record count must be in [`min_count`, `max_count`].
template <class Record>
std::span<Record> get_records(const Payload& payload, size_t min_count, size_t max_count) {
    const auto records = get_records<Record>(payload);
    if (records.size() < min_count || records.size() > max_count)
        throw BusError(tlm::TLM_BURST_ERROR_RESPONSE);
    return records;
}

/// An opcode combines a payload's address and command in one integer for use in switch statements.
constexpr uint64_t make_write_opcode(Address address) { return address << 2 | tlm::TLM_WRITE_COMMAND; }
constexpr uint64_t make_read_opcode(Address address) { return address << 2 | tlm::TLM_READ_COMMAND; }
inline uint64_t get_opcode(const Payload& payload) {
    return payload.get_address() << 2 | payload.get_command();
}

/// An address range and time interval in which all reads of a variable-latency memory have the same latency,
/// such as reads of an open DRAM row before the next refresh.
struct ConstantLatencyWindow {
    uint64_t bytes = 0;  ///< size of the range, starting at the requested address
    Tick start_time = 0;
    Tick end_time = 0;
};

/// An ignorable extension on a debug transaction with TLM_IGNORE_COMMAND. It represents `count` reads or
/// writes of `bytes` bytes each, which a loosely-timed initiator times analytically and the memory adds to
/// its counters. A fixed-latency memory returns the latency per access in `duration`. Any other memory
/// permits such accesses only within the returned `window`.
struct BulkAccess : tlm::tlm_extension<BulkAccess> {
    enum class LatencyKind { none, fixed_latency, variable_latency };

    uint64_t count = 0;
    uint64_t bytes = 0;
    bool write = false;

    LatencyKind latency_kind = LatencyKind::none;
    Tick duration = 0;
    ConstantLatencyWindow window;

    tlm::tlm_extension_base* clone() const override { return new BulkAccess(*this); }
    void copy_from(const tlm::tlm_extension_base& other) override {
        *this = static_cast<const BulkAccess&>(other);
    }
};

}  // namespace nearsim
