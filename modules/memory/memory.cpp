#include "nearsim/modules/memory/memory.h"

#include "nearsim/core/parameters.h"

namespace nearsim {

void Memory::Access::declare(Parameters& parameters) {
    parameters.flag("read_only", read_only,
                    "Reject writes with a command error; preloading is still allowed");
    parameters.flag("dmi", dmi, "Grant direct memory access");
}

Memory::Memory(const sc_core::sc_module_name& name, const Context& context, uint64_t size,
               const Access& access, Target::Behaviour behaviour)
    : Block(name, context),
      in(*this, {"in", memory_protocol, "Reads and writes"}, make_behaviour(std::move(behaviour))),
      size_(size),
      access_(access) {}

Target::Behaviour Memory::make_behaviour(Target::Behaviour behaviour) {
    behaviour.step = [this](Payload& payload, Tick start) {
        if (!transfer_data(payload, start)) return start;
        return time_access(payload.get_address(), payload.get_data_length(), payload.is_write(), start);
    };
    behaviour.get_dmi = [this](Payload& payload, tlm::tlm_dmi& dmi) { return grant_dmi(payload, dmi); };
    behaviour.debug_transport = [this](Payload& payload) { return handle_debug_transport(payload); };
    return behaviour;
}

bool Memory::transfer_data(Payload& payload, Tick time) {
    const size_t length = payload.get_data_length();
    if (payload.get_address() >= size_ || length > size_ - payload.get_address()) {
        throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) {
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
        return false;
    }
    if (!payload.is_read() && (!payload.is_write() || access_.read_only)) {
        throw BusError(tlm::TLM_COMMAND_ERROR_RESPONSE, std::string(name()) + " is read-only");
    }
    if (length == 0 || payload.get_streaming_width() < length) throw BusError(tlm::TLM_BURST_ERROR_RESPONSE);

    if (const unsigned char* byte_enables = payload.get_byte_enable_ptr()) {
        const size_t byte_enable_length = payload.get_byte_enable_length();
        if (byte_enable_length == 0) throw BusError(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
        for (size_t offset = 0; offset < length; ++offset) {
            if (byte_enables[offset % byte_enable_length] == TLM_BYTE_ENABLED) copy_data(payload, offset, 1);
        }
    } else {
        copy_data(payload, 0, length);
    }
    record_traffic(length, payload.is_write(), 1);
    if (get_observer().is_recording()) {
        requests_probe_.set(time, ++transaction_count_);
        address_probe_.set(time, payload.get_address());
        write_probe_.set(time, payload.is_write() ? 1 : 0);
    }
    payload.set_dmi_allowed(access_.dmi);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return true;
}

void Memory::record_traffic(uint64_t bytes, bool write, uint64_t access_count) {
    (write ? writes : reads) += access_count;
    (write ? written_bytes : read_bytes) += access_count * bytes;
}

void Memory::copy_data(const Payload& payload, size_t offset, size_t length) {
    const std::span data(payload.get_data_ptr() + offset, length);
    if (payload.is_write()) {
        store_.write(payload.get_address() + offset, data);
    } else {
        store_.read(payload.get_address() + offset, data);
    }
}

bool Memory::grant_dmi(const Payload& payload, tlm::tlm_dmi& dmi) {
    const Address address = payload.get_address();
    if (address >= size_) dmi.set_start_address(size_);
    if (address >= size_ || !access_.dmi || (payload.is_write() && access_.read_only)) return false;
    const Address page_start = address - address % BackingStore::page_bytes;
    dmi.set_dmi_ptr(store_.get_writable_page(address));
    dmi.set_start_address(page_start);
    dmi.set_end_address(std::min(page_start + BackingStore::page_bytes, size_) - 1);
    access_.read_only ? dmi.allow_read() : dmi.allow_read_write();
    const Tick latency_per_byte = peak_gb_s() > 0 ? std::llround(1e3 / peak_gb_s()) : 0;
    dmi.set_read_latency(sc_core::sc_time::from_value(latency_per_byte));
    dmi.set_write_latency(sc_core::sc_time::from_value(latency_per_byte));
    return true;
}

unsigned Memory::handle_debug_transport(Payload& payload) {
    if (payload.get_address() >= size_) return 0;
    if (auto* bulk = payload.get_extension<BulkAccess>()) {
        const std::optional<Tick> duration = time_bulk_access(bulk->bytes, bulk->write, bulk->count);
        bulk->latency_kind =
            duration ? BulkAccess::LatencyKind::fixed_latency : BulkAccess::LatencyKind::variable_latency;
        bulk->duration += duration.value_or(0);
        if (!duration && !bulk->write)
            bulk->window = report_row_hit_reads(payload.get_address(), bulk->bytes, bulk->count);
        if (duration || !bulk->write) record_traffic(bulk->bytes, bulk->write, bulk->count);
    }
    if (!payload.is_read() && !payload.is_write()) return 0;
    const size_t length = std::min<uint64_t>(payload.get_data_length(), size_ - payload.get_address());
    if (payload.is_write() && payload.get_extension<ZeroCopyExtension>() != nullptr) {
        store_.map_host_buffer(payload.get_address(), {payload.get_data_ptr(), length});
    } else {
        copy_data(payload, 0, length);
    }
    if (payload.is_write()) on_preload(payload.get_address(), length);
    return length;
}

void Memory::allow_dmi(bool allowed) {
    if (std::exchange(access_.dmi, allowed) && !allowed) in.invalidate_dmi(0, size_ - 1);
}

std::vector<Metric> Memory::get_metrics(Tick elapsed) const {
    const auto bytes = static_cast<double>(read_bytes.count + written_bytes.count);
    const double gb_s = elapsed == 0 ? 0 : 1e3 * bytes / static_cast<double>(elapsed);
    std::vector<Metric> metrics{{"bandwidth_gb_s", gb_s}};
    if (peak_gb_s() > 0) metrics.push_back({"share_of_peak", gb_s / peak_gb_s()});
    return metrics;
}

}  // namespace nearsim
