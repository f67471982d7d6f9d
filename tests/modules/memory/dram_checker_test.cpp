#include <gmock/gmock.h>

#include "nearsim/core/error.h"
#include "nearsim/modules/memory/dram/command_checker.h"

namespace nearsim::dram {
namespace {

// DDR4-2400 with two ranks. Banks 0 to 3 share a group, 4 is in the next, and 16 is in the other rank.
Command act(Cycle cycle, uint32_t bank) { return {cycle, Operation::activate, Bank{bank}, Row{7}}; }
Command rd(Cycle cycle, uint32_t bank) { return {cycle, Operation::read, Bank{bank}, Row{7}}; }
Command wr(Cycle cycle, uint32_t bank) { return {cycle, Operation::write, Bank{bank}, Row{7}}; }
Command rda(Cycle cycle, uint32_t bank) { return {cycle, Operation::read, Bank{bank}, Row{7}, true}; }
Command wra(Cycle cycle, uint32_t bank) { return {cycle, Operation::write, Bank{bank}, Row{7}, true}; }
Command pre(Cycle cycle, uint32_t bank) { return {cycle, Operation::precharge, Bank{bank}}; }
Command prea(Cycle cycle) { return {cycle, Operation::precharge_all, Bank{0}}; }
Command refresh(Cycle cycle) { return {cycle, Operation::refresh, Bank{0}}; }

std::string check_commands(const std::vector<Command>& commands) {
    Config config;
    config.organisation.ranks = 2;
    CommandChecker checker(config, "memory");
    try {
        for (const Command& command : commands) checker(command);
    } catch (const CheckError& error) {
        return error.what();
    }
    return "legal";
}

TEST(DramChecker, EnforcesEachTimingRuleCycleAccurately) {
    // In each case the last command is at its earliest legal cycle, computed from the datasheet timings.
    const std::vector<std::pair<std::string, std::vector<Command>>> cases{
        {"one command per cycle", {act(0, 0), act(1, 16)}},
        {"tRCD", {act(0, 0), rd(17, 0)}},
        {"tRCD", {act(0, 0), wr(17, 0)}},
        {"tRAS", {act(0, 0), pre(39, 0)}},
        {"tRAS", {act(0, 5), prea(39)}},
        {"tRP", {act(0, 0), pre(50, 0), act(67, 0)}},
        {"tRP", {act(0, 5), prea(50), refresh(67)}},
        {"tRP", {act(0, 0), rda(17, 0), act(39 + 17, 0)}},
        {"tRP", {act(0, 0), rda(50, 0), act(50 + 9 + 17, 0)}},
        {"tRP", {act(0, 0), wra(50, 0), act(50 + 12 + 4 + 18 + 17, 0)}},
        {"tRTP", {act(0, 0), rd(50, 0), pre(59, 0)}},
        {"tWR", {act(0, 0), wr(50, 0), pre(50 + 12 + 4 + 18, 0)}},
        {"tRRD_L", {act(0, 0), act(6, 1)}},
        {"tRRD_S", {act(0, 0), act(4, 4)}},
        {"tFAW", {act(0, 0), act(4, 4), act(8, 8), act(12, 12), act(26, 1)}},
        {"tCCD_L", {act(0, 0), act(6, 1), rd(50, 0), rd(56, 1)}},
        {"tCCD_S", {act(0, 0), act(4, 4), wr(50, 0), wr(54, 4)}},
        {"tWTR_L", {act(0, 0), wr(50, 0), rd(50 + 12 + 4 + 9, 0)}},
        {"tWTR_S", {act(0, 0), act(4, 4), wr(50, 0), rd(50 + 12 + 4 + 3, 4)}},
        {"read-to-write turnaround", {act(0, 0), rd(50, 0), wr(50 + 17 + 4 + 2 - 12, 0)}},
        {"two bursts overlap", {act(0, 0), act(1, 16), wr(50, 0), wr(54, 16)}},
        {"tRTRS", {act(0, 0), act(1, 16), rd(50, 0), rd(55, 16)}},
        {"tRFC", {refresh(0), act(420, 3)}},
        {"tRFC", {refresh(0), refresh(420)}},
    };
    for (auto [rule, commands] : cases) {
        EXPECT_EQ(check_commands(commands), "legal") << rule;
        --commands.back().cycle;
        EXPECT_THAT(check_commands(commands), testing::HasSubstr("rule: " + rule));
    }
}

TEST(DramChecker, EnforcesEachStateRule) {
    const std::vector<std::pair<std::string, std::vector<Command>>> cases{
        {"bank index out of range", {act(0, 32)}},
        {"a row is already open", {act(0, 0), act(100, 0)}},
        {"the row is not open", {rd(100, 0)}},
        {"the row is not open", {act(0, 0), {100, Operation::write, Bank{0}, Row{8}}}},
        {"the row is not open", {act(0, 0), rda(50, 0), rd(100, 0)}},
        {"refresh with a row open", {act(0, 9), refresh(100)}},
        {"tREFI", {act(9 * 9360 + 1, 0)}},
    };
    for (const auto& [rule, commands] : cases)
        EXPECT_THAT(check_commands(commands), testing::HasSubstr(rule));
    EXPECT_EQ(check_commands({act(Cycle{9} * 9360, 0)}), "legal");
}

}  // namespace
}  // namespace nearsim::dram
