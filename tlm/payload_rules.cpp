#include "nearsim/tlm/payload_rules.h"

#include <algorithm>

namespace nearsim {
namespace {

Violation check_byte_enables(const tlm::tlm_generic_payload& payload) {
    const unsigned char* enables = payload.get_byte_enable_ptr();
    if (enables == nullptr) return {};
    if (payload.get_byte_enable_length() == 0) return {"byte-enables", "the byte enable length is 0"};
    const auto is_valid_enable = [](unsigned char e) {
        return e == TLM_BYTE_ENABLED || e == TLM_BYTE_DISABLED;
    };
    if (std::all_of(enables, enables + payload.get_byte_enable_length(), is_valid_enable)) return {};
    return {"byte-enables", "a byte enable is neither 0 nor 0xff"};
}

}  // namespace

Violation check_request(const tlm::tlm_generic_payload& payload) {
    if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) {
        if (payload.get_data_ptr() == nullptr) return {"data-pointer", "the data pointer is null"};
        if (payload.get_data_length() == 0) return {"data-length", "the data length is 0"};
        if (payload.get_streaming_width() == 0) return {"streaming-width", "the streaming width is 0"};
    }
    if (payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE) {
        return {"initial-status", "the response status of a request is not TLM_INCOMPLETE_RESPONSE"};
    }
    if (payload.is_dmi_allowed()) return {"initial-dmi-hint", "the DMI hint of a request is set"};
    return check_byte_enables(payload);
}

void PayloadSnapshot::capture(const tlm::tlm_generic_payload& payload) {
    command_ = payload.get_command();
    data_ = payload.get_data_ptr();
    enables_ = payload.get_byte_enable_ptr();
    length_ = payload.get_data_length();
    enables_length_ = payload.get_byte_enable_length();
    streaming_width_ = payload.get_streaming_width();
    const bool needs_data_copy = payload.is_write() || (payload.is_read() && enables_ != nullptr);
    data_copy_.assign(data_, data_ + (needs_data_copy ? length_ : 0));
    enables_copy_.assign(enables_, enables_ + (enables_ != nullptr ? enables_length_ : 0));
}

Violation PayloadSnapshot::check_attributes(const tlm::tlm_generic_payload& payload) const {
    const char* rule = "attribute-changed";
    if (payload.get_command() != command_) return {rule, "the command changed"};
    if (payload.get_data_ptr() != data_) return {rule, "the data pointer changed"};
    if (payload.get_data_length() != length_) return {rule, "the data length changed"};
    if (payload.get_streaming_width() != streaming_width_) return {rule, "the streaming width changed"};
    if (payload.get_byte_enable_ptr() != enables_ || payload.get_byte_enable_length() != enables_length_ ||
        !std::equal(enables_copy_.begin(), enables_copy_.end(), enables_)) {
        return {rule, "the byte enables changed"};
    }
    return {};
}

Violation PayloadSnapshot::check_response(const tlm::tlm_generic_payload& payload) const {
    if (const Violation changed = check_attributes(payload)) return changed;
    if (payload.is_write() && !std::equal(data_copy_.begin(), data_copy_.end(), data_)) {
        return {"data-changed", "the data of a write changed"};
    }
    if (payload.is_read() && is_disabled_byte_modified())
        return {"data-changed", "a read changed a disabled byte"};
    if (payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE) {
        return {"response-status", "the status of a response is still TLM_INCOMPLETE_RESPONSE"};
    }
    return {};
}

bool PayloadSnapshot::is_disabled_byte_modified() const {
    for (size_t i = 0; i < data_copy_.size(); ++i) {
        if (enables_[i % enables_length_] == TLM_BYTE_DISABLED && data_[i] != data_copy_[i]) return true;
    }
    return false;
}

}  // namespace nearsim
