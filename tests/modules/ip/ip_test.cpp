#include <gmock/gmock.h>

#include "modules/ip/ip_fixtures.h"
#include "nearsim/core/error.h"

namespace nearsim::test {
namespace {

using sc_core::SC_NS;

class EachIp : public testing::TestWithParam<std::string> {
protected:
    /// Runs `program` with timing=lt and timing=at on three memories: with DMI, without DMI, and without DMI
    /// with out-of-order responses.
    void run_on_all_platforms(const std::function<void(ThirdPartyPlatform&)>& program) {
        const auto make_ip = [this](const Context& context) { return fixture->make_ip(context); };
        const auto run_program_with_model = [&](ThirdPartyPlatform& platform) {
            fixture->load_model(platform);
            program(platform);
        };
        std::deque<ThirdPartyPlatform> platforms;
        for (const auto& [level, timing] : {std::pair{"lt", Timing::lt}, {"at", Timing::at}}) {
            for (const auto& [kind, memory] : {std::pair{"dmi", ThirdPartyTlmMemory::Options{}},
                                               {"no_dmi", {.dmi = false}},
                                               {"shuffled", {.dmi = false, .random_latency = true}}}) {
                platforms.emplace_back(fmt::format("{}_{}", level, kind).c_str(), make_ip,
                                       ThirdPartyPlatform::Options{timing, memory}, run_program_with_model);
            }
        }
        sc_core::sc_start();
        for (ThirdPartyPlatform& platform : platforms) platform.expect_finished();
    }

    void expect_job(ThirdPartyPlatform& platform, size_t job) const {
        fixture->set_job(platform, job);
        EXPECT_EQ(nearsim_run(&platform.device), 0) << platform.name() << ": " << platform.ip->fault();
        EXPECT_EQ(fixture->read_results(platform), fixture->expected[job]) << platform.name();
    }

    void expect_metrics_match_cli(ThirdPartyPlatform& platform) const {
        for (const auto& [offset, value] : fixture->expected_registers)
            EXPECT_EQ(nearsim_read(&platform.device, offset), value) << platform.name() << " " << offset;
        const auto& blocks = fixture->summary["blocks"];
        EXPECT_EQ(platform.ip->accounts().size(), blocks.size() - 1);
        EXPECT_NEAR(platform.ip->area_mm2() + blocks["memory"]["area_mm2"].get<double>(),
                    fixture->summary["area_mm2"].get<double>(), 1e-9);
        double action_pj = 0;
        for (const Account& account : platform.ip->accounts()) {
            for (const Action* action : account.block.actions) {
                action_pj += action->energy_pj * static_cast<double>(action->count);
                // The CLI run used timing=lt, and for a classifier its counts also include training.
                if (fixture->summary["pipeline"] != "knn" || platform.options.timing != Timing::lt) continue;
                EXPECT_EQ(action->count, blocks[account.block.basename()]["actions"][action->name])
                    << account.block.name() << "." << action->name;
            }
        }
        EXPECT_GT(platform.ip->energy().dynamic_pj, action_pj);
        EXPECT_GT(platform.ip->energy().leakage_pj, 0);
    }

    static void pulse_reset(ThirdPartyPlatform& platform) {
        for (const bool level : {true, false}) {
            platform.reset.write(level);
            sc_core::wait(2, SC_NS);
        }
    }

    const std::unique_ptr<IpFixture> fixture = make_ip_fixture(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Accelerators, EachIp,
                         testing::Values("bitnn", "specnn_in_tiles", "knn_tree", "knn_prefixes", "knn_vote",
                                         "hdc", "distrihd", "paap_margin", "paap_hdc", "paap_none"),
                         [](const auto& design) { return design.param; });

TEST_P(EachIp, MatchesCliResultsAndRereadsModifiedBuffers) {
    ASSERT_NE(fixture->expected[0], fixture->expected[1]);
    run_on_all_platforms([&](ThirdPartyPlatform& platform) {
        expect_job(platform, 0);
        if (platform.options.memory.dmi) expect_metrics_match_cli(platform);
        const uint64_t cycles = nearsim_read(&platform.device, NEARSIM_REG_JOB_CYCLES);
        expect_job(platform, 1);

        platform.memory.relocate({1, SC_NS});
        platform.writes_by_dmi = false;
        expect_job(platform, 0);
        if (GetParam() != "bitnn") return;
        // The new DMI grant's latency applies only with timing=lt and DMI; reads overlap only with timing=at.
        if (platform.options.timing == Timing::lt && platform.options.memory.dmi) {
            EXPECT_GT(nearsim_read(&platform.device, NEARSIM_REG_JOB_CYCLES), 2 * cycles);
        } else if (platform.options.timing == Timing::at && platform.options.memory.random_latency) {
            EXPECT_GT(platform.memory.out_of_order_count, 0);
        }
    });
}

TEST_P(EachIp, RecoversFromResetAtAnyTimeInJob) {
    run_on_all_platforms([&](ThirdPartyPlatform& platform) {
        expect_job(platform, 1);
        const auto cycles = static_cast<double>(nearsim_read(&platform.device, NEARSIM_REG_JOB_CYCLES));
        const uint64_t id = nearsim_read(&platform.device, NEARSIM_REG_ID);
        for (const double fraction : {0.0, 0.02, 0.3, 0.7}) {
            fixture->set_job(platform, 1);
            nearsim_start(&platform.device);
            sc_core::wait(2 * fraction * cycles, SC_NS);
            EXPECT_EQ(nearsim_read(&platform.device, NEARSIM_REG_STATUS), NEARSIM_STATUS_BUSY);
            pulse_reset(platform);
            EXPECT_FALSE(platform.interrupt.read());
            for (const uint32_t offset :
                 {NEARSIM_REG_STATUS, NEARSIM_REG_JOB_CYCLES, NEARSIM_KNN_REG_POINTS_ADDRESS})
                EXPECT_EQ(nearsim_read(&platform.device, offset), 0);
            EXPECT_EQ(nearsim_read(&platform.device, NEARSIM_REG_ID), id);
            expect_job(platform, 0);
        }

        // Only outstanding requests complete after a reset: at most one array's lines and one DMA's bursts.
        nearsim_start(&platform.device);
        sc_core::wait(0.2 * cycles, SC_NS);
        pulse_reset(platform);
        const uint64_t count_at_reset = platform.memory.request_count;
        nearsim_drain(&platform.device);
        const uint64_t count_after_drain = platform.memory.request_count;
        EXPECT_LE(count_after_drain - count_at_reset, 32) << platform.name();
        sc_core::wait(4 * cycles, SC_NS);
        EXPECT_EQ(platform.memory.request_count, count_after_drain) << platform.name();
        EXPECT_FALSE(platform.interrupt.read());
    });
}

TEST_P(EachIp, RecoversFromErrorResponseToAnyMemoryAccess) {
    run_on_all_platforms([&](ThirdPartyPlatform& platform) {
        const uint64_t count_before = platform.memory.request_count;
        expect_job(platform, 1);
        const uint64_t access_count = platform.memory.request_count - count_before;
        for (const uint64_t access_number :
             {uint64_t{1}, uint64_t{3}, access_count / 7, access_count / 3, access_count / 2, access_count}) {
            fixture->set_job(platform, 1);
            platform.memory.failing_request = platform.memory.request_count + access_number;
            EXPECT_EQ(nearsim_run(&platform.device), NEARSIM_STATUS_ERROR | NEARSIM_STATUS_MEMORY_ERROR)
                << platform.name() << " " << access_number;
            EXPECT_THAT(platform.ip->fault(), testing::HasSubstr("TLM_GENERIC_ERROR_RESPONSE"));
            EXPECT_TRUE(platform.memory.in_flight.empty());
            expect_job(platform, 0);
        }
    });
}

TEST_P(EachIp, HandlesArbitraryJobRegisterValues) {
    const uint32_t job_register_count = fixture->summary["pipeline"] == "knn" ? 14 : 8;
    const std::vector<uint64_t> values{
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 301, 0x1001, 0xffff8, UINT32_MAX, uint64_t{1} << 61, UINT64_MAX};
    Random random(3);
    run_on_all_platforms([&](ThirdPartyPlatform& platform) {
        expect_job(platform, 0);
        const auto cycles = static_cast<double>(nearsim_read(&platform.device, NEARSIM_REG_JOB_CYCLES));
        uint64_t errors = 0;
        for (uint32_t trial = 0; trial < 24; ++trial) {
            fixture->set_job(platform, 0);
            for (const uint64_t register_index :
                 {uint64_t{trial % job_register_count}, random.next_below(job_register_count), uint64_t{0}})
                nearsim_write(&platform.device, 0x40 + 8 * register_index,
                              values[random.next_below(values.size())]);
            nearsim_start(&platform.device);
            sc_core::wait(sc_core::sc_time(2 * cycles, SC_NS), platform.interrupt.posedge_event());
            errors += nearsim_read(&platform.device, NEARSIM_REG_STATUS) & NEARSIM_STATUS_ERROR;
            pulse_reset(platform);
        }
        EXPECT_GT(errors, 0);
        nearsim_drain(&platform.device);
        fixture->load_model(platform);
        expect_job(platform, 0);
    });
}

}  // namespace
}  // namespace nearsim::test
