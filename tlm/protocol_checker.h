#pragma once

#include <string>
#include <string_view>
#include <tlm>

#include "nearsim/tlm/in_flight.h"
#include "nearsim/tlm/payload_rules.h"

namespace nearsim {

enum class LinkPath { forward, backward };

/// Returns the absolute time, in picoseconds, of a timing annotation.
inline uint64_t get_annotated_time(const sc_core::sc_time& delay) {
    return sc_core::sc_time_stamp().value() + delay.value();
}

/// Returns whether `phase` is an extended phase rather than one of the four base-protocol phases.
inline bool is_ignorable(const tlm::tlm_phase& phase) { return phase > tlm::END_RESP; }

/// Checks one link against the TLM-2.0 base protocol; docs/links.md lists the rules. The owner must report
/// each call before the callee runs, and each return. A violation throws a CheckError.
class ProtocolChecker {
public:
    using Payload = tlm::tlm_generic_payload;

    explicit ProtocolChecker(std::string link) : link_(std::move(link)) {}

    void on_b_call(const Payload& payload, const sc_core::sc_time& delay);
    void on_b_return(const Payload& payload, const sc_core::sc_time& delay);
    /// Reports that b_transport exited with an exception, for example on a thread reset.
    void on_b_exception(const Payload& payload) { in_flight_.remove(&payload); }

    void on_nb_call(LinkPath path, const Payload& payload, const tlm::tlm_phase& phase,
                    const sc_core::sc_time& delay);
    void on_nb_return(tlm::tlm_sync_enum status, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);

    /// `address` is the requested address, before any interconnect modified it.
    void on_dmi_return(uint64_t address, bool granted, const tlm::tlm_dmi& dmi);
    void on_invalidate_call(uint64_t first, uint64_t last);
    void on_debug_call(const Payload& payload);
    /// `length` is the data length of the call.
    void on_debug_return(unsigned length, unsigned count);

    /// Rethrows the first violation, if any. Otherwise throws if a transaction is incomplete.
    void finish();
    bool has_violation() const { return !first_violation_.empty(); }

private:
    enum class Stage { blocking, requested, accepted, responding, done };

    struct Transaction {
        Stage stage = Stage::done;
        uint64_t address = 0;
        uint64_t begin_time = 0;
        uint64_t last_phase_time = 0;
        PayloadSnapshot snapshot;
    };
    /// The nb_transport call in progress; valid if `payload` is not null.
    struct Call {
        const Payload* payload = nullptr;
        Transaction* transaction = nullptr;
        LinkPath path = LinkPath::forward;
        tlm::tlm_phase phase;
        sc_core::sc_time delay;
        uint64_t delta = 0;
    };

    Transaction& begin_transaction(const Payload& payload, Stage stage, const sc_core::sc_time& delay);
    Transaction& get_transaction(const Payload& payload, const tlm::tlm_phase& phase,
                                 const sc_core::sc_time& delay);
    void advance_phase(LinkPath path, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
    void complete_early(const sc_core::sc_time& delay);
    void check_time(const Transaction& transaction, const sc_core::sc_time& delay);
    void check(Violation violation) {
        if (violation) fail(violation.rule, violation.detail);
    }
    [[noreturn]] void fail(std::string_view rule, std::string_view detail);

    std::string link_;
    std::string first_violation_;
    InFlightMap<Transaction> in_flight_;
    Call call_;
    const Transaction* request_ = nullptr;   ///< awaits END_REQ
    const Transaction* response_ = nullptr;  ///< awaits END_RESP
};

}  // namespace nearsim
