#include "nearsim/tlm/initiator.h"

#include <fmt/format.h>

#include <algorithm>

namespace nearsim {

Initiator::Initiator(Block& block, const Spec& spec)
    : Socket(block, Role::initiator, spec),
      socket(spec.name.c_str()),
      request_count_probe_(block, name + ".requests", 32, "Number of requests sent"),
      address_probe_(block, name + ".address", 64, "Address of the last request"),
      bytes_probe_(block, name + ".bytes", 32, "Length of the last request in bytes"),
      write_probe_(block, name + ".write", 1, "1 if the last request is a write") {
    socket.bind(*this);
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(&request_ended_);
    sc_core::sc_spawn([this] { send_queued(); }, (name + "_send").c_str(), &options);
}

Initiator::PendingTransaction Initiator::start(tlm::tlm_command command, Address address, void* data,
                                               size_t length, Tick now) {
    PooledPayload& payload = pool_.allocate(command, address, data, length);
    if (halted) {
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
        payload.finish_time = now;
        return {&payload};
    }
    if (timing == Timing::lt) {
        payload.finish_time = send_blocking(payload, now);
        if (payload.is_response_ok()) return {nullptr, release(payload)};
        // finish() reports the error, as it does at timing=at.
        return {&payload};
    }
    send_nonblocking(payload, now, [this](Payload& response, Tick finish_time) {
        static_cast<PooledPayload&>(response).finish_time = finish_time;
        completed_.notify();
    });
    return {&payload};
}

Tick Initiator::send_blocking(Payload& payload, Tick time) {
    update_probes(payload, time);
    sc_core::sc_time delay = get_delay_until(time);
    socket->b_transport(payload, delay);
    return get_kernel_time() + delay.value();
}

Tick Initiator::wait_for_response(PooledPayload& payload) {
    while (payload.finish_time == invalid_tick) sc_core::wait(completed_);
    if (payload.is_response_ok()) return release(payload);
    const auto status = payload.get_response_status();
    const auto* cause = payload.get_extension<ErrorMessage>();
    const std::string message = cause != nullptr
                                    ? cause->text
                                    : fmt::format("{}: {} at address {:#x}", socket.name(),
                                                  payload.get_response_string(), payload.requested_address);
    payload.release();
    failed = true;
    drain();
    BusError error(status, message);
    error.is_forwarded = true;
    throw error;
}

void Initiator::drain() {
    while (!is_idle()) sc_core::wait(completed_);
}

Tick Initiator::release(PooledPayload& payload) {
    const Tick finish_time = payload.finish_time;
    payload.release();
    return finish_time;
}

void Initiator::send_nonblocking(Payload& payload, Tick time, CompletionCallback on_complete) {
    update_probes(payload, time);
    payload.acquire();
    queued_.push_back({&payload, time, std::move(on_complete)});
    send_queued();
}

void Initiator::send_queued() {
    while (open_request_ == nullptr && !queued_.empty()) {
        Payload& payload = *queued_.front().payload;
        next_request_time_ = std::max(queued_.front().time, next_request_time_);
        in_flight_.push_back(std::move(queued_.front()));
        queued_.pop_front();
        open_request_ = &payload;

        tlm::tlm_phase phase = tlm::BEGIN_REQ;
        sc_core::sc_time delay = get_delay_until(next_request_time_);
        const tlm::tlm_sync_enum status = socket->nb_transport_fw(payload, phase, delay);
        if (status == tlm::TLM_ACCEPTED) return;
        const Tick time = get_kernel_time() + delay.value();
        end_request(payload, time);
        if (status == tlm::TLM_UPDATED && phase == tlm::END_REQ) continue;
        if (status == tlm::TLM_UPDATED) {
            phase = tlm::END_RESP;
            socket->nb_transport_fw(payload, phase, delay);
        }
        complete(payload, time);
    }
}

tlm::tlm_sync_enum Initiator::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                              sc_core::sc_time& delay) {
    if (phase != tlm::END_REQ && phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    const Tick time = get_kernel_time() + delay.value();
    end_request(payload, time);
    // nb_transport_fw must not be called from inside nb_transport_bw.
    if (open_request_ == nullptr && !queued_.empty()) request_ended_.notify(sc_core::SC_ZERO_TIME);
    if (phase == tlm::END_REQ) return tlm::TLM_ACCEPTED;
    complete(payload, time);
    return tlm::TLM_COMPLETED;
}

void Initiator::end_request(const Payload& payload, Tick time) {
    if (open_request_ != &payload) return;
    open_request_ = nullptr;
    next_request_time_ = std::max(next_request_time_, time);
}

void Initiator::complete(Payload& payload, Tick time) {
    const auto request = std::ranges::find(in_flight_, &payload, &Request::payload);
    const CompletionCallback on_complete = std::move(request->on_complete);
    in_flight_.erase(request);
    on_complete(payload, time);
    payload.release();
}

void Initiator::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
    if (first <= dmi_grant_.get_end_address() && last >= dmi_grant_.get_start_address()) dmi_grant_.init();
    if (on_invalidate) on_invalidate(first, last);
}

void Initiator::update_probes(const Payload& payload, Tick time) {
    if (!owner.get_observer().is_recording()) return;
    request_count_probe_.set(time, ++request_count_);
    address_probe_.set(time, payload.get_address());
    bytes_probe_.set(time, payload.get_data_length());
    write_probe_.set(time, payload.is_write() ? 1 : 0);
}

}  // namespace nearsim
