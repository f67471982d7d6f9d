#include "nearsim/tlm/target.h"

#include <fmt/format.h>

#include <algorithm>

namespace nearsim {

namespace {

void set_error_response(const Block& block, Payload& payload, const BusError& error) {
    payload.set_response_status(error.status);
    if (!error.is_forwarded) {
        report_error(block.name(),
                     fmt::format("{} at address {:#x}{}{}", payload.get_response_string(),
                                 payload.get_address(), *error.what() != 0 ? ": " : "", error.what()));
    }
    if (payload.has_mm() && *error.what() != 0) payload.set_auto_extension(new ErrorMessage(error.what()));
}

}  // namespace

Target::Target(Block& block, const Spec& spec, Behaviour behaviour)
    : Socket(block, Role::target, spec), socket(spec.name.c_str()), behaviour_(std::move(behaviour)) {
    socket.register_b_transport(this, &Target::b_transport);
    socket.register_nb_transport_fw(this, &Target::nb_transport_fw);
    socket.register_get_direct_mem_ptr(this, &Target::get_direct_mem_ptr);
    socket.register_transport_dbg(this, &Target::transport_dbg);

    const auto spawn = [this](const char* suffix, sc_core::sc_event& trigger, bool thread, auto body) {
        sc_core::sc_spawn_options options;
        if (!thread) options.spawn_method();
        options.dont_initialize();
        options.set_sensitivity(&trigger);
        const auto run = [thread, body] {
            while (true) {
                body();
                if (!thread) return;
                sc_core::wait();
            }
        };
        sc_core::sc_spawn(run, (name + suffix).c_str(), &options);
    };
    spawn("_admit", admission_event_, behaviour_.needs_thread, [this] { admit_waiting(); });
    spawn("_respond", response_event_, false, [this] { send_responses(); });
}

Tick Target::run_step(Payload& payload, Tick start) const {
    try {
        const Tick finish_time = behaviour_.step(payload, start);
        if (payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE) {
            payload.set_response_status(tlm::TLM_OK_RESPONSE);
        }
        return finish_time;
    } catch (const BusError& error) {
        set_error_response(owner, payload, error);
        return start;
    }
}

void Target::b_transport(int /*link*/, Payload& payload, sc_core::sc_time& delay) {
    delay = get_delay_until(run_step(payload, get_kernel_time() + delay.value()));
}

tlm::tlm_sync_enum Target::nb_transport_fw(int link, Payload& payload, tlm::tlm_phase& phase,
                                           sc_core::sc_time& delay) {
    if (links_.empty()) links_.resize(socket.size());
    const Request request{&payload, static_cast<size_t>(link)};
    const Tick time = get_kernel_time() + delay.value();
    if (phase == tlm::END_RESP) {
        end_response(request, time);
        if (!responses_.empty()) response_event_.notify(delay);
        return tlm::TLM_COMPLETED;
    }
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;

    payload.acquire();
    // Fast path: a single link needs no arbitration, so a zero-delay request is admitted without a process.
    if (links_.size() == 1 && delay.value() == 0 && !behaviour_.needs_thread && has_capacity(payload)) {
        admit(request);
        phase = tlm::END_REQ;
        return tlm::TLM_UPDATED;
    }
    links_[request.link].waiting_request = &payload;
    links_[request.link].arrival_time = time;
    ++waiting_count_;
    admission_event_.notify(delay);
    return tlm::TLM_ACCEPTED;
}

bool Target::has_capacity(const Payload& payload) const {
    return admitted_count_ < behaviour_.depth && (!behaviour_.ready || behaviour_.ready(payload));
}

void Target::admit_waiting() {
    Tick next_arrival = invalid_tick;
    for (size_t links_checked = 0; waiting_count_ > 0 && links_checked < links_.size();) {
        const size_t index = (next_link_ + links_checked++) % links_.size();
        Link& link = links_[index];
        if (link.waiting_request == nullptr) continue;
        if (link.arrival_time > get_kernel_time()) {
            next_arrival = std::min(next_arrival, link.arrival_time);
        } else if (has_capacity(*link.waiting_request)) {
            Payload& payload = *std::exchange(link.waiting_request, nullptr);
            --waiting_count_;
            tlm::tlm_phase phase = tlm::END_REQ;
            sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
            socket[static_cast<int>(index)]->nb_transport_bw(payload, phase, delay);
            admit({&payload, index});
            if (behaviour_.arbitration == Arbitration::round_robin) next_link_ = index + 1;
            links_checked = 0;
            next_arrival = invalid_tick;
        }
    }
    if (next_arrival != invalid_tick) retry(next_arrival);
}

void Target::admit(Request request) {
    ++admitted_count_;
    if (!behaviour_.accept) return respond(request, run_step(*request.payload, get_kernel_time()));
    try {
        behaviour_.accept(request, get_kernel_time());
    } catch (const BusError& error) {
        set_error_response(owner, *request.payload, error);
        respond(request, get_kernel_time());
    }
}

void Target::respond(Request request, Tick time) {
    responses_.insert(std::ranges::upper_bound(responses_, time, {}, &Response::time), {time, request});
    response_event_.notify(get_delay_until(time));
}

void Target::send_responses() {
    const Tick now = get_kernel_time();
    for (size_t i = 0; i < responses_.size();) {
        const auto [time, request] = responses_[i];
        if (time > now) return response_event_.notify(get_delay_until(time));
        Link& link = links_[request.link];
        if (link.responding) {
            ++i;
            continue;
        }
        responses_.erase(responses_.begin() + static_cast<std::ptrdiff_t>(i));
        link.responding = true;
        tlm::tlm_phase phase = tlm::BEGIN_RESP;
        sc_core::sc_time delay = get_delay_until(link.next_response_time);
        if (socket[static_cast<int>(request.link)]->nb_transport_bw(*request.payload, phase, delay) !=
            tlm::TLM_ACCEPTED) {
            end_response(request, now + delay.value());
        }
    }
}

void Target::end_response(Request request, Tick time) {
    links_[request.link].responding = false;
    links_[request.link].next_response_time = time;
    request.payload->release();
    --admitted_count_;
    if (waiting_count_ > 0) retry(time);
}

bool Target::get_direct_mem_ptr(int /*link*/, Payload& payload, tlm::tlm_dmi& dmi) {
    return behaviour_.get_dmi && behaviour_.get_dmi(payload, dmi);
}

unsigned Target::transport_dbg(int /*link*/, Payload& payload) {
    return behaviour_.debug_transport ? behaviour_.debug_transport(payload) : 0;
}

void Target::invalidate_dmi(Address first, Address last) {
    for (int link = 0; link < static_cast<int>(socket.size()); ++link) {
        socket[link]->invalidate_direct_mem_ptr(first, last);
    }
}

}  // namespace nearsim
