#include <gmock/gmock.h>

#include "support/command.h"

namespace nearsim::test {
namespace {

void expect_rejected(const std::string& text, const std::string& message,
                     const StringList& extra_arguments = {}) {
    const ScratchDirectory scratch;
    scratch.write("three.csv", "1,2\n3,4\n5,6\n");
    scratch.write("xy.csv", "x,y\n1,2\n");
    scratch.write("yx.csv", "y,x\n2,1\n");
    scratch.write("prices.yaml", "prices: {gate: {source: mine, energy_pj: 1}}\n");
    const ProcessResult result =
        run_nearsim(StringList{"check", scratch.write("s.yaml", text)} + extra_arguments);
    EXPECT_EQ(result.status, 2) << text;
    EXPECT_THAT(result.err, testing::HasSubstr(message));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
}

TEST(InvalidScenario, RejectsInvalidKeysAndValues) {
    expect_rejected("k: 3\nhardware:\n  array: {lane: 3}\n",
                    "s.yaml:3: unknown key 'lane'; did you mean 'lanes'?");
    expect_rejected("k: 3\nseed: 1\nk: 4\n", "s.yaml:3: duplicate key 'k', first defined at ");
    expect_rejected("k: eight\n", "s.yaml:1: 'k' must be an integer");
    expect_rejected("k: 2.5\n", "not '2.5'");
    expect_rejected("k: 0x1p3\n", "not '0x1p3'");
    expect_rejected("k:\n", "not empty");
    expect_rejected("hardware: {clock: 5 KiB}\n", "'clock' must be");
    expect_rejected("hardware: {array: {bits: 33}}\n", "from 1 to 32");
    expect_rejected("hardware: {array: {bound: intervall}}\n", "did you mean 'interval'?");
    expect_rejected("hardware: {threshold: {running_mean: {multiplier: 1.1}}}\n", "multiple of 1/16");
    expect_rejected("hardware: {memory: {preset: ddr4_2401}}\n", "did you mean 'ddr4_2400'?");
    expect_rejected("version: 2\n", "version 1");
    expect_rejected("hardware: {memory: {preset: ddr4}}\n", "did you mean 'ddr4_2400'");
    expect_rejected("hardware: {array: 32}\n", "`nearsim describe bdu_array` lists");
    expect_rejected("pipeline: kn\n", "did you mean 'knn'?");
    expect_rejected("k: 3\n", "--set hardware.arry.lanes: unknown key 'arry'",
                    {"--set", "hardware.arry.lanes=3"});
    expect_rejected("k: 3\n", "expected KEY=VALUE", {"--set", "k"});
}

TEST(InvalidScenario, RejectsInvalidYamlDocuments) {
    expect_rejected("k: [1\n", "not valid YAML");
    expect_rejected("", "a scenario must be a map");
    expect_rejected("k: 1\n---\nk: 2\n", "s.yaml:3: a second YAML document");
    expect_rejected("extends: s.yaml\n", "cycle");
    expect_rejected("extends: none.yaml\n", "none.yaml does not exist");
    expect_rejected("k: &a [*a]\n", "recursive alias");
    expect_rejected("k: 1\n---\n,", "s.yaml:3: not valid YAML: a stray comma");
    expect_rejected("k: 1\n", "--set k: not valid YAML", {"--set", "k=,"});
    expect_rejected("k: 1\rseed: x\r", "s.yaml:2: 'seed' must be");
    expect_rejected("\"\\e[2J\": 1\n", "unknown key '?[2J'");
}

TEST(InvalidScenario, RejectsInvalidData) {
    const std::string three_references = "data: {reference: {path: three.csv}}\n";
    expect_rejected(three_references + "k: 4\n",
                    "s.yaml:2: k=4 is out of range [1, 3] (the number of references)");
    expect_rejected(three_references + "k: 0\n", "k=0 is out of range [1, 3] (the number of references)");
    expect_rejected(three_references, "3 dimensions, the references have 2",
                    {"--set", "data.queries.generate.kind=drift"});
    expect_rejected("hardware:\n  memory: {preset: sram, size: 1 KiB}\n",
                    "s.yaml:2: 'memory' has a capacity of 1024 bytes");
    expect_rejected("data: {reference: {path: xy.csv}, queries: {path: yx.csv}}\nk: 1\n",
                    "column 'y' has index");
    expect_rejected("data: {reference: {path: none.ply}}\n", "none.ply");
    expect_rejected("data: {reference: {path: '${NEARSIM_UNSET}/a.ply'}}\n", "NEARSIM_UNSET is not set");
    expect_rejected("data: {reference: {path: three.csv, generate: {}}}\n", "mutually exclusive");
    expect_rejected("data: {queries: {path: three.csv}}\n", "requires 'data.reference'");
    expect_rejected(three_references + "k: 1\ntechnology: prices.yaml\n",
                    "s.yaml:3: technology 'prices.yaml' has no entry for component");
    expect_rejected("hardware: {scratchpad: {size: 500}, controller: {dataflow: tiles_outermost}}\n",
                    "768 bytes");
}

TEST(InvalidScenario, RejectsInvalidSystemTopologies) {
    const std::string blocks =
        "system:\n  blocks:\n    c: {type: knn_controller}\n    a: {type: bdu_array}\n    t: {type: topk}\n  "
        "  m: {preset: ideal}\n";
    const std::string partial_connections =
        "  connect:\n    - [c.array, a.control]\n    - [c.topk, t.control]\n    - [c.dma, m.in]\n    - "
        "[a.memory, m.in]\n";
    expect_rejected(blocks + partial_connections, "s.yaml:4: a.out is not connected");
    expect_rejected(blocks + partial_connections + "    - [a.out, m.in]\n",
                    "s.yaml:12: a.out uses protocol 'knn_offers', but m.in expects 'memory'");
    expect_rejected(blocks + partial_connections + "    - [t.in, a.out]\n", "t.in is a target");
    expect_rejected(blocks + partial_connections + "    - [a.outt, t.in]\n", "did you mean 'out'?");
    expect_rejected(blocks + partial_connections + "    - [a.out, u.in]\n", "unknown block 'u'");
    expect_rejected(blocks + partial_connections + "    - [a.memory, m.in]\n", "connected twice");
    expect_rejected(blocks + "    x: {type: topk}\n" + partial_connections,
                    "'x' is not connected to any accelerator");
    expect_rejected(blocks + "    '=x y': {type: topk}\n", "letters, digits or underscores");
    expect_rejected(blocks + "hardware: {}\n", "mutually exclusive");
    const std::string all_connections = partial_connections + "    - [a.out, t.in]\n";
    expect_rejected(blocks + "    s: {type: sram}\n" + all_connections + "    - [a.local, s.in]\n",
                    "or neither");
    expect_rejected(blocks +
                        "    n: {preset: ideal}\n  connect: [[c.array, a.control], [c.topk, t.control], "
                        "[a.out, t.in], [c.dma, m.in], [a.memory, n.in]]\n",
                    "s.yaml:4: block 'a' must reach 'm'");
    expect_rejected("system: {blocks: {m: {preset: ideal}}}\n", "no block is of type 'knn_controller'");
}

}  // namespace
}  // namespace nearsim::test
