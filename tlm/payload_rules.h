#pragma once

#include <tlm>
#include <vector>

namespace nearsim {

/// A protocol violation: the rule name from docs/links.md and a description. Converts to false if empty.
struct Violation {
    const char* rule = nullptr;
    const char* detail = nullptr;

    explicit operator bool() const { return rule != nullptr; }
};

/// Returns a violation for the first invalid attribute at the start of a b_transport or nb_transport
/// transaction.
Violation check_request(const tlm::tlm_generic_payload& payload);

/// A snapshot of the initiator-owned payload attributes at the start of a transaction.
class PayloadSnapshot {
public:
    void capture(const tlm::tlm_generic_payload& payload);

    /// Returns a violation if an attribute changed. The address is excluded, because an interconnect may
    /// modify it.
    Violation check_attributes(const tlm::tlm_generic_payload& payload) const;
    /// Returns a violation for a changed attribute, changed data or a missing response status.
    Violation check_response(const tlm::tlm_generic_payload& payload) const;

private:
    bool is_disabled_byte_modified() const;

    tlm::tlm_command command_ = tlm::TLM_IGNORE_COMMAND;
    const unsigned char* data_ = nullptr;
    const unsigned char* enables_ = nullptr;
    unsigned length_ = 0;
    unsigned enables_length_ = 0;
    unsigned streaming_width_ = 0;
    std::vector<unsigned char> data_copy_;  ///< only for writes and for reads with byte enables
    std::vector<unsigned char> enables_copy_;
};

}  // namespace nearsim
