#include <gtest/gtest.h>

#include "fuzz/readers.h"
#include "nearsim/algorithms/random.h"
#include "nearsim/explore/sweep/plan.h"
#include "nearsim/testbench/scenario/scenario.h"

namespace nearsim::test {
namespace {

std::string mutate_text(std::string text, Random& random) {
    static const StringList dictionary{"0",
                                       "9",
                                       "-",
                                       ".",
                                       ",",
                                       ";",
                                       " ",
                                       "\t",
                                       "\n",
                                       "\r",
                                       "\"",
                                       "#",
                                       "(",
                                       "[",
                                       "{",
                                       ":",
                                       "*",
                                       "&",
                                       "1e999",
                                       "nan",
                                       "4294967296",
                                       "18446744073709551615",
                                       "@",
                                       "/*",
                                       "\xff\xff\xff\x7f"};
    for (size_t edits = 1 + random.next_below(3); edits > 0; --edits) {
        const size_t offset = random.next_below(text.size() + 1);
        const StringList choices{dictionary[random.next_below(dictionary.size())],
                                 std::string(1, static_cast<char>(random.next_uint64())),
                                 text.substr(random.next_below(text.size() + 1), random.next_below(12)), ""};
        const std::string& replacement = choices[random.next_below(choices.size())];
        // Half of the edits preserve the length; otherwise most binary files would fail the size check.
        text.replace(offset, random.next_below(2) == 0 ? replacement.size() : random.next_below(4),
                     replacement);
    }
    return text;
}

TEST(Mutation, CorruptFileIsRejectedWithFileNameOrParsesConsistently) {
    const ReaderHarness harness;
    Random random(1);
    for (size_t index = 0; index < harness.examples.size(); ++index) {
        const auto& [name, content] = harness.examples[index];
        EXPECT_TRUE(harness.accepts(index, name == "german.csv" ? 1 : 0, content)) << name;
        size_t rejected_count = 0;
        for (int iteration = 0; iteration < 300; ++iteration) {
            const std::string corrupted = mutate_text(content, random);
            const uint8_t option_bits = iteration % 2 == 0 ? 0 : random.next_below(256);
            ASSERT_NO_THROW(rejected_count += harness.accepts(index, option_bits, corrupted) ? 0 : 1)
                << name << ": " << testing::PrintToString(corrupted);
        }
        EXPECT_GT(rejected_count, 20) << name;
    }
}

TEST(Mutation, CorruptScenarioIsRejectedOrResolvesIdempotently) {
    const std::string search =
        "k: 4\ndata: {reference: {generate: {kind: drift, points: 99}}, queries: {path: a.csv, columns: "
        "[0-2]}}\n"
        "hardware:\n  clock: 1 GHz\n  threshold: {running_mean: {window: 8}}\n  memory: {preset: sram, size: "
        "4 MiB}\n";
    const std::string sweep =
        "sweep:\n  grid: {k: {from: 1, to: 9, step: 2}, seed: {from: 1, to: 64, factor: 4}}\n"
        "  list: [{name: a, timing: at}]\n  constraints: [recall >= 0.9]\n";
    Random random(2);
    size_t accepted_count = 0;
    for (int iteration = 0; iteration < 300; ++iteration) {
        const std::string text = mutate_text(iteration % 2 == 0 ? search : sweep, random);
        std::string resolved;
        try {
            const Node document = parse_yaml(text, {"s.yaml", 1, "/"});
            resolved = to_yaml(Scenario(iteration % 2 == 0 ? document : SweepPlan(document).make_scenario(0))
                                   .to_resolved_node());
        } catch (const InputError& error) {
            EXPECT_TRUE(std::string_view(error.what()).starts_with("s.yaml:")) << error.what();
            continue;
        }
        EXPECT_EQ(to_yaml(Scenario(parse_yaml(resolved, {})).to_resolved_node()), resolved) << text;
        ++accepted_count;
    }
    EXPECT_GT(accepted_count, 10);
}

}  // namespace
}  // namespace nearsim::test
