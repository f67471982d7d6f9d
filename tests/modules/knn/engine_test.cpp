#include "modules/knn/knn_fixture.h"
#include "nearsim/algorithms/random.h"
#include "nearsim/core/error.h"
#include "support/simd_targets.h"

namespace nearsim::test {
namespace {

/// Builds an engine for each seed, and runs a job on all of them under each SIMD target.
void expect_matches_reference_model(Timing timing, uint64_t first_seed, size_t engine_count) {
    const Context context{.timing = timing};
    sc_core::sc_event start_event;
    std::deque<KnnFixture> fixtures;
    std::vector<BitAccurateResult> expected;
    std::vector<BitAccurateResult> actual(engine_count);
    for (size_t i = 0; i < engine_count; ++i) {
        fixtures.emplace_back(sc_core::sc_gen_unique_name("fixture"), KnnCase::make_random(first_seed + i),
                              context, [&, i](KnnFixture& fixture) {
                                  for (fixture.load_job();; actual[i] = fixture.run_job())
                                      sc_core::wait(start_event);
                              });
        expected.push_back(run_bit_accurate_reference(fixtures.back().test_case));
    }
    sc_core::sc_start();
    for_each_simd_target([&] {
        actual.assign(engine_count, {});
        start_event.notify(sc_core::SC_ZERO_TIME);
        sc_core::sc_start();
        for (size_t i = 0; i < engine_count; ++i) {
            SCOPED_TRACE("seed " + std::to_string(first_seed + i));
            expect_same_run(actual[i], expected[i]);
        }
    });
    for (KnnFixture& fixture : fixtures) fixture.check_completion();
}

TEST(KnnEngine, MatchesReferenceModelLooselyTimed) { expect_matches_reference_model(Timing::lt, 0, 240); }

TEST(KnnEngine, MatchesReferenceModelApproximatelyTimed) {
    expect_matches_reference_model(Timing::at, 1000, 40);
}

KnnCase make_1d_case() {
    KnnCase test_case;
    test_case.references.columns = test_case.queries.columns = 1;
    test_case.references.values = {10, 20, 30, 40, 50, 60};
    test_case.queries.values = {21, 48, 33};
    return test_case;
}

void run_with_fixture(const KnnCase& test_case, const std::function<void(KnnFixture&)>& program) {
    bool finished = false;
    const KnnFixture engine("fixture", test_case, {}, [&](KnnFixture& fixture) {
        fixture.load_job();
        program(fixture);
        finished = true;
    });
    sc_core::sc_start();
    EXPECT_TRUE(finished);
}

TEST(KnnEngine, SumsWithinFloatRoundingErrorOfThresholdAreComparedExactly) {
    KnnCase test_case;
    test_case.bits = 32;
    test_case.lanes = 2;
    test_case.references.columns = test_case.queries.columns = 2;
    test_case.references.values = {4'000'000'000, 3, 4'000'000'000, 5, 4'000'000'000, 4, 4'000'000'000, 2};
    test_case.queries.values = {0, 0};
    run_with_fixture(test_case, [&](KnnFixture& fixture) {
        const BitAccurateResult run = fixture.run_job();
        expect_same_run(run, run_bit_accurate_reference(test_case));
        EXPECT_EQ(run.drain_cycles, 3);
    });
}

TEST(KnnEngine, CountsSegmentWithoutCandidatesThatIsTooLongToCache) {
    KnnCase test_case;
    test_case.lanes = 1;
    test_case.references = {17'000, 4};
    test_case.queries = {1, 4};
    Random random(1);
    // The first reference is the nearest, so no other becomes a candidate.
    for (uint32_t& value : std::span(test_case.references.values).subspan(4))
        value = 1 + random.next_below(255);
    run_with_fixture(test_case, [&](KnnFixture& fixture) {
        expect_same_run(fixture.run_job(), run_bit_accurate_reference(test_case));
    });
}

TEST(KnnEngine, BitFlipInMemoryChangesNextJobResult) {
    run_with_fixture(make_1d_case(), [](KnnFixture& fixture) {
        EXPECT_EQ(fixture.run_job().results[0].index, 1);
        // The first plane is bit 7. Lane 1 of batch 0 goes from 20 to 148.
        fixture.driver.preload(KnnFixture::planes_address, std::array<uint8_t, 1>{0b10});
        EXPECT_EQ(fixture.run_job().results[0].index, 2);
    });
}

TEST(KnnEngine, WorksWithoutDmi) {
    run_with_fixture(make_1d_case(), [](KnnFixture& fixture) {
        fixture.memory.allow_dmi(false);
        expect_same_run(fixture.run_job(), run_bit_accurate_reference(fixture.test_case));
    });
}

TEST(KnnEngine, InvalidJobSetsErrorBitAndNextJobSucceeds) {
    run_with_fixture(make_1d_case(), [](KnnFixture& fixture) {
        for (const char* name : {"reference_count", "planes_address", "results_address"}) {
            fixture.driver.set(name, uint64_t{1} << 50);
            EXPECT_THROW(fixture.driver.run_job(), InputError) << name;
            fixture.driver.set("control", Accelerator::control_acknowledge);
            sc_core::wait(1, sc_core::SC_NS);
            fixture.load_job();
            expect_same_run(fixture.run_job(), run_bit_accurate_reference(fixture.test_case));
        }
    });
}

TEST(KnnEngine, ResetAbortsJobAndClearsRegisters) {
    run_with_fixture(make_1d_case(), [](KnnFixture& fixture) {
        fixture.driver.set("control", Accelerator::control_start);
        sc_core::wait(4, sc_core::SC_NS);
        fixture.driver.reset.write(true);
        sc_core::wait(1, sc_core::SC_US);
        fixture.driver.reset.write(false);
        sc_core::wait(2, sc_core::SC_NS);
        EXPECT_FALSE(fixture.driver.interrupt.read());
        EXPECT_EQ(fixture.driver.get("status"), 0);
        EXPECT_EQ(fixture.driver.get("query_count"), 0);
        EXPECT_EQ(fixture.memory.writes.count, 1);
        fixture.load_job();
        expect_same_run(fixture.run_job(), run_bit_accurate_reference(fixture.test_case));
    });
}

TEST(KnnEngine, InvalidRegisterAccessesReturnErrorResponses) {
    run_with_fixture(make_1d_case(), [](KnnFixture& fixture) {
        const auto get_response = [&](Address address, size_t bytes) {
            try {
                fixture.driver.registers.write(address, std::vector<uint8_t>(bytes), get_kernel_time());
                return tlm::TLM_OK_RESPONSE;
            } catch (const BusError& error) {
                return error.status;
            }
        };
        const Address query_count_offset = fixture.controller.query_count.offset;
        EXPECT_EQ(get_response(query_count_offset + 4, 4), tlm::TLM_OK_RESPONSE);
        EXPECT_EQ(get_response(0x1000, 8), tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_EQ(get_response(query_count_offset + 4, 8), tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_EQ(get_response(query_count_offset, 2), tlm::TLM_BURST_ERROR_RESPONSE);
        EXPECT_EQ(get_response(fixture.controller.status.offset, 8), tlm::TLM_COMMAND_ERROR_RESPONSE);
        fixture.driver.set("control", Accelerator::control_start);
        EXPECT_EQ(get_response(query_count_offset, 8), tlm::TLM_COMMAND_ERROR_RESPONSE);
    });
}

}  // namespace
}  // namespace nearsim::test
