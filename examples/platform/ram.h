#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstring>
#include <vector>

/// A memory with a fixed latency per byte.
class Ram : public sc_core::sc_module {
public:
    Ram(const sc_core::sc_module_name& name, size_t size) : sc_module(name), bytes_(size) {
        socket.register_b_transport(this, &Ram::b_transport);
        socket.register_get_direct_mem_ptr(this, &Ram::get_direct_mem_ptr);
    }

    tlm_utils::simple_target_socket<Ram> socket{"socket"};

private:
    // The bus has checked the range.
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        const unsigned length = payload.get_data_length();
        if (payload.get_byte_enable_ptr() != nullptr)
            return payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
        if (payload.get_streaming_width() < length)
            return payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
        unsigned char* held = &bytes_[payload.get_address()];
        if (payload.is_read()) std::memcpy(payload.get_data_ptr(), held, length);
        if (payload.is_write()) std::memcpy(held, payload.get_data_ptr(), length);
        delay += byte_time_ * length;
        payload.set_dmi_allowed(true);
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& dmi) {
        dmi.set_dmi_ptr(bytes_.data());
        dmi.set_start_address(0);
        dmi.set_end_address(bytes_.size() - 1);
        dmi.set_read_latency(byte_time_);
        dmi.set_write_latency(byte_time_);
        dmi.allow_read_write();
        return true;
    }

    std::vector<unsigned char> bytes_;
    const sc_core::sc_time byte_time_{125, sc_core::SC_PS};
};
