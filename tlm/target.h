#pragma once

#include <tlm_utils/multi_passthrough_target_socket.h>

#include <functional>
#include <vector>

#include "nearsim/core/members.h"
#include "nearsim/tlm/payload.h"

namespace nearsim {

enum class Arbitration { round_robin, fixed };

/// The target end of one or more links. The block supplies one `step` function, which the target calls for
/// both b_transport and four-phase requests. The target implements queueing, arbitration and back-pressure.
class Target : public Socket {
public:
    struct Request {
        Payload* payload;
        size_t link;
    };

    struct Behaviour {
        /// Processes a request from time `start` and returns its end time. Throws a BusError to reject it.
        std::function<Tick(Payload&, Tick start)> step;
        /// Set if `step` waits for transactions of its own and must therefore run in a thread process.
        bool needs_thread = false;
        /// Maximum number of outstanding four-phase requests. If depth > 1, `step` must order them itself.
        size_t depth = 1;
        Arbitration arbitration = Arbitration::round_robin;
        /// Replaces `step` for four-phase requests in blocks that reorder them. The block calls respond()
        /// later.
        std::function<void(Request, Tick now)> accept{};
        /// A request is stalled while this returns false. The block calls retry() when the result may have
        /// changed.
        std::function<bool(const Payload&)> ready{};
        std::function<bool(Payload&, tlm::tlm_dmi&)> get_dmi{};
        std::function<unsigned(Payload&)> debug_transport{};
    };

    Target(Block& block, const Spec& spec, Behaviour behaviour);

    /// Schedules the response to an accepted request at `time`. The response status must already be set.
    void respond(Request request, Tick time);
    void retry(Tick time) { admission_event_.notify(get_delay_until(time)); }
    void invalidate_dmi(Address first, Address last);

    tlm_utils::multi_passthrough_target_socket_optional<Target> socket;

private:
    struct Link {
        Payload* waiting_request = nullptr;
        Tick arrival_time = 0;
        bool responding = false;
        Tick next_response_time = 0;
    };
    struct Response {
        Tick time;
        Request request;
    };

    void b_transport(int link, Payload& payload, sc_core::sc_time& delay);
    tlm::tlm_sync_enum nb_transport_fw(int link, Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay);
    bool get_direct_mem_ptr(int link, Payload& payload, tlm::tlm_dmi& dmi);
    unsigned transport_dbg(int link, Payload& payload);

    Tick run_step(Payload& payload, Tick start) const;
    bool has_capacity(const Payload& payload) const;
    void admit_waiting();
    void admit(Request request);
    void send_responses();
    void end_response(Request request, Tick time);

    Behaviour behaviour_;
    std::vector<Link> links_;
    std::vector<Response> responses_;  ///< sorted by time
    size_t admitted_count_ = 0;
    size_t waiting_count_ = 0;
    size_t next_link_ = 0;
    sc_core::sc_event admission_event_;
    sc_core::sc_event response_event_;
};

}  // namespace nearsim
