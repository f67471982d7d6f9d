#include <gtest/gtest.h>

#include <cmath>

#include "nearsim/algorithms/random.h"
#include "nearsim/core/paths.h"
#include "nearsim/core/presets.h"
#include "nearsim/core/quantity.h"
#include "nearsim/core/technology.h"
#include "nearsim/core/yaml.h"
#include "support/files.h"

namespace nearsim::test {
namespace {

TEST(Quantity, ParsesNumberFormatsAndUnits) {
    EXPECT_EQ(parse_quantity("010", ""), 10);
    EXPECT_EQ(parse_quantity("1e6", ""), 1'000'000);
    EXPECT_EQ(parse_quantity("1_000", ""), 1000);
    EXPECT_EQ(parse_quantity("0x40", "B"), 64);
    EXPECT_EQ(parse_quantity("64 KiB", "B"), 65536);
    EXPECT_EQ(parse_quantity("800MHz", "Hz"), 8e8);
    EXPECT_EQ(parse_quantity("1.1 us", "ns"), 1100);
    EXPECT_EQ(parse_quantity("37.5 kbit", "bit"), 37500);
    for (const char* invalid : {"", "x", "1,5", "nan", "inf", "1 2", "5 MHz", "1e", "64 kb"})
        EXPECT_FALSE(parse_quantity(invalid, "B")) << invalid;
}

TEST(Quantity, FormatAndParseRoundTripExactly) {
    Random random(1);
    for (int i = 0; i < 2000; ++i) {
        const char* unit = std::array{"", "B", "Hz", "ns"}[i % 4];
        const double real = std::ldexp(random.next_uniform(), static_cast<int>(random.next_below(80)) - 20);
        EXPECT_EQ(static_cast<double>(parse_quantity(format_quantity(real, unit), unit).value_or(-1)), real);
        const uint64_t integer = random.next_below(1 << 20) << random.next_below(30);
        EXPECT_EQ(parse_quantity(format_quantity(integer, unit), unit), integer);
    }
}

TEST(Yaml, ExplicitKeysAndEarlierMergesTakePrecedence) {
    const Node node =
        parse_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n", {"text", 1, {}});
    EXPECT_EQ(to_yaml(*node.find("c")), "x: 3\ny: 1\nz: 2\n");
}

TEST(Yaml, ExtendsMergesMapsAndResolvesPathsPerFile) {
    const ScratchDirectory scratch;
    scratch.write("base/b.yaml", "\xEF\xBB\xBFm:\r\n  kept: here.csv\r\n  list: [1, 2]\r\n");
    const Node node =
        resolve_extends("", load_yaml(scratch.write("top.yaml", "extends: base/b.yaml\nm: {list: [3]}\n")));
    EXPECT_EQ(to_yaml(node), "m:\n  kept: here.csv\n  list: [3]\n");
    EXPECT_EQ(read_path(node.nearest("m.kept")), scratch / "base/here.csv");
}

TEST(Paths, ExpandEnvironmentVariablesAndRoundTrip) {
    setenv("NEARSIM_TEST_DIRECTORY", "/a ${b}: #c", 1);
    const auto path = read_path(Node::make_scalar("${NEARSIM_TEST_DIRECTORY}/d.ply"));
    EXPECT_EQ(path, "/a ${b}: #c/d.ply");
    EXPECT_EQ(read_path(parse_yaml(to_yaml(write_path(path)), {})), path);
}

TEST(Technology, InterpolatesOnLogAxesAndScalesByNode) {
    const Technology table;
    EXPECT_DOUBLE_EQ(table.compute_cost({{"sram_read", 2, 32 << 10}}).energy_pj, 2 * 14.9);
    EXPECT_DOUBLE_EQ(table.compute_cost({{"sram_read", 1, 64 << 10}}).energy_pj, std::sqrt(14.9 * 33.0));
    EXPECT_DOUBLE_EQ(table.compute_cost({{"adder", 1, 64}}).energy_pj, 0.2);
    const Cost driver = table.compute_cost({{"dac"}});
    EXPECT_DOUBLE_EQ(driver.energy_pj, 0.42 * 45 / 32);
    EXPECT_DOUBLE_EQ(driver.area_um2, 0.17 * 45 / 32 * 45 / 32);
    EXPECT_DOUBLE_EQ(
        Technology(Node::make_scalar("45nm_lstp")).compute_cost({{"sram", 1, 1 << 20}}).leakage_uw, 17.7);
}

}  // namespace
}  // namespace nearsim::test
