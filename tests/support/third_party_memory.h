#pragma once

#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "nearsim/algorithms/random.h"

namespace nearsim::test {

/// A memory that implements only the TLM-2.0 base protocol, like one in a third-party platform.
class ThirdPartyTlmMemory : public sc_core::sc_module {
public:
    struct Options {
        bool dmi = true;              ///< grant DMI to the accelerator; the processor always has DMI
        bool random_latency = false;  ///< random latencies cause out-of-order responses
        uint64_t bytes = 1 << 20;
    };

    ThirdPartyTlmMemory(const sc_core::sc_module_name& name, const Options& options)
        : sc_module(name), options_(options), bytes_(options.bytes) {
        processor.register_b_transport(this, &ThirdPartyTlmMemory::copy_data);
        processor.register_get_direct_mem_ptr(this, &ThirdPartyTlmMemory::grant_dmi);
        accelerator.register_b_transport(this, &ThirdPartyTlmMemory::handle_blocking);
        accelerator.register_nb_transport_fw(this, &ThirdPartyTlmMemory::accept_request);
        if (options.dmi) accelerator.register_get_direct_mem_ptr(this, &ThirdPartyTlmMemory::grant_dmi);
    }

    /// Invalidates DMI and relocates the storage. A stale DMI pointer then reads a poison pattern.
    void relocate(const sc_core::sc_time& new_byte_latency) {
        accelerator->invalidate_direct_mem_ptr(0, bytes_.size() - 1);
        stale_bytes_ = bytes_;
        std::swap(stale_bytes_, bytes_);
        std::ranges::fill(stale_bytes_, 0xa5);
        byte_latency_ = new_byte_latency;
    }

    tlm_utils::simple_target_socket<ThirdPartyTlmMemory> processor{"processor"}, accelerator{"accelerator"};
    uint64_t request_count = 0;
    uint64_t failing_request = 0;  ///< 1-based index of the request that fails; 0 for none
    tlm::tlm_response_status failure_status = tlm::TLM_GENERIC_ERROR_RESPONSE;
    uint64_t out_of_order_count = 0;
    std::deque<const tlm::tlm_generic_payload*> in_flight;

private:
    using Transaction = tlm::tlm_generic_payload;

    void copy_data(Transaction& payload, sc_core::sc_time& /*delay*/) {
        const uint64_t address = payload.get_address(), length = payload.get_data_length();
        if (address > bytes_.size() || length > bytes_.size() - address)
            return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        uint8_t *storage = bytes_.data() + address, *data = payload.get_data_ptr();
        std::memcpy(payload.is_read() ? data : storage, payload.is_read() ? storage : data, length);
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }
    bool grant_dmi(Transaction& payload, tlm::tlm_dmi& dmi) {
        if (payload.get_address() >= bytes_.size()) return false;
        dmi.set_dmi_ptr(bytes_.data());
        dmi.set_end_address(bytes_.size() - 1);
        dmi.allow_read_write();
        dmi.set_read_latency(byte_latency_);
        return true;
    }

    sc_core::sc_time draw_latency() {
        return options_.random_latency ? sc_core::sc_time::from_value(700 * random_.next_below(60))
                                       : sc_core::SC_ZERO_TIME;
    }
    void execute_request(Transaction& payload) {
        sc_core::sc_time unused;
        ++request_count == failing_request ? payload.set_response_status(failure_status)
                                           : copy_data(payload, unused);
    }
    void handle_blocking(Transaction& payload, sc_core::sc_time& delay) {
        if (options_.random_latency) wait(std::exchange(delay, sc_core::SC_ZERO_TIME) + draw_latency());
        execute_request(payload);
    }
    tlm::tlm_sync_enum accept_request(Transaction& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
        if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
        in_flight.push_back(&payload);
        response_queue_.notify(payload, tlm::BEGIN_RESP, delay + draw_latency());
        phase = tlm::END_REQ;
        return tlm::TLM_UPDATED;
    }
    /// Copies the data only at response time, to expose buffers that the initiator released too early.
    void send_response(Transaction& payload, const tlm::tlm_phase& response_phase) {
        out_of_order_count += in_flight.front() != &payload ? 1 : 0;
        std::erase(in_flight, &payload);
        execute_request(payload);
        tlm::tlm_phase phase = response_phase;
        sc_core::sc_time delay;
        accelerator->nb_transport_bw(payload, phase, delay);
    }

    Options options_;
    std::vector<uint8_t> bytes_, stale_bytes_;
    sc_core::sc_time byte_latency_;
    Random random_{5};
    tlm_utils::peq_with_cb_and_phase<ThirdPartyTlmMemory> response_queue_{
        this, &ThirdPartyTlmMemory::send_response};
};

}  // namespace nearsim::test
