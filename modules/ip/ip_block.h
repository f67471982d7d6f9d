#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "nearsim/modules/memory/interconnect.h"
#include "nearsim/system/elaborated_system.h"

namespace nearsim {

class Accelerator;
class IpDesign;

/// A complete accelerator as one module, for a virtual platform. Both sockets use the TLM-2.0 base protocol.
/// The Context provides the clock, the cost model and the timing level of the DMA. See docs/integration.md.
class IpBlock : public sc_core::sc_module {
public:
    /// Address range [0, 0x1000). An access takes one cycle.
    tlm_utils::passthrough_target_socket<IpBlock> registers{"registers"};
    tlm::tlm_initiator_socket<> dma{"dma_socket"};
    sc_core::sc_out<bool> interrupt{"interrupt"};  ///< high from the end of a job until it is acknowledged
    sc_core::sc_in<bool> reset{"reset"};           ///< active high

    /// Energy from time 0 to the current time, excluding main memory.
    Energy energy() const;
    double area_mm2() const;
    /// Per-block counters, actions, warnings, energy, area and maximum clock frequency.
    const std::vector<Account>& accounts() const { return system_.accounts; }
    /// Error message of the last job that set the error bit.
    const std::string& fault() const;

protected:
    IpBlock(const sc_core::sc_module_name& name, const IpDesign& design, const Context& context);

private:
    void b_transport(Payload& payload, sc_core::sc_time& delay) {
        controller_socket_->b_transport(payload, delay);
    }
    unsigned transport_dbg(Payload& payload) { return controller_socket_->transport_dbg(payload); }
    tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
        return controller_socket_->nb_transport_fw(payload, phase, delay);
    }
    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
        return registers->nb_transport_bw(payload, phase, delay);
    }

    tlm_utils::simple_initiator_socket<IpBlock> controller_socket_{"controller_socket"};
    ElaboratedSystem system_;
    Accelerator* controller_;
};

}  // namespace nearsim
