// Initiator methods that take no simulated time.
#include <algorithm>
#include <cstring>

#include "nearsim/tlm/initiator.h"

namespace nearsim {

bool Initiator::peek(Address address, std::span<std::byte> destination) {
    return copy_untimed(tlm::TLM_READ_COMMAND, address, destination);
}

bool Initiator::poke(Address address, std::span<const std::byte> source) {
    return copy_untimed(tlm::TLM_WRITE_COMMAND, address,
                        {const_cast<std::byte*>(source.data()), source.size()});
}

bool Initiator::map_host_buffer(Address address, std::span<const std::byte> source) {
    ZeroCopyExtension zero_copy;
    PooledPayload& payload =
        pool_.allocate(tlm::TLM_WRITE_COMMAND, address, const_cast<std::byte*>(source.data()),
                       std::min<size_t>(source.size(), INT32_MAX));
    payload.set_extension(&zero_copy);
    const size_t accepted_bytes = socket->transport_dbg(payload);
    payload.clear_extension(&zero_copy);
    payload.release();
    return poke(address + accepted_bytes, source.subspan(accepted_bytes));
}

bool Initiator::copy_untimed(tlm::tlm_command command, Address address, std::span<std::byte> data) {
    const bool is_read = command == tlm::TLM_READ_COMMAND;
    while (!data.empty()) {
        size_t copied = std::min<size_t>(data.size(), 1 << 20);
        PooledPayload& payload = pool_.allocate(command, address, data.data(), copied);
        tlm::tlm_dmi dmi;
        if (socket->get_direct_mem_ptr(payload, dmi) &&
            (is_read ? dmi.is_read_allowed() : dmi.is_write_allowed())) {
            copied = std::min<uint64_t>(copied - 1, dmi.get_end_address() - address) + 1;
            void* memory = dmi.get_dmi_ptr() + (address - dmi.get_start_address());
            std::memcpy(is_read ? data.data() : memory, is_read ? memory : data.data(), copied);
        } else {
            payload.set_address(address);
            copied = socket->transport_dbg(payload);
        }
        payload.release();
        if (copied == 0) return false;
        address += copied;
        data = data.subspan(copied);
    }
    return true;
}

BulkAccess Initiator::send_bulk_access(tlm::tlm_command command, Address address, uint64_t bytes,
                                       uint64_t count) {
    BulkAccess access;
    access.count = count;
    access.bytes = bytes;
    access.write = command == tlm::TLM_WRITE_COMMAND;
    PooledPayload& payload = pool_.allocate(tlm::TLM_IGNORE_COMMAND, address, nullptr, 0);
    payload.set_extension(&access);
    socket->transport_dbg(payload);
    payload.clear_extension(&access);
    payload.release();
    return access;
}

std::optional<Tick> Initiator::bulk(tlm::tlm_command command, Address address, uint64_t bytes,
                                    uint64_t count) {
    const BulkAccess access = send_bulk_access(command, address, bytes, count);
    if (access.latency_kind == BulkAccess::LatencyKind::fixed_latency) return access.duration;
    if (access.latency_kind == BulkAccess::LatencyKind::variable_latency) return std::nullopt;
    return get_dmi_latency(access.write, address, bytes);
}

bool Initiator::has_dmi_grant(bool write, Address address) const {
    return (write ? dmi_grant_.is_write_allowed() : dmi_grant_.is_read_allowed()) &&
           address >= dmi_grant_.get_start_address() && address <= dmi_grant_.get_end_address();
}

std::optional<Tick> Initiator::get_dmi_latency(bool write, Address address, uint64_t bytes) {
    if (!has_dmi_grant(write, address)) {
        PooledPayload& payload =
            pool_.allocate(write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND, address, nullptr, 0);
        tlm::tlm_dmi dmi;
        dmi_grant_ = socket->get_direct_mem_ptr(payload, dmi) ? dmi : tlm::tlm_dmi();
        payload.release();
        if (!has_dmi_grant(write, address)) return std::nullopt;
    }
    // TLM-2.0 specifies DMI latencies per byte.
    return bytes * (write ? dmi_grant_.get_write_latency() : dmi_grant_.get_read_latency()).value();
}

ConstantLatencyWindow Initiator::report_row_hit_reads(Address address, uint64_t bytes, uint64_t count) {
    return send_bulk_access(tlm::TLM_READ_COMMAND, address, bytes, count).window;
}

}  // namespace nearsim
