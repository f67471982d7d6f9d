#include <gmock/gmock.h>

#include "nearsim/core/error.h"
#include "nearsim/core/policy.h"
#include "nearsim/core/prices.h"
#include "nearsim/core/yaml.h"
#include "support/files.h"

namespace nearsim::test {
namespace {

struct CoinPolicy : BlockPolicy {
    static constexpr const char* kind = "coin";
    struct Config {
        unsigned bias = 1;
        void declare(Parameters& parameters) {
            parameters.number("bias", bias, {0, 9}, "", "Bias of the coin");
        }
    };
    CoinPolicy(Block& /*block*/, const Config& /*config*/) {}
};

TEST(Extension, SelectsPolicyByNameAndReadsItsParameters) {
    register_policy<CoinPolicy>("loaded", "Test policy");
    PolicyChoice choice("coin", "fair"), other("die", "six");
    const Parameter key = choice.key("toss", "");
    const auto read_and_serialize = [&](const std::string& text) {
        key.read(parse_yaml(text, {"text", 1, {}}));
        return to_yaml(key.write());
    };
    EXPECT_EQ(key.allowed, "fair, loaded");
    EXPECT_EQ(read_and_serialize("loaded"), "type: loaded\nbias: 1\n");
    EXPECT_EQ(read_and_serialize("{bias: 3}"), "type: loaded\nbias: 3\n");
    EXPECT_EQ(read_and_serialize("{type: fair}"), "fair\n");
    for (const char* invalid : {"{bias: 3}", "loded", "[loaded]", "", "{type: loaded, bais: 1}"})
        EXPECT_THROW(read_and_serialize(invalid), InputError) << invalid;
    EXPECT_THROW(other.key("roll", "").read(Node::make_scalar("loaded")), InputError);
}

TEST(Extension, RejectsDuplicateRegistration) {
    EXPECT_THROW(Registry<BlockType>({"topk", "knn", "Another", {}}), std::logic_error);
}

TEST(Extension, OwnPricesAreScaledAndOverriddenByTechnologyTable) {
    const Registry<OwnPrices> prices({"test", "lamp: {source: s, node_nm: 90, energy_pj: 8}"});
    EXPECT_EQ(Technology(Node::make_scalar("45nm_lstp")).compute_cost({{"lamp"}}).energy_pj, 4);
    const ScratchDirectory scratch;
    const auto table =
        scratch.write("t.yaml", "extends: 45nm_hp\nprices: {lamp: {source: t, energy_pj: 1}}\n");
    EXPECT_EQ(Technology(Node::make_scalar(table)).compute_cost({{"lamp"}}).energy_pj, 1);
}

}  // namespace
}  // namespace nearsim::test
