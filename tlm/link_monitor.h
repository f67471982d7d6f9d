#pragma once

#include <optional>
#include <string>
#include <tlm>

#include "nearsim/algorithms/random.h"
#include "nearsim/tlm/protocol_checker.h"
#include "nearsim/tlm/recorder.h"

namespace nearsim {

/// A pass-through module on a link. Depending on its options, it checks the protocol, records transactions as
/// seen by the initiator, and injects random stalls.
class LinkMonitor : public sc_core::sc_module,
                    public tlm::tlm_fw_transport_if<>,
                    public tlm::tlm_bw_transport_if<> {
public:
    struct Options {
        std::string link;  ///< link name in messages and in the trace
        bool check = true;
        Recorder* recorder = nullptr;
        double stall_probability = 0;  ///< per phase
        unsigned max_stall_cycles = 0;
        uint64_t cycle_ps = 0;
        uint64_t seed = 0;  ///< combined with `link`, so each link has an independent random stream
    };

    tlm::tlm_target_socket<> in{"in"};
    tlm::tlm_initiator_socket<> out{"out"};

    LinkMonitor(const sc_core::sc_module_name& name, Options options);

    /// Call once, after the simulation and before closing the recorder. Records the transactions that are
    /// still open, then throws a CheckError if the checker found a violation or an incomplete transaction.
    void finish();

private:
    using Payload = tlm::tlm_generic_payload;

    struct Transaction {
        Recorder::Transaction record;
        uint64_t last_phase_time = 0;  ///< time of the last phase, including its stall
    };

    void b_transport(Payload& payload, sc_core::sc_time& delay) override;
    tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override;
    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override;
    bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override;
    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;
    unsigned transport_dbg(Payload& payload) override;

    tlm::tlm_sync_enum forward_nb_transport(LinkPath path, Payload& payload, tlm::tlm_phase& phase,
                                            sc_core::sc_time& delay);
    Transaction* begin_transaction(const Payload& payload, const sc_core::sc_time& delay);
    void process_phase(Transaction& transaction, const Payload& payload, const tlm::tlm_phase& phase,
                       sc_core::sc_time& delay);
    void preserve_phase_order(const Transaction& transaction, sc_core::sc_time& delay) const;
    void inject_stall(Transaction& transaction, sc_core::sc_time& delay);
    void end_transaction(const Transaction& transaction, const Payload& payload);

    Options options_;
    bool stalls_enabled_;
    Random random_;
    size_t track_ = 0;
    InFlightMap<Transaction> in_flight_;  ///< used only for stalls and recording
    std::optional<ProtocolChecker> initiator_checker_;
    std::optional<ProtocolChecker> target_checker_;  ///< only with stalls; otherwise both sides are identical
};

}  // namespace nearsim
