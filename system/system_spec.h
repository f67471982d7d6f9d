#pragma once

#include "nearsim/system/block_spec.h"

namespace nearsim {

/// A link from an initiator socket to a target socket.
struct LinkSpec {
    struct Endpoint {
        std::string block;
        std::string socket;

        std::string to_string() const { return block + "." + socket; }
    };

    Endpoint from;
    Endpoint to;
    SourceLocation location;
};

/// A graph of blocks and links: a `system:` section, or what a `hardware:` section expands to.
struct SystemSpec {
    double clock_hz = 500e6;
    uint64_t base = 0;
    bool slowdowns = true;
    bool is_clock_specified = false;  ///< set if `hardware.clock` is given; otherwise Hardware may choose it
    std::vector<BlockSpec> blocks;
    std::vector<LinkSpec> links;
    /// Sockets, as "block.socket", that the enclosing module binds.
    std::vector<std::string> external_sockets;

    void declare(Parameters& parameters);
    void declare_clock(Parameters& parameters);
    Node write(bool expanded);

    void add(const BlockSpec& block) { blocks.push_back(block); }
    /// Replaces the block of the same name, and keeps its links.
    void replace(const BlockSpec& block);
    /// Adds each of `candidates` whose two blocks exist.
    void connect_existing(std::initializer_list<std::pair<std::string, std::string>> candidates);
    /// Adds a link. `from` and `to` have the form "block.socket".
    void connect(const std::string& from, const std::string& to);

    size_t get_block_index(const std::string& block) const;
    /// Returns the sorted indices of the blocks reachable from `block`, including `block` itself.
    std::vector<size_t> find_reachable_blocks(size_t block) const;
    /// Returns the index of the block bound to `socket`, or std::nullopt if the socket is unconnected.
    std::optional<size_t> find_target(size_t block, const std::string& socket) const;
    /// Returns the indices of the blocks that are reachable through `socket` and have no outgoing links.
    std::vector<size_t> find_leaf_targets(size_t block, const std::string& socket) const;
};

}  // namespace nearsim
