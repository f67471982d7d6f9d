#include "nearsim/tlm/protocol_checker.h"

#include <fmt/core.h>

#include "nearsim/core/error.h"
#include "nearsim/core/report.h"

namespace nearsim {

void ProtocolChecker::on_b_call(const Payload& payload, const sc_core::sc_time& delay) {
    const auto kind = sc_core::sc_get_current_process_handle().proc_kind();
    if (!sc_core::sc_is_running() ||
        (kind != sc_core::SC_THREAD_PROC_ && kind != sc_core::SC_CTHREAD_PROC_)) {
        fail("thread-only", "b_transport was called from outside a thread");
    }
    begin_transaction(payload, Stage::blocking, delay);
}

void ProtocolChecker::on_b_return(const Payload& payload, const sc_core::sc_time& delay) {
    const Transaction& transaction = *in_flight_.find(&payload);
    check_time(transaction, delay);
    check(transaction.snapshot.check_response(payload));
    in_flight_.remove(&payload);
}

void ProtocolChecker::on_dmi_return(uint64_t address, bool granted, const tlm::tlm_dmi& dmi) {
    if (!granted) return;
    if (dmi.get_dmi_ptr() == nullptr) fail("dmi-descriptor", "DMI was granted with a null pointer");
    if (dmi.is_none_allowed()) fail("dmi-descriptor", "DMI was granted with neither read nor write access");
    if (address < dmi.get_start_address() || address > dmi.get_end_address()) {
        fail("dmi-descriptor", fmt::format("the granted range {:#x} to {:#x} does not contain address {:#x}",
                                           dmi.get_start_address(), dmi.get_end_address(), address));
    }
}

void ProtocolChecker::on_invalidate_call(uint64_t first, uint64_t last) {
    if (first > last) fail("dmi-invalidation", fmt::format("the range {:#x} to {:#x} is empty", first, last));
}

void ProtocolChecker::on_debug_call(const Payload& payload) {
    const bool copies_data =
        payload.get_command() != tlm::TLM_IGNORE_COMMAND && payload.get_data_length() > 0;
    if (copies_data && payload.get_data_ptr() == nullptr) {
        fail("data-pointer", "the data pointer of a debug transaction is null");
    }
}

void ProtocolChecker::on_debug_return(unsigned length, unsigned count) {
    if (count > length)
        fail("debug-count",
             fmt::format("transport_dbg returned {}, but the data length is {}", count, length));
}

void ProtocolChecker::finish() {
    if (has_violation()) throw CheckError(first_violation_);
    const auto incomplete = in_flight_.get_oldest_first();
    if (incomplete.empty()) return;
    const Transaction& oldest = *incomplete.front();
    const char* awaited = oldest.stage == Stage::blocking    ? "the return of b_transport"
                          : oldest.stage == Stage::requested ? "END_REQ"
                          : oldest.stage == Stage::accepted  ? "BEGIN_RESP"
                                                             : "END_RESP";
    fail("never-completed",
         fmt::format(
             "{} incomplete transaction(s); the oldest (address {:#x}, sent at {} ps) is waiting for {}",
             incomplete.size(), oldest.address, oldest.begin_time, awaited));
}

ProtocolChecker::Transaction& ProtocolChecker::begin_transaction(const Payload& payload, Stage stage,
                                                                 const sc_core::sc_time& delay) {
    if (const Transaction* earlier = in_flight_.find(&payload)) {
        if ((earlier->stage == Stage::blocking) != (stage == Stage::blocking)) {
            fail("mixed-transport", "one payload is in b_transport and nb_transport at once");
        }
        fail("payload-in-flight", "a payload was sent again before its transaction ended");
    }
    check(check_request(payload));
    Transaction& transaction = in_flight_.add(&payload);
    transaction.stage = stage;
    transaction.address = payload.get_address();
    transaction.begin_time = transaction.last_phase_time = get_annotated_time(delay);
    transaction.snapshot.capture(payload);
    return transaction;
}

void ProtocolChecker::check_time(const Transaction& transaction, const sc_core::sc_time& delay) {
    if (get_annotated_time(delay) >= transaction.last_phase_time) return;
    fail("time-order", fmt::format("the transaction's annotated time decreased from {} ps to {} ps",
                                   transaction.last_phase_time, get_annotated_time(delay)));
}

void ProtocolChecker::fail(std::string_view rule, std::string_view detail) {
    const std::string message =
        fmt::format("link {} at {} ps: rule {}: {}", link_, sc_core::sc_time_stamp().value(), rule, detail);
    if (!has_violation()) first_violation_ = message;
    fail_check(link_, message);
}

}  // namespace nearsim
