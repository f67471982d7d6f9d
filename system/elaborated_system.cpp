#include "nearsim/system/elaborated_system.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/link_monitor.h"
#include "nearsim/tlm/target.h"

namespace nearsim {
namespace {

Socket& find_socket(const Block& block, const LinkSpec& link, const LinkSpec::Endpoint& endpoint,
                    Socket::Role role) {
    std::vector<std::string> names;
    for (Socket* socket : block.sockets) {
        names.push_back(socket->name);
        if (socket->name != endpoint.socket) continue;
        if (socket->role == role) return *socket;
        link.location.fail(fmt::format("a link must go from an initiator to a target, but {} is {}",
                                       endpoint.to_string(),
                                       role == Socket::Role::target ? "an initiator" : "a target"));
    }
    link.location.fail(
        fmt::format("block '{}': {}", endpoint.block, format_unknown_name("socket", endpoint.socket, names)));
}

void check_payload_formats(const LinkSpec& link, const Socket& from, const Socket& to) {
    if (from.formats.empty() || to.formats.empty()) return;
    if (std::ranges::find_first_of(from.formats, to.formats) != from.formats.end()) return;
    const PayloadFormat &sent = from.formats.front(), &expected = to.formats.front();
    link.location.fail(fmt::format("{} sends {} bytes per sample ({}), but {} expects {} ({})",
                                   link.from.to_string(), sent.bytes, sent.content, link.to.to_string(),
                                   expected.bytes, expected.content));
}

}  // namespace

ElaboratedSystem::ElaboratedSystem(const SystemSpec& spec, const Context& context,
                                   const LinkOptions& link_options)
    : link_options_(link_options), seed_(context.seed) {
    for (const BlockSpec& block : spec.blocks) {
        Context block_context = context;
        if (block.timing != BlockSpec::TimingLevel::system)
            block_context.timing = block.timing == BlockSpec::TimingLevel::at ? Timing::at : Timing::lt;
        accounts.emplace_back(
            *blocks.emplace_back(block.create(block_context, link_options.stalls.probability)));
    }
    resolve_links(spec);
}

ElaboratedSystem::~ElaboratedSystem() = default;

void ElaboratedSystem::resolve_links(const SystemSpec& spec) {
    std::set<const Socket*> connected;
    for (const LinkSpec& link : spec.links) {
        const size_t from_index = spec.get_block_index(link.from.block),
                     to_index = spec.get_block_index(link.to.block);
        Socket& from = find_socket(*blocks.at(from_index), link, link.from, Socket::Role::initiator);
        Socket& to = find_socket(*blocks.at(to_index), link, link.to, Socket::Role::target);
        if (from.protocol != to.protocol) {
            link.location.fail(fmt::format("{} uses protocol '{}', but {} expects '{}'",
                                           link.from.to_string(), from.protocol, link.to.to_string(),
                                           to.protocol));
        }
        if (!connected.insert(&from).second)
            link.location.fail(link.from.to_string() + " is connected twice");
        if (std::ranges::binary_search(spec.find_reachable_blocks(to_index), from_index))
            link.location.fail(
                fmt::format("{} to {} is part of a loop", link.from.to_string(), link.to.to_string()));
        check_payload_formats(link, from, to);
        connected.insert(&to);
        add_link(dynamic_cast<Initiator&>(from), dynamic_cast<Target&>(to));
    }
    for (size_t index = 0; index < blocks.size(); ++index) {
        for (const Socket* socket : blocks[index]->sockets) {
            if (socket->requirement == Socket::Requirement::optional || connected.contains(socket)) continue;
            const std::string endpoint = spec.blocks[index].name + "." + socket->name;
            if (!std::ranges::contains(spec.external_sockets, endpoint))
                spec.blocks[index].location.fail(endpoint + " is not connected");
        }
    }
}

void ElaboratedSystem::bind_links(Recorder* recorder) {
    const LinkOptions::Stalls& stalls = link_options_.stalls;
    for (const auto& [from, to] : std::exchange(unbound_links_, {})) {
        if (!link_options_.check && recorder == nullptr && stalls.probability == 0) {
            from->socket.bind(to->socket);
            continue;
        }
        const LinkMonitor::Options options{fmt::format("{} -> {}", from->socket.name(), to->socket.name()),
                                           link_options_.check,
                                           recorder,
                                           stalls.probability,
                                           stalls.max_cycles,
                                           from->owner.clock().period,
                                           seed_};
        const std::string name = fmt::format("link-{}", monitors_.size());
        LinkMonitor& monitor = *monitors_.emplace_back(std::make_unique<LinkMonitor>(name.c_str(), options));
        from->socket.bind(monitor.in);
        monitor.out.bind(to->socket);
    }
}

void ElaboratedSystem::finish_monitors() const {
    for (const auto& monitor : monitors_) monitor->finish();
}

}  // namespace nearsim
