#include "nearsim/system/system_spec.h"

#include <fmt/format.h>

#include <algorithm>

namespace nearsim {
namespace {

constexpr size_t max_blocks = 512;

/// Block names are used unescaped in waveforms, tables and file names.
bool is_identifier(const std::string& name) {
    const auto is_allowed = [](unsigned char character) {
        return std::isalnum(character) != 0 || character == '_';
    };
    return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, is_allowed);
}

LinkSpec::Endpoint read_endpoint(const Node& node, const std::vector<BlockSpec>& blocks) {
    const size_t dot = node.text.find('.');
    if (dot == std::string::npos) node.fail(fmt::format("expected block.socket, not '{:.60}'", node.text));
    LinkSpec::Endpoint end{node.text.substr(0, dot), node.text.substr(dot + 1)};
    std::vector<std::string> names(blocks.size());
    std::ranges::transform(blocks, names.begin(), &BlockSpec::name);
    if (!std::ranges::contains(names, end.block)) node.fail(format_unknown_name("block", end.block, names));
    return end;
}

std::vector<BlockSpec> read_blocks(const Node& node) {
    if (node.kind != Node::Kind::map) node.fail("'blocks' must be a map from names to blocks");
    if (node.keys.size() > max_blocks) node.fail(fmt::format("more than {} blocks", max_blocks));
    std::vector<BlockSpec> blocks(node.keys.size());
    for (size_t i = 0; i < blocks.size(); ++i) {
        Node values = node.items[i];
        blocks[i].name = node.keys[i];
        if (!is_identifier(blocks[i].name))
            values.fail(
                fmt::format("block name '{:.80}' must consist of 1 to 64 letters, digits or underscores",
                            blocks[i].name));
        blocks[i].workload = values.extract("workload");
        blocks[i].read_with_type(values);
    }
    return blocks;
}

Node write_blocks(std::vector<BlockSpec>& blocks, bool expanded) {
    Node node = Node::make_map();
    for (BlockSpec& block : blocks) {
        Node& values = node.put(block.name, block.write_with_type(expanded));
        if (block.workload.kind != Node::Kind::null) values.put("workload", block.workload);
    }
    return node;
}

}  // namespace

void SystemSpec::declare_clock(Parameters& parameters) {
    parameters.number("clock", clock_hz, {1e5, 1e11}, "Hz",
                      "Clock frequency of all blocks; the period is rounded to 1 ps");
}

void SystemSpec::declare(Parameters& parameters) {
    declare_clock(parameters);
    parameters.number("base", base, {0, 0x1p62}, "B", "Base address of the workloads' data");
    parameters.flag(
        "slowdowns", slowdowns,
        "Also simulate each accelerator that shares a memory in isolation, and report its slowdown");
    parameters.add({"blocks",
                    "NAME: {type: TYPE, ...} or {preset: PRESET, ...}; an accelerator may add `workload`",
                    "map", [this](const Node& node) { blocks = read_blocks(node); },
                    [this] { return write_blocks(blocks, false); }});
    const auto read_links = [this](const Node& node) {
        if (node.kind != Node::Kind::list) node.fail("'connect' must be a list of pairs");
        if (node.items.size() > 8 * max_blocks) node.fail(fmt::format("more than {} links", 8 * max_blocks));
        for (const Node& pair : node.items) {
            if (pair.kind != Node::Kind::list || pair.items.size() != 2)
                pair.fail("a link must be [from.socket, to.socket]");
            links.push_back(
                {read_endpoint(pair.items[0], blocks), read_endpoint(pair.items[1], blocks), pair.location});
        }
    };
    const auto write_links = [this] {
        Node node = Node::make_list();
        for (const LinkSpec& link : links) {
            node.items.push_back(Node::make_list(
                {Node::make_scalar(link.from.to_string()), Node::make_scalar(link.to.to_string())}));
        }
        return node;
    };
    parameters.add({"connect", "[initiator block.socket, target block.socket]", "list of pairs", read_links,
                    write_links});
}

Node SystemSpec::write(bool expanded) {
    Node node = Parameters::from_config(*this).write();
    node.put("blocks", write_blocks(blocks, expanded));
    return node;
}

void SystemSpec::connect(const std::string& from, const std::string& to) {
    const LinkSpec::Endpoint target = read_endpoint(Node::make_scalar(to), blocks);
    links.push_back({read_endpoint(Node::make_scalar(from), blocks), target,
                     blocks[get_block_index(target.block)].location});
}

void SystemSpec::replace(const BlockSpec& block) {
    const size_t index = get_block_index(block.name);
    if (index == blocks.size())
        block.fail("cannot replace a block, because the system has none of that name");
    blocks[index] = block;
}

void SystemSpec::connect_existing(std::initializer_list<std::pair<std::string, std::string>> candidates) {
    const auto exists = [this](const std::string& endpoint) {
        return get_block_index(endpoint.substr(0, endpoint.find('.'))) < blocks.size();
    };
    for (const auto& [from, to] : candidates) {
        if (exists(from) && exists(to)) connect(from, to);
    }
}

size_t SystemSpec::get_block_index(const std::string& block) const {
    return std::ranges::find(blocks, block, &BlockSpec::name) - blocks.begin();
}

std::optional<size_t> SystemSpec::find_target(size_t block, const std::string& socket) const {
    for (const LinkSpec& link : links) {
        if (link.from.block == blocks[block].name && link.from.socket == socket)
            return get_block_index(link.to.block);
    }
    return std::nullopt;
}

std::vector<size_t> SystemSpec::find_leaf_targets(size_t block, const std::string& socket) const {
    const std::optional<size_t> target = find_target(block, socket);
    std::vector<size_t> leaves = target ? find_reachable_blocks(*target) : std::vector<size_t>{};
    std::erase_if(leaves, [this](size_t end) { return find_reachable_blocks(end).size() > 1; });
    return leaves;
}

std::vector<size_t> SystemSpec::find_reachable_blocks(size_t block) const {
    std::vector<size_t> reached{block};
    for (size_t next = 0; next < reached.size(); ++next) {
        for (const LinkSpec& link : links) {
            if (link.from.block != blocks[reached[next]].name) continue;
            const size_t target = get_block_index(link.to.block);
            if (!std::ranges::contains(reached, target)) reached.push_back(target);
        }
    }
    std::ranges::sort(reached);
    return reached;
}

}  // namespace nearsim
