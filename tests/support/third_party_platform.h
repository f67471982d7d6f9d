#pragma once

#include "nearsim/modules/firmware/classifier.h"
#include "nearsim/modules/firmware/knn.h"
#include "nearsim/modules/ip/ip_block.h"
#include "nearsim/tlm/link_monitor.h"
#include "support/third_party_memory.h"

namespace nearsim::test {

/// One IP block, a ThirdPartyTlmMemory, and a processor that runs `program` with the C drivers.
class ThirdPartyPlatform : public sc_core::sc_module {
public:
    using IpFactory = std::function<std::unique_ptr<IpBlock>(const Context&)>;
    struct Options {
        Timing timing = Timing::lt;
        ThirdPartyTlmMemory::Options memory{};
        bool check_protocol = true;  ///< enables the protocol checker on the DMA link
    };

    ThirdPartyPlatform(const sc_core::sc_module_name& name, const IpFactory& make_ip,
                       const Options& platform_options, std::function<void(ThirdPartyPlatform&)> program)
        : sc_module(name),
          options(platform_options),
          ip(make_ip({.timing = platform_options.timing})),
          memory("memory", platform_options.memory) {
        registers.bind(ip->registers);
        memory_socket_.bind(memory.processor);
        ip->interrupt.bind(interrupt);
        ip->reset.bind(reset);
        if (options.check_protocol) {
            ip->dma.bind(monitor.emplace("monitor", LinkMonitor::Options{this->name()}).in);
            monitor->out.bind(memory.accelerator);
        } else {
            ip->dma.bind(memory.accelerator);
        }
        sc_core::sc_spawn([this, run = std::move(program)] {
            run(*this);
            finished = true;
        });
    }

    static void init_payload(Payload& payload, tlm::tlm_command command, Address address, void* data,
                             size_t bytes) {
        payload.set_command(command);
        payload.set_address(address);
        payload.set_data_ptr(static_cast<unsigned char*>(data));
        payload.set_data_length(bytes);
        payload.set_streaming_width(bytes);
    }
    tlm::tlm_response_status access_register(Payload& payload) {
        sc_core::sc_time delay;
        registers->b_transport(payload, delay);
        sc_core::wait(delay);
        return payload.get_response_status();
    }

    /// Throws unless the program has ended and every transaction is complete.
    void expect_finished() {
        if (!finished) throw std::runtime_error(std::string(name()) + ": the program did not finish");
        if (monitor) monitor->finish();
    }

    /// Returns a DMI pointer to main memory at `address`.
    uint8_t* get_memory_pointer(Address address) {
        Payload payload;
        tlm::tlm_dmi dmi;
        memory_socket_->get_direct_mem_ptr(payload, dmi);
        return dmi.get_dmi_ptr() + address;
    }
    void write_memory(Address address, const void* data, size_t bytes) {
        if (writes_by_dmi) return void(std::memcpy(get_memory_pointer(address), data, bytes));
        Payload payload;
        sc_core::sc_time delay;
        init_payload(payload, tlm::TLM_WRITE_COMMAND, address, const_cast<void*>(data), bytes);
        memory_socket_->b_transport(payload, delay);
    }
    template <class Records>
    void write_memory(Address address, const Records& list) {
        write_memory(address, list.data(), list.size() * sizeof(list[0]));
    }

    /// Fills the buffers and registers of a search.
    nearsim_knn_buffers set_up_search(const std::vector<uint32_t>& references,
                                      const std::vector<uint32_t>& queries) {
        const nearsim_knn engine = nearsim_knn_probe(&device);
        const uint64_t reference_count = references.size() / engine.dimensions,
                       query_count = queries.size() / engine.dimensions;
        const nearsim_knn_buffers plan = nearsim_knn_plan(&engine, 0x1000, reference_count, query_count);
        std::vector<uint8_t> widths(engine.dimensions), planes(plan.points - plan.planes);
        for (const auto& [address, points] :
             {std::pair{plan.points, &references}, {plan.queries, &queries}}) {
            std::vector<uint8_t> rows(points->size() * nearsim_knn_coordinate_bytes(&engine));
            nearsim_knn_put_rows(&engine, points->data(), points->size() / engine.dimensions, rows.data());
            nearsim_knn_widen(&engine, points->data(), points->size() / engine.dimensions, widths.data());
            write_memory(address, rows);
        }
        if (engine.sorts_references == 0)
            nearsim_knn_put_planes(&engine, references.data(), reference_count, widths.data(), planes.data());
        write_memory(plan.widths, widths);
        write_memory(plan.planes, planes);
        nearsim_knn_set_job(&device, &plan, reference_count, query_count);
        return plan;
    }
    /// Writes the content of model.bin to address 0 and loads the model.
    const nearsim_model& load_model(const std::string& file) {
        write_memory(0, file);
        const nearsim_model* model = nearsim_model_open(get_memory_pointer(0), file.size());
        if (model == nullptr || nearsim_classifier_load_model(&device, model, 0) != 0)
            throw std::runtime_error("cannot load the model: " + ip->fault());
        return *model;
    }

    const Options options;
    std::unique_ptr<IpBlock> ip;
    ThirdPartyTlmMemory memory;
    std::optional<LinkMonitor> monitor;
    tlm_utils::simple_initiator_socket<ThirdPartyPlatform> registers{"registers"};
    sc_core::sc_signal<bool> interrupt{"interrupt"}, reset{"reset"};
    const nearsim_device device{this, read_register, write_register, wait_for_interrupt};
    bool writes_by_dmi = true;
    bool finished = false;

private:
    static uint64_t transport(void* self, tlm::tlm_command command, uint32_t offset, uint64_t value) {
        Payload payload;
        init_payload(payload, command, offset, &value, sizeof value);
        if (static_cast<ThirdPartyPlatform*>(self)->access_register(payload) != tlm::TLM_OK_RESPONSE)
            throw std::runtime_error("register " + std::to_string(offset) + ": " +
                                     payload.get_response_string());
        return value;
    }
    static uint64_t read_register(void* self, uint32_t offset) {
        return transport(self, tlm::TLM_READ_COMMAND, offset, 0);
    }
    static void write_register(void* self, uint32_t offset, uint64_t value) {
        transport(self, tlm::TLM_WRITE_COMMAND, offset, value);
    }
    static void wait_for_interrupt(void* self) {
        const auto& interrupt_line = static_cast<ThirdPartyPlatform*>(self)->interrupt;
        if (!interrupt_line.read()) sc_core::wait(interrupt_line.posedge_event());
    }

    tlm_utils::simple_initiator_socket<ThirdPartyPlatform> memory_socket_{"to_memory"};
};

}  // namespace nearsim::test
