#pragma once

#include <array>
#include <functional>

#include "nearsim/core/error.h"
#include "nearsim/tlm/link_monitor.h"

namespace nearsim {

inline sc_core::sc_time picoseconds(uint64_t count) { return sc_core::sc_time::from_value(count); }

/// A valid write of four bytes to address 0x40, with a memory manager and one reference.
struct ScriptedPayload : tlm::tlm_mm_interface, tlm::tlm_generic_payload {
    ScriptedPayload() {
        set_mm(this);
        acquire();
        set_write();
        set_address(0x40);
        set_data_ptr(bytes.data());
        set_data_length(bytes.size());
        set_streaming_width(bytes.size());
    }
    void free(tlm::tlm_generic_payload* /*payload*/) override {}
    void set_ok_response() { set_response_status(tlm::TLM_OK_RESPONSE); }

    std::array<unsigned char, 4> bytes{1, 2, 3, 4};
};

/// Drives both ends of a monitored link from one script, which may violate the protocol.
class ScriptedLink : public sc_core::sc_module,
                     public tlm::tlm_fw_transport_if<>,
                     public tlm::tlm_bw_transport_if<> {
public:
    using Payload = tlm::tlm_generic_payload;
    using Callee = std::function<tlm::tlm_sync_enum(tlm::tlm_phase&, sc_core::sc_time&)>;

    explicit ScriptedLink(const LinkMonitor::Options& options = {.link = "cpu->ram"},
                          const sc_core::sc_module_name& name = "link")
        : sc_module(name), monitor("monitor", options) {
        initiator.bind(*this);
        target.bind(*this);
        initiator.bind(monitor.in);
        monitor.out.bind(target);
    }

    /// Runs the script in a thread, then finish(). Returns the checker's message, if any.
    std::string run_script(const std::function<void()>& script) {
        sc_core::sc_spawn([&] {
            try {
                script();
            } catch (const CheckError&) {
                threw = true;
            }
        });
        sc_core::sc_start();
        try {
            monitor.finish();
        } catch (const CheckError& error) {
            return error.what();
        }
        return "";
    }

    static Callee make_reply(tlm::tlm_sync_enum status, tlm::tlm_phase updated = {}, uint64_t added_ps = 0) {
        return [=](tlm::tlm_phase& phase, sc_core::sc_time& delay) {
            if (updated != tlm::UNINITIALIZED_PHASE) phase = updated;
            delay += picoseconds(added_ps);
            return status;
        };
    }

    /// These methods return the annotated delay after the call, in picoseconds.
    uint64_t fw(Payload& payload, tlm::tlm_phase phase, uint64_t ps = 0, Callee callee = {}) {
        sc_core::sc_time delay = prepare_call(ps, std::move(callee));
        initiator->nb_transport_fw(payload, phase, delay);
        return delay.value();
    }
    uint64_t bw(Payload& payload, tlm::tlm_phase phase, uint64_t ps = 0, Callee callee = {}) {
        sc_core::sc_time delay = prepare_call(ps, std::move(callee));
        target->nb_transport_bw(payload, phase, delay);
        return delay.value();
    }
    uint64_t send_blocking(Payload& payload, uint64_t ps = 0, Callee callee = {}) {
        sc_core::sc_time delay = prepare_call(ps, std::move(callee));
        initiator->b_transport(payload, delay);
        return delay.value();
    }

    tlm::tlm_initiator_socket<> initiator{"initiator"};
    tlm::tlm_target_socket<> target{"target"};
    LinkMonitor monitor;
    ScriptedPayload a, b;
    bool threw = false;
    uint64_t delivered_ps = 0;  ///< the delay passed to the last callee
    tlm::tlm_dmi dmi_region;
    bool grants_dmi = true;
    unsigned debug_count = 0;
    std::pair<uint64_t, uint64_t> invalidated;

private:
    sc_core::sc_time prepare_call(uint64_t ps, Callee callee) {
        callee_ = std::move(callee);
        return picoseconds(ps);
    }
    tlm::tlm_sync_enum nb_transport_fw(Payload&, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
        delivered_ps = delay.value();
        const Callee callee = callee_;  // copied, because a nested call overwrites callee_
        return callee ? callee(phase, delay) : tlm::TLM_ACCEPTED;
    }
    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override {
        return nb_transport_fw(payload, phase, delay);
    }
    void b_transport(Payload& payload, sc_core::sc_time& delay) override {
        tlm::tlm_phase phase;
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
        nb_transport_fw(payload, phase, delay);
    }
    bool get_direct_mem_ptr(Payload&, tlm::tlm_dmi& dmi) override {
        dmi = dmi_region;
        return grants_dmi;
    }
    unsigned transport_dbg(Payload&) override { return debug_count; }
    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
        invalidated = {first, last};
    }

    Callee callee_;
};

}  // namespace nearsim
