#pragma once

#include <deque>
#include <vector>

#include "nearsim/tlm/payload.h"

namespace nearsim {

struct PooledPayload : Payload {
    using Payload::Payload;

    Tick finish_time = invalid_tick;
    Address requested_address = 0;  ///< an interconnect may modify the payload's address
};

/// A payload memory manager. An allocated payload has a reference count of 1 and returns to the pool when the
/// count reaches 0.
class PayloadPool : public tlm::tlm_mm_interface {
public:
    PooledPayload& allocate(tlm::tlm_command command, Address address, void* data, size_t length) {
        if (free_list_.empty()) free_list_.push_back(&payloads_.emplace_back(this));
        PooledPayload& payload = *free_list_.back();
        free_list_.pop_back();
        payload.acquire();
        payload.finish_time = invalid_tick;
        payload.set_command(command);
        payload.set_address(payload.requested_address = address);
        payload.set_data_ptr(static_cast<unsigned char*>(data));
        payload.set_data_length(length);
        payload.set_streaming_width(length);
        payload.set_dmi_allowed(false);
        payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
        return payload;
    }

    void free(Payload* payload) override {
        payload->reset();
        free_list_.push_back(static_cast<PooledPayload*>(payload));
    }

private:
    std::deque<PooledPayload> payloads_;
    std::vector<PooledPayload*> free_list_;
};

}  // namespace nearsim
