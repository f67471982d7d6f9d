#include "nearsim/tlm/link_monitor.h"

namespace nearsim {
namespace {

/// Uses FNV-1a, because std::hash differs between implementations.
uint64_t hash_link_name(const std::string& link) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : link) hash = (hash ^ byte) * 0x100000001b3;
    return hash;
}

void complete_record(Recorder::Transaction& record, const sc_core::sc_time& delay) {
    record.end = get_annotated_time(delay);
    record.completed = true;
}

}  // namespace

LinkMonitor::LinkMonitor(const sc_core::sc_module_name& name, Options options)
    : sc_module(name),
      options_(std::move(options)),
      stalls_enabled_(options_.stall_probability > 0 && options_.max_stall_cycles > 0),
      random_(options_.seed, hash_link_name(options_.link)) {
    in.bind(*this);
    out.bind(*this);
    if (options_.recorder != nullptr) track_ = options_.recorder->add_link(options_.link);
    if (options_.check) initiator_checker_.emplace(options_.link);
    if (options_.check && stalls_enabled_) target_checker_.emplace(options_.link + " (target side)");
}

void LinkMonitor::finish() {
    if (options_.recorder != nullptr) {
        for (Transaction* transaction : in_flight_.get_oldest_first()) {
            transaction->record.end =
                std::max<uint64_t>(transaction->last_phase_time, sc_core::sc_time_stamp().value());
            options_.recorder->record(track_, transaction->record);
        }
    }
    // A violation on one side leaves an open transaction on the other, so report the violation first.
    if (target_checker_ && target_checker_->has_violation()) target_checker_->finish();
    if (initiator_checker_) initiator_checker_->finish();
}

void LinkMonitor::b_transport(Payload& payload, sc_core::sc_time& delay) {
    if (initiator_checker_) initiator_checker_->on_b_call(payload, delay);
    Transaction* transaction = begin_transaction(payload, delay);
    if (transaction != nullptr) inject_stall(*transaction, delay);
    if (target_checker_) target_checker_->on_b_call(payload, delay);
    try {
        out->b_transport(payload, delay);
    } catch (...) {
        if (target_checker_) target_checker_->on_b_exception(payload);
        if (initiator_checker_) initiator_checker_->on_b_exception(payload);
        in_flight_.remove(&payload);
        throw;
    }
    if (target_checker_) target_checker_->on_b_return(payload, delay);
    if (transaction != nullptr) {
        inject_stall(*transaction, delay);
        transaction->record.status = payload.get_response_status();
        complete_record(transaction->record, delay);
        end_transaction(*transaction, payload);
    }
    if (initiator_checker_) initiator_checker_->on_b_return(payload, delay);
}

tlm::tlm_sync_enum LinkMonitor::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                                sc_core::sc_time& delay) {
    return forward_nb_transport(LinkPath::forward, payload, phase, delay);
}

tlm::tlm_sync_enum LinkMonitor::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                                sc_core::sc_time& delay) {
    return forward_nb_transport(LinkPath::backward, payload, phase, delay);
}

tlm::tlm_sync_enum LinkMonitor::forward_nb_transport(LinkPath path, Payload& payload, tlm::tlm_phase& phase,
                                                     sc_core::sc_time& delay) {
    const bool forward = path == LinkPath::forward;
    auto& caller_checker = forward || !stalls_enabled_ ? initiator_checker_ : target_checker_;
    auto& callee_checker = forward || !stalls_enabled_ ? target_checker_ : initiator_checker_;
    const tlm::tlm_phase sent_phase = phase;
    const sc_core::sc_time sent_delay = delay;

    if (caller_checker) caller_checker->on_nb_call(path, payload, phase, delay);
    Transaction* transaction =
        sent_phase == tlm::BEGIN_REQ ? begin_transaction(payload, delay) : in_flight_.find(&payload);
    if (transaction != nullptr) process_phase(*transaction, payload, sent_phase, delay);
    if (callee_checker) callee_checker->on_nb_call(path, payload, phase, delay);

    const auto status =
        forward ? out->nb_transport_fw(payload, phase, delay) : in->nb_transport_bw(payload, phase, delay);

    if (callee_checker) callee_checker->on_nb_return(status, phase, delay);
    // Without the checker, a nested call may have ended the transaction.
    transaction = transaction != nullptr ? in_flight_.find(&payload) : nullptr;
    if (status == tlm::TLM_ACCEPTED && stalls_enabled_) delay = sent_delay;
    if (transaction != nullptr) {
        if (status == tlm::TLM_UPDATED) process_phase(*transaction, payload, phase, delay);
        if (status == tlm::TLM_COMPLETED && sent_phase != tlm::END_RESP) {
            process_phase(*transaction, payload, forward ? tlm::BEGIN_RESP : tlm::END_RESP, delay);
            if (forward) complete_record(transaction->record, delay);
        }
        if (transaction->record.completed) end_transaction(*transaction, payload);
    }
    if (caller_checker) caller_checker->on_nb_return(status, phase, delay);
    return status;
}

LinkMonitor::Transaction* LinkMonitor::begin_transaction(const Payload& payload,
                                                         const sc_core::sc_time& delay) {
    if (!stalls_enabled_ && options_.recorder == nullptr) return nullptr;
    Transaction& transaction = in_flight_.add(&payload);
    transaction.last_phase_time = get_annotated_time(delay);
    transaction.record = {.command = payload.get_command(),
                          .address = payload.get_address(),
                          .length = payload.get_data_length(),
                          .begin = transaction.last_phase_time,
                          .completed = false};
    return &transaction;
}

// Records and stalls a phase as it passes through the monitor.
void LinkMonitor::process_phase(Transaction& transaction, const Payload& payload, const tlm::tlm_phase& phase,
                                sc_core::sc_time& delay) {
    if (is_ignorable(phase)) return preserve_phase_order(transaction, delay);
    Recorder::Transaction& record = transaction.record;
    if (phase == tlm::END_RESP) complete_record(record, delay);
    inject_stall(transaction, delay);
    if (phase != tlm::END_REQ && phase != tlm::BEGIN_RESP) return;
    if (!record.end_request) record.end_request = transaction.last_phase_time;
    if (phase == tlm::END_REQ) return;
    record.begin_response = transaction.last_phase_time;
    record.status = payload.get_response_status();
}

// The sender is unaware of the stall added to the previous phase, so clamp the time to keep phases in order.
void LinkMonitor::preserve_phase_order(const Transaction& transaction, sc_core::sc_time& delay) const {
    const uint64_t time = get_annotated_time(delay);
    if (stalls_enabled_ && time < transaction.last_phase_time)
        delay += sc_core::sc_time::from_value(transaction.last_phase_time - time);
}

void LinkMonitor::inject_stall(Transaction& transaction, sc_core::sc_time& delay) {
    preserve_phase_order(transaction, delay);
    if (stalls_enabled_ && random_.next_uniform() < options_.stall_probability) {
        const uint64_t cycles = 1 + random_.next_below(options_.max_stall_cycles);
        delay += sc_core::sc_time::from_value(cycles * options_.cycle_ps);
    }
    transaction.last_phase_time = get_annotated_time(delay);
}

void LinkMonitor::end_transaction(const Transaction& transaction, const Payload& payload) {
    if (options_.recorder != nullptr) options_.recorder->record(track_, transaction.record);
    in_flight_.remove(&payload);
}

bool LinkMonitor::get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) {
    const uint64_t address = payload.get_address();
    const bool granted = out->get_direct_mem_ptr(payload, dmi);
    if (initiator_checker_) initiator_checker_->on_dmi_return(address, granted, dmi);
    return granted;
}

void LinkMonitor::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
    if (initiator_checker_) initiator_checker_->on_invalidate_call(first, last);
    in->invalidate_direct_mem_ptr(first, last);
}

unsigned LinkMonitor::transport_dbg(Payload& payload) {
    const unsigned length = payload.get_data_length();
    if (initiator_checker_) initiator_checker_->on_debug_call(payload);
    const unsigned count = out->transport_dbg(payload);
    if (initiator_checker_) initiator_checker_->on_debug_return(length, count);
    return count;
}

}  // namespace nearsim
