#include "nearsim/modules/ip/ip_block.h"

#include "nearsim/modules/accelerator.h"
#include "nearsim/modules/ip/ip_design.h"

namespace nearsim {
namespace {

Context check_clock(const IpDesign& design, const Context& context) {
    design.require_range("clock.period (ps)", context.clock.period, 1, 1'000'000'000'000);
    return context;
}

}  // namespace

IpBlock::IpBlock(const sc_core::sc_module_name& name, const IpDesign& design, const Context& context)
    : sc_module(name),
      system_(design.system, check_clock(design, context)),
      controller_(&dynamic_cast<Accelerator&>(*system_.blocks.front())) {
    system_.bind_links();
    auto& port =
        dynamic_cast<Interconnect&>(*system_.blocks.at(design.system.get_block_index("memory_controller")));
    port.out.front().socket.bind(dma);
    for (const auto& block : system_.blocks) {
        if (block.get() != controller_ && block.get() != &port) controller_->register_sub_block(*block);
    }
    controller_->interrupt.bind(interrupt);
    controller_->reset.bind(reset);

    // The controller's multi-socket cannot bind hierarchically to a single socket of the parent module, so
    // the calls are forwarded.
    registers.register_b_transport(this, &IpBlock::b_transport);
    registers.register_transport_dbg(this, &IpBlock::transport_dbg);
    registers.register_nb_transport_fw(this, &IpBlock::nb_transport_fw);
    controller_socket_.register_nb_transport_bw(this, &IpBlock::nb_transport_bw);
    controller_socket_.bind(controller_->registers.socket);
}

Energy IpBlock::energy() const {
    Energy sum;
    for (const Account& account : accounts()) sum += account.energy(get_kernel_time());
    return sum;
}

double IpBlock::area_mm2() const {
    double sum = 0;
    for (const Account& account : accounts()) sum += account.area_mm2();
    return sum;
}

const std::string& IpBlock::fault() const { return controller_->get_error_message(); }

}  // namespace nearsim
