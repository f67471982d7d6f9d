#pragma once

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include <vector>

/// Routes blocking transactions and DMI requests by address. Each target sees its own range from 0.
class Bus : public sc_core::sc_module {
public:
    explicit Bus(const sc_core::sc_module_name& name) : sc_module(name) {
        in.register_b_transport(this, &Bus::b_transport);
        in.register_get_direct_mem_ptr(this, &Bus::get_direct_mem_ptr);
        in.register_transport_dbg(this, &Bus::transport_dbg);
    }

    void map(uint64_t base, uint64_t size, tlm::tlm_target_socket<>& target) {
        ranges_.push_back({base, size});
        out_.bind(target);
    }

    tlm_utils::multi_passthrough_target_socket<Bus> in{"in"};

private:
    struct Range {
        uint64_t base, size;
    };

    /// Makes the address relative to its target, and returns the target's index, or -1 if unmapped.
    int route(tlm::tlm_generic_payload& payload) const {
        for (int target = 0; const Range& range : ranges_) {
            const uint64_t offset = payload.get_address() - range.base;
            if (offset < range.size && payload.get_data_length() <= range.size - offset) {
                payload.set_address(offset);
                return target;
            }
            ++target;
        }
        return -1;
    }

    void b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        const int target = route(payload);
        if (target < 0) return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        out_[target]->b_transport(payload, delay);
    }

    bool get_direct_mem_ptr(int /*initiator*/, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
        const int target = route(payload);
        if (target < 0 || !out_[target]->get_direct_mem_ptr(payload, dmi)) return false;
        dmi.set_start_address(dmi.get_start_address() + ranges_[target].base);
        dmi.set_end_address(dmi.get_end_address() + ranges_[target].base);
        return true;
    }

    unsigned transport_dbg(int /*initiator*/, tlm::tlm_generic_payload& payload) {
        const int target = route(payload);
        return target < 0 ? 0 : out_[target]->transport_dbg(payload);
    }

    tlm_utils::multi_passthrough_initiator_socket<Bus> out_{"out"};
    std::vector<Range> ranges_;
};
