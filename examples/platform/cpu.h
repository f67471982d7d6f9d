#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "firmware.h"

/// Models a processor: the firmware runs natively, and its register accesses become transactions.
class Cpu : public sc_core::sc_module {
public:
    explicit Cpu(const sc_core::sc_module_name& name) : sc_module(name) {
        SC_HAS_PROCESS(Cpu);
        SC_THREAD(run);
    }

    tlm_utils::simple_initiator_socket<Cpu> socket{"socket"};
    sc_core::sc_in<bool> knn_interrupt{"knn_interrupt"}, distrihd_interrupt{"distrihd_interrupt"};
    int failures = 1;  ///< Stays 1 until the firmware returns.

private:
    struct Peripheral {
        Cpu& cpu;
        uint64_t base;
        sc_core::sc_in<bool>& interrupt;
    };

    static uint64_t access(void* context, tlm::tlm_command command, uint32_t offset, uint64_t value) {
        const Peripheral& peripheral = *static_cast<Peripheral*>(context);
        tlm::tlm_generic_payload payload;
        payload.set_command(command);
        payload.set_address(peripheral.base + offset);
        payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
        payload.set_data_length(sizeof value);
        payload.set_streaming_width(sizeof value);
        sc_core::sc_time delay;
        peripheral.cpu.socket->b_transport(payload, delay);
        if (payload.is_response_error()) SC_REPORT_ERROR("cpu", payload.get_response_string().c_str());
        sc_core::wait(delay);
        return value;
    }

    static nearsim_device device(Peripheral& peripheral) {
        return {
            &peripheral,
            [](void* context, uint32_t offset) { return access(context, tlm::TLM_READ_COMMAND, offset, 0); },
            [](void* context, uint32_t offset, uint64_t value) {
                access(context, tlm::TLM_WRITE_COMMAND, offset, value);
            },
            [](void* context) {
                const auto& interrupt = static_cast<Peripheral*>(context)->interrupt;
                if (!interrupt.read()) sc_core::wait(interrupt.posedge_event());
            }};
    }

    void run() {
        tlm::tlm_generic_payload payload;
        payload.set_address(RAM_BASE);
        tlm::tlm_dmi ram;
        if (!socket->get_direct_mem_ptr(payload, ram)) SC_REPORT_ERROR("cpu", "the RAM refuses DMI");
        Peripheral knn{*this, KNN_BASE, knn_interrupt}, distrihd{*this, DISTRIHD_BASE, distrihd_interrupt};
        const board hardware{device(knn), device(distrihd), ram.get_dmi_ptr()};
        failures = run_firmware(&hardware);
    }
};
