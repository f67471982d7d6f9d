// A processor, a bus and a memory that use only tlm_utils sockets, with two of nearsim's accelerators.
#include <nearsim/modules/ip/classifier_ips.h>
#include <nearsim/modules/ip/knn_ip.h>

#include <cstdio>

#include "bus.h"
#include "cpu.h"
#include "ram.h"

int sc_main(int /*argc*/, char* /*argv*/[]) {
    const nearsim::Context context{.clock = nearsim::Clock::from_hertz(500e6)};
    nearsim::KnnIp knn("knn",
                       {.shape = {.lanes = 64, .bits = 12, .k = 4, .dimensions = 3, .references = 4096},
                        .previous_knn = true},
                       context);
    const nearsim::DistriShape images{
        .features = {.image = {SIDE, SIDE}, .field = 2, .stride = 2},
        .tables = {.patterns = FIELDS, .address_bits = FIELD_PIXELS, .classes = CLASSES},
        .adapts = true};
    nearsim::DistriHdIp distrihd("distrihd", {.shape = images}, context);

    Cpu cpu("cpu");
    Bus bus("bus");
    Ram ram("ram", RAM_BYTES);
    bus.map(RAM_BASE, RAM_BYTES, ram.socket);
    bus.map(KNN_BASE, NEARSIM_REGISTER_BYTES, knn.registers);
    bus.map(DISTRIHD_BASE, NEARSIM_REGISTER_BYTES, distrihd.registers);
    cpu.socket.bind(bus.in);
    knn.dma.bind(bus.in);
    distrihd.dma.bind(bus.in);

    sc_core::sc_signal<bool> reset("reset"), knn_interrupt("knn_interrupt"),
        distrihd_interrupt("distrihd_interrupt");
    knn.reset.bind(reset);
    distrihd.reset.bind(reset);
    knn.interrupt.bind(knn_interrupt);
    cpu.knn_interrupt.bind(knn_interrupt);
    distrihd.interrupt.bind(distrihd_interrupt);
    cpu.distrihd_interrupt.bind(distrihd_interrupt);

    sc_core::sc_start();
    for (const nearsim::IpBlock* block : std::initializer_list<nearsim::IpBlock*>{&knn, &distrihd}) {
        std::printf("%s: %.3f mm2, and %.2f uJ in %s\n", block->name(), block->area_mm2(),
                    block->energy().total_pj() / 1e6, sc_core::sc_time_stamp().to_string().c_str());
    }
    return cpu.failures == 0 ? 0 : 1;
}
