#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "nearsim/core/members.h"
#include "nearsim/tlm/payload_pool.h"

namespace nearsim {

/// The initiator end of a link. A block passes its local time and receives the response time. The block's
/// timing level selects b_transport or the four-phase protocol. An error response throws a BusError. Calls
/// that wait for a response must be made from a thread process.
class Initiator : public Socket, public tlm::tlm_bw_transport_if<> {
public:
    /// Handle of an in-flight transaction, to be passed to finish().
    struct PendingTransaction {
        PooledPayload* payload = nullptr;
        Tick finish_time = 0;
    };
    using CompletionCallback = std::function<void(Payload&, Tick finish_time)>;

    Initiator(Block& block, const Spec& spec);

    bool is_bound() const { return socket.size() > 0; }

    template <class Records>
    Tick read(Address address, Records&& destination, Tick now) {
        const std::span data(destination);
        return finish(start(tlm::TLM_READ_COMMAND, address, data.data(), data.size_bytes(), now), now);
    }
    template <class Records>
    Tick write(Address address, const Records& source, Tick now) {
        const std::span data(source);
        void* bytes = const_cast<void*>(static_cast<const void*>(data.data()));
        return finish(start(tlm::TLM_WRITE_COMMAND, address, bytes, data.size_bytes(), now), now);
    }

    /// Sends a request without waiting for its response. `data` must remain valid until finish().
    PendingTransaction start(tlm::tlm_command command, Address address, void* data, size_t length, Tick now);
    /// Waits for the response and returns max(`now`, response time).
    Tick finish(PendingTransaction pending, Tick now) {
        return std::max(
            now, pending.payload == nullptr ? pending.finish_time : wait_for_response(*pending.payload));
    }

    bool is_idle() const { return queued_.empty() && in_flight_.empty(); }
    /// Waits for all outstanding responses. finish() calls this before throwing, so that no response accesses
    /// a freed buffer.
    void drain();

    /// Sends `payload`, which must have a memory manager, with the four-phase protocol. Calls `on_complete`
    /// with the response.
    void send_nonblocking(Payload& payload, Tick time, CompletionCallback on_complete);
    /// Sends `payload` with b_transport and returns the response time.
    Tick send_blocking(Payload& payload, Tick time);

    /// Copies memory in zero simulated time, through DMI or debug transport. Returns false if the target
    /// supports neither.
    bool peek(Address address, std::span<std::byte> destination);
    bool poke(Address address, std::span<const std::byte> source);
    /// Like poke(), but with a ZeroCopyExtension, so that the memory may reference `source` without copying
    /// it.
    bool map_host_buffer(Address address, std::span<const std::byte> source);
    /// Reports `count` analytically timed accesses and returns the latency of one access. Returns
    /// std::nullopt if the memory has no fixed latency and requires individual transactions.
    std::optional<Tick> bulk(tlm::tlm_command command, Address address, uint64_t bytes, uint64_t count);
    /// Returns the latency of an access from the DMI descriptor, for memories that do not support BulkAccess.
    /// Returns std::nullopt if DMI is denied.
    std::optional<Tick> get_dmi_latency(bool write, Address address, uint64_t bytes);
    /// Returns whether get_dmi_latency() has cached a DMI grant that is still valid for this access.
    bool has_dmi_grant(bool write, Address address) const;

    /// Reports `count` analytically timed reads within constant-latency windows, and returns the window at
    /// `address`.
    ConstantLatencyWindow report_row_hit_reads(Address address, uint64_t bytes, uint64_t count);

    tlm::tlm_initiator_socket<32, tlm::tlm_base_protocol_types, 1, sc_core::SC_ZERO_OR_MORE_BOUND> socket;
    Timing timing = owner.get_context().timing;
    std::function<void(Address first, Address last)> on_invalidate;
    bool halted = false;  ///< While set, start() sends nothing, and its transaction fails.
    bool failed = false;  ///< Set when finish() throws.

private:
    struct Request {
        Payload* payload;
        Tick time;
        CompletionCallback on_complete;
    };

    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override;
    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;

    void send_queued();
    void end_request(const Payload& payload, Tick time);
    void complete(Payload& payload, Tick time);
    Tick wait_for_response(PooledPayload& payload);
    Tick release(PooledPayload& payload);
    bool copy_untimed(tlm::tlm_command command, Address address, std::span<std::byte> data);
    BulkAccess send_bulk_access(tlm::tlm_command command, Address address, uint64_t bytes, uint64_t count);
    void update_probes(const Payload& payload, Tick time);

    PayloadPool pool_;
    std::deque<Request> queued_;
    std::deque<Request> in_flight_;
    const Payload* open_request_ = nullptr;
    Tick next_request_time_ = 0;
    sc_core::sc_event request_ended_;
    sc_core::sc_event completed_;
    tlm::tlm_dmi dmi_grant_;  ///< only its range and latencies are used

    uint64_t request_count_ = 0;
    Probe request_count_probe_, address_probe_, bytes_probe_, write_probe_;
};

}  // namespace nearsim
