// ProtocolChecker rules for nb_transport.
#include <fmt/core.h>

#include "nearsim/tlm/protocol_checker.h"

namespace nearsim {
namespace {

LinkPath get_opposite_path(LinkPath path) {
    return path == LinkPath::forward ? LinkPath::backward : LinkPath::forward;
}

}  // namespace

void ProtocolChecker::on_nb_call(LinkPath path, const Payload& payload, const tlm::tlm_phase& phase,
                                 const sc_core::sc_time& delay) {
    if (call_.payload != nullptr) {
        fail("nested-call", fmt::format("{} was sent from inside the call that carries {}", phase.get_name(),
                                        call_.phase.get_name()));
    }
    if (!payload.has_mm()) fail("memory-manager", "a payload in nb_transport has no memory manager");
    if (payload.get_ref_count() == 0)
        fail("reference-count", "a payload in nb_transport has a reference count of 0");
    call_ = {
        &payload, &get_transaction(payload, phase, delay), path, phase, delay, sc_core::sc_delta_count()};
    advance_phase(path, phase, delay);
}

// The callee of a response phase may have freed the payload, so the payload is read only before the response.
void ProtocolChecker::on_nb_return(tlm::tlm_sync_enum status, const tlm::tlm_phase& phase,
                                   const sc_core::sc_time& delay) {
    if (sc_core::sc_delta_count() != call_.delta) fail("no-wait", "nb_transport called wait()");
    if (status == tlm::TLM_ACCEPTED) {
        if (phase != call_.phase) fail("return-value", "TLM_ACCEPTED was returned with a modified phase");
        if (delay != call_.delay) fail("return-value", "TLM_ACCEPTED was returned with a modified delay");
    } else if (status == tlm::TLM_UPDATED) {
        if (phase == call_.phase) fail("return-value", "TLM_UPDATED was returned with an unmodified phase");
        advance_phase(get_opposite_path(call_.path), phase, delay);
    } else {
        complete_early(delay);
    }
    if (call_.transaction->stage == Stage::done) in_flight_.remove(call_.payload);
    call_.payload = nullptr;
}

ProtocolChecker::Transaction& ProtocolChecker::get_transaction(const Payload& payload,
                                                               const tlm::tlm_phase& phase,
                                                               const sc_core::sc_time& delay) {
    if (phase == tlm::BEGIN_REQ) return begin_transaction(payload, Stage::requested, delay);
    Transaction* transaction = in_flight_.find(&payload);
    if (transaction == nullptr) {
        fail(is_ignorable(phase) ? "ignorable-phase" : "phase-order",
             fmt::format("{} was sent before BEGIN_REQ or after the end of the transaction",
                         phase.get_name()));
    }
    if (transaction->stage == Stage::blocking) {
        fail("mixed-transport", fmt::format("{} was sent for a payload in b_transport", phase.get_name()));
    }
    return *transaction;
}

void ProtocolChecker::advance_phase(LinkPath path, const tlm::tlm_phase& phase,
                                    const sc_core::sc_time& delay) {
    Transaction& transaction = *call_.transaction;
    const Stage stage = transaction.stage;
    check_time(transaction, delay);
    if (is_ignorable(phase)) {
        if (stage == Stage::done)
            fail("ignorable-phase", fmt::format("{} was sent after END_RESP", phase.get_name()));
        return;  // The recipient may also ignore the phase's timing annotation.
    }
    transaction.last_phase_time = get_annotated_time(delay);

    const bool is_initiator_phase = phase == tlm::BEGIN_REQ || phase == tlm::END_RESP;
    if (phase != tlm::UNINITIALIZED_PHASE && is_initiator_phase != (path == LinkPath::forward)) {
        fail("phase-direction", fmt::format("{} was sent by the {}", phase.get_name(),
                                            is_initiator_phase ? "target" : "initiator"));
    }
    if (phase == tlm::BEGIN_REQ && call_.phase == tlm::BEGIN_REQ) {
        if (request_ != nullptr)
            fail("request-exclusion", "BEGIN_REQ was sent before END_REQ of the previous request");
        request_ = &transaction;
    } else if (phase == tlm::END_REQ && stage == Stage::requested) {
        check(transaction.snapshot.check_attributes(*call_.payload));
        transaction.stage = Stage::accepted;
        request_ = nullptr;
    } else if (phase == tlm::BEGIN_RESP && (stage == Stage::requested || stage == Stage::accepted)) {
        if (response_ != nullptr)
            fail("response-exclusion", "a response began before END_RESP of the previous response");
        check(transaction.snapshot.check_response(*call_.payload));
        transaction.stage = Stage::responding;
        if (stage == Stage::requested) request_ = nullptr;
        response_ = &transaction;
    } else if (phase == tlm::END_RESP && stage == Stage::responding) {
        transaction.stage = Stage::done;
        response_ = nullptr;
    } else {
        fail("phase-order", fmt::format("{} was sent out of order", phase.get_name()));
    }
}

// TLM_COMPLETED implies the remaining phases, so their rules apply.
void ProtocolChecker::complete_early(const sc_core::sc_time& delay) {
    if (call_.phase == tlm::END_RESP) return check_time(*call_.transaction, delay);
    if (call_.phase == tlm::BEGIN_REQ) {
        advance_phase(LinkPath::backward, tlm::BEGIN_RESP, delay);
    } else if (call_.phase != tlm::BEGIN_RESP) {
        fail("early-completion", fmt::format("TLM_COMPLETED was returned for {}", call_.phase.get_name()));
    }
    advance_phase(LinkPath::forward, tlm::END_RESP, delay);
}

}  // namespace nearsim
