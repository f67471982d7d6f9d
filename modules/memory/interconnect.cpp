#include "nearsim/modules/memory/interconnect.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto interconnect_type = register_block<Interconnect>(
    "interconnect", "memory", "A shared bus with an address map, arbitration and back-pressure");

const auto memory_controller_type = register_block<Interconnect>(
    "memory_controller", "memory",
    "Merges an accelerator's memory traffic into one socket: an interconnect with zero default latency",
    make_zero_latency_config());

bool is_valid_address_map(std::vector<Interconnect::Region> map) {
    std::ranges::sort(map, {}, &Interconnect::Region::base);
    const auto overlap = [](const auto& low, const auto& high) { return low.base + low.size > high.base; };
    return !map.empty() && map.size() <= 64 && std::ranges::adjacent_find(map, overlap) == map.end();
}

/// Forwards a debug transaction. If the target ignores BulkAccess, fills in the DMI latency instead, so that
/// the bus can add its own counts and latency.
unsigned forward_debug(Initiator& output, Payload& payload) {
    auto* bulk = payload.get_extension<BulkAccess>();
    if (bulk == nullptr) return output.socket->transport_dbg(payload);
    const Address address = payload.get_address();
    if (!output.has_dmi_grant(bulk->write, address)) output.socket->transport_dbg(payload);
    if (bulk->latency_kind != BulkAccess::LatencyKind::none) return 0;
    if (const std::optional<Tick> duration = output.get_dmi_latency(bulk->write, address, bulk->bytes)) {
        bulk->latency_kind = BulkAccess::LatencyKind::fixed_latency;
        bulk->duration = *duration;
    }
    return 0;
}

}  // namespace

void Interconnect::Region::declare(Parameters& parameters) {
    parameters.number("base", base, {0, 0x1p62}, "B", "Base address; the output sees it as address 0");
    parameters.number("size", size, {1, 0x1p62}, "B", "Size of the region");
}

void Interconnect::Config::declare(Parameters& parameters) {
    parameters.add_section_list("map", map, "Address map, with one region per output");
    parameters.number("width", width, {0, 4096}, "B", "Bus width in bytes per cycle; 0 is unlimited");
    parameters.number("latency", latency, {0, 10000}, "cycles", "Latency added to each request");
    parameters.number("depth", depth, {1, 4096}, "", "Maximum number of outstanding requests");
    parameters.choice("arbitration", arbitration, {"round_robin", "fixed"},
                      "Arbitration policy; fixed gives priority to the initiator bound first");
    parameters.rule(
        "map", [this] { return is_valid_address_map(map); }, "must have 1 to 64 non-overlapping regions");
}

Interconnect::Interconnect(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      in(*this, {"in", memory_protocol, "From the initiators"}, make_behaviour(config)),
      config_(config) {
    for (const Region& region : config.map) {
        const std::string suffix = config.map.size() == 1 ? "" : std::to_string(out.size());
        out.emplace_back(*this, Socket::Spec{"out" + suffix, memory_protocol, "To the target of one region"});
        out.back().on_invalidate = [this, region](Address first, Address last) {
            if (first >= region.size) return;
            in.invalidate_dmi(region.base + first, region.base + std::min(last, region.size - 1));
        };
    }
}

Target::Behaviour Interconnect::make_behaviour(const Config& config) {
    return {
        .step =
            [this](Payload& payload, Tick start) {
                if (should_warn_of_queueing_) warn_of_queueing();
                Initiator& output = route_request(payload);
                const Tick response_time =
                    output.send_blocking(payload, occupy_bus(payload.get_data_length(), start));
                // A step that sets no status counts as successful, but here no target handled the request.
                if (payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE)
                    throw BusError(tlm::TLM_INCOMPLETE_RESPONSE);
                return response_time;
            },
        .depth = config.depth,
        .arbitration = config.arbitration,
        .accept =
            [this](Target::Request request, Tick now) {
                Initiator& output = route_request(*request.payload);
                output.send_nonblocking(*request.payload, occupy_bus(request.payload->get_data_length(), now),
                                        [this, link = request.link](Payload& payload, Tick time) {
                                            in.respond({&payload, link}, time);
                                        });
            },
        .ready =
            [this](const Payload& /*payload*/) {
                if (busy_until_ <= get_kernel_time()) return true;
                in.retry(busy_until_);
                return false;
            },
        .get_dmi = [this](Payload& payload, tlm::tlm_dmi& dmi) { return grant_dmi(payload, dmi); },
        .debug_transport = [this](Payload& payload) { return handle_debug_transport(payload); },
    };
}

void Interconnect::warn_of_queueing() {
    should_warn_of_queueing_ = false;
    add_warning(
        fmt::format("requests queue at width={} B, depth={}; queueing delay is not modelled with timing=lt; "
                    "set timing=at",
                    config_.width, config_.depth));
}

int Interconnect::find_region(Address address, uint64_t length) const {
    for (int index = 0; const Region& region : config_.map) {
        const uint64_t offset = address - region.base;
        if (offset < region.size && length <= region.size - offset) return index;
        ++index;
    }
    return -1;
}

Initiator& Interconnect::route_request(Payload& payload) {
    const int index = find_region(payload.get_address(), payload.get_data_length());
    if (index < 0) throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    payload.set_address(payload.get_address() - config_.map[index].base);
    return out[index];
}

Tick Interconnect::compute_occupancy(uint64_t bytes) const {
    return config_.width == 0 ? 0 : clock().ticks(ceil_div(bytes, config_.width));
}

void Interconnect::record_traffic(uint64_t bytes, uint64_t access_count) {
    requests += access_count;
    words += access_count * ceil_div(bytes, 8);
    busy += access_count * compute_occupancy(bytes);
}

Tick Interconnect::occupy_bus(uint64_t bytes, Tick start) {
    record_traffic(bytes, 1);
    if (config_.width == 0) return start + clock().ticks(config_.latency);
    busy_until_ = std::max(start, busy_until_) + compute_occupancy(bytes);
    return busy_until_ - clock().period + clock().ticks(config_.latency);
}

bool Interconnect::grant_dmi(Payload& payload, tlm::tlm_dmi& dmi) {
    const int index = find_region(payload.get_address(), 0);
    if (index < 0) {
        dmi.set_start_address(payload.get_address());
        dmi.set_end_address(payload.get_address());
        return false;
    }
    const Region& region = config_.map[index];
    payload.set_address(payload.get_address() - region.base);
    const bool granted = out[index].socket->get_direct_mem_ptr(payload, dmi);
    dmi.set_start_address(region.base + dmi.get_start_address());
    dmi.set_end_address(region.base + std::min<Address>(dmi.get_end_address(), region.size - 1));
    return granted;
}

unsigned Interconnect::handle_debug_transport(Payload& payload) {
    const int index = find_region(payload.get_address(), 0);
    if (index < 0) return 0;
    const Region& region = config_.map[index];
    const unsigned requested_length = payload.get_data_length();
    payload.set_address(payload.get_address() - region.base);
    payload.set_data_length(std::min<uint64_t>(requested_length, region.size - payload.get_address()));
    const unsigned copied = forward_debug(out[index], payload);
    payload.set_data_length(requested_length);

    auto* bulk = payload.get_extension<BulkAccess>();
    if (bulk != nullptr && bulk->latency_kind != BulkAccess::LatencyKind::none) {
        record_traffic(bulk->bytes, bulk->count);
        bulk->duration += clock().ticks(config_.latency) +
                          std::max(compute_occupancy(bulk->bytes), clock().period) - clock().period;
    }
    return copied;
}

Bill Interconnect::inventory() const {
    const double bits = 8.0 * (config_.width == 0 ? 64 : config_.width) + 64;
    return {{"register_bit", bits * (1 + config_.latency)},
            {"mux_bit", bits * static_cast<double>(1 + out.size())},
            {"comparator", 2.0 * static_cast<double>(out.size()), 48}};
}

Bill Interconnect::critical_path() const { return {{"register_bit"}, {"comparator", 1, 48}, {"mux_bit", 3}}; }

}  // namespace nearsim
