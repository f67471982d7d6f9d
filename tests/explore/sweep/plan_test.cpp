#include "nearsim/explore/sweep/plan.h"

#include <set>

#include "explore/sweep/sweeps.h"
#include "nearsim/core/error.h"
#include "nearsim/core/yaml.h"
#include "nearsim/testbench/scenario/scenario.h"

namespace nearsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SweepPlan make_plan(const std::string& section, const StringList& overrides = {}) {
    Node document = parse_yaml("sweep: " + section, {"s.yaml", 1, {}, 0});
    apply_overrides(document, overrides);
    return SweepPlan(document);
}

StringList get_swept_values(const SweepPlan& plan, const std::string& key) {
    StringList values;
    for (size_t run = 0; run < plan.get_run_count(); ++run)
        values.push_back(to_flow_yaml(plan.get_run_settings(run).extract(key)));
    return values;
}

TEST(SweepPlan, RangesAreInclusiveAndPreserveUnits) {
    const auto range = [](const std::string& text) {
        return get_swept_values(make_plan("{grid: {x: " + text + "}}"), "x");
    };
    EXPECT_THAT(range("{from: 2, to: 9, step: 3}"), ElementsAre("2", "5", "8"));
    EXPECT_THAT(range("{from: -0.3, to: 0.1, step: 0.1}"), ElementsAre("-0.3", "-0.2", "-0.1", "0", "0.1"));
    EXPECT_THAT(range("{from: 1, to: 2, step: 0.5}"), ElementsAre("1", "1.5", "2"));
    EXPECT_THAT(range("{from: 512 KiB, to: 2 MiB, factor: 2}"), ElementsAre("512 KiB", "1 MiB", "2 MiB"));
    EXPECT_THAT(range("{from: 500 MHz, to: 1 GHz, step: 250 MHz}"),
                ElementsAre("500 MHz", "750 MHz", "1 GHz"));
    EXPECT_THAT(range("{from: 1e-3, to: 1e-1, count: 3, scale: log}"), ElementsAre("0.001", "0.01", "0.1"));
    EXPECT_THAT(range("{from: 1, to: 2, count: 3}"), ElementsAre("1", "2"));
    EXPECT_THAT(range("{from: 1.0, to: 2, count: 3}"), ElementsAre("1", "1.5", "2"));
}

TEST(SweepPlan, FormsCartesianProductOfListGridAndSeeds) {
    const SweepPlan plan = make_plan("{list: [{a: 1}, {a: 2, b: x}], grid: {c: {d: [3, 4]}}, seeds: [7, 9]}");
    EXPECT_THAT(plan.keys, ElementsAre("a", "b", "c.d"));
    EXPECT_THAT(get_swept_values(plan, "a"), ElementsAre("1", "1", "1", "1", "2", "2", "2", "2"));
    EXPECT_THAT(get_swept_values(plan, "c.d"), ElementsAre("3", "3", "4", "4", "3", "3", "4", "4"));
    EXPECT_EQ(to_flow_yaml(plan.make_scenario(7)), "{a: 2, b: x, c: {d: 4}, seed: 9}");
}

TEST(SweepPlan, OverrideReplacesAxisAndSectionPreservesNestedKeys) {
    EXPECT_THAT(get_swept_values(make_plan("{grid: {a.b: [1, 2]}}", {"sweep.grid.a.b=[3]"}), "a.b"),
                ElementsAre("3"));
    EXPECT_EQ(to_flow_yaml(make_plan("{grid: {a.b: [1], a: [{c: 5}]}}").make_scenario(0)),
              "{a: {c: 5, b: 1}}");
}

TEST(SweepPlan, RandomSamplesCoverRangeAndAreIndependentOfSampleCount) {
    const std::string keys = "keys: {k: {from: 1, to: 4}, x: {from: 1e-4, to: 1.0, scale: log}}}}";
    const SweepPlan plan = make_plan("{random: {samples: 400, " + keys);
    const StringList integers = get_swept_values(plan, "k"), reals = get_swept_values(plan, "x");
    for (const char* value : {"1", "2", "3", "4"}) EXPECT_NEAR(std::ranges::count(integers, value), 100, 35);
    EXPECT_EQ(std::set(integers.begin(), integers.end()).size(), 4);
    EXPECT_NEAR(std::ranges::count_if(reals, [](const auto& text) { return std::stod(text) < 0.01; }), 200,
                40);
    const StringList first(reals.begin(), reals.begin() + 9);
    EXPECT_EQ(get_swept_values(make_plan("{random: {samples: 9, " + keys), "x"), first);
    EXPECT_NE(get_swept_values(make_plan("{random: {samples: 9, seed: 2, " + keys), "x"), first);
}

TEST(SweepPlan, RejectsInvalidSweepSections) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"{gird: {k: [1]}}", "did you mean 'grid'"},
        {"{}", "nothing is swept"},
        {"{grid: [k]}", "expected a map"},
        {"{grid: {k: []}}", "has no values"},
        {"{grid: {k: {from: 1, to: 9}}}", "needs a 'step'"},
        {"{grid: {k: {from: 1, to: 9, step: 0}}}", "step=0 must be greater than 0"},
        {"{grid: {k: {from: 9, to: 1, step: 1}}}", "to=1 is less than from=9"},
        {"{grid: {k: {from: 1, to: 9, stepp: 1}}}", "did you mean 'step'"},
        {"{grid: {k: {from: 1, to: 1 GHz, step: 1}}}", "must both have a unit"},
        {"{grid: {k: {from: 1, to: 1e300, step: 1}}}", "more than 100000"},
        {"{grid: {k: {from: 1, to: 1000, step: 1}}, seeds: 101}", "101000 runs, and the limit is 100000"},
        {"{grid: {seed: [1]}, seeds: 2}", "swept twice"},
        {"{grid: {k: [1]}, objectives: [least cycles]}", "'min METRIC'"},
        {"{grid: {k: [1]}, constraints: [recall => 1]}", "invalid constraint 'recall => 1'"},
        {"{grid: {k: [1]}, objectives: min host.load_s}", "'host.load_s' is not deterministic"},
    };
    for (const auto& test_case : cases) {
        EXPECT_THAT([&] { make_plan(test_case.first); },
                    testing::ThrowsMessage<InputError>(
                        AllOf(testing::StartsWith("s.yaml:1: "), HasSubstr(test_case.second))));
    }
    EXPECT_THAT([] { make_plan("{grid: {k: [1]}}", {"k=3"}); },
                testing::ThrowsMessage<InputError>(HasSubstr("cannot override 'k': it is swept")));
}

TEST(SweepObjectives, ParetoFrontIsTheNonDominatedFeasibleSet) {
    const ObjectivesAndConstraints criteria =
        make_plan("{seeds: 1, objectives: [min a, max b, minimize c], constraints: [d ≥ 2, a < 5]}")
            .options.criteria;
    for (uint64_t seed = 0; seed < 30; ++seed) {
        Random random(seed);
        std::vector<std::array<double, 4>> points(60);
        for (auto& point : points) std::ranges::generate(point, [&] { return random.next_below(6); });
        const auto feasible = [](const auto& point) { return point[3] >= 2 && point[0] < 5; };
        std::vector<size_t> expected;
        for (size_t i = 0; i < points.size(); ++i) {
            const auto& candidate = points[i];
            const auto dominates = [&](const auto& other) {
                return feasible(other) && other[0] <= candidate[0] && other[1] >= candidate[1] &&
                       other[2] <= candidate[2] &&
                       (other[0] < candidate[0] || other[1] > candidate[1] || other[2] < candidate[2]);
            };
            if (feasible(candidate) && std::ranges::none_of(points, dominates)) expected.push_back(i);
        }
        const auto front = criteria
                               .compute_pareto_front(points.size(),
                                                     [&](size_t i, const std::string& name) {
                                                         return points[i][name[0] - 'a'];
                                                     })
                               .front;
        EXPECT_THAT(front, testing::UnorderedElementsAreArray(expected));
        for (const size_t point : front) EXPECT_LE(points[front[0]][0], points[point][0]);
    }
}

}  // namespace
}  // namespace nearsim::test
