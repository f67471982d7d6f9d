// What a platform can customise: the blocks inside an IP block, and the handling of their reports.
#include <gmock/gmock.h>

#include "modules/ip/ip_fixtures.h"
#include "nearsim/core/error.h"
#include "nearsim/modules/ip/knn_ip.h"
#include "support/custom_blocks.h"
#include "support/third_party_platform.h"

namespace nearsim::test {
namespace {

using sc_core::sc_report_handler;

const KnnShape one_dimensional_shape{.bits = 12, .k = 2, .dimensions = 1, .references = 8};

TEST(IpCustomization, ACustomBlockWorksInsideKnnIp) {
    register_custom_mean();
    KnnIp::Config config{.shape = one_dimensional_shape, .running_mean = RunningMean::Config{}};
    config.customize = [](SystemSpec& system) { system.replace({"running_mean", "custom_mean"}); };
    run_with_knn_config(config, [](ThirdPartyPlatform& platform) {
        const nearsim_knn_buffers buffers = platform.set_up_search({5, 90, 20}, {19});
        ASSERT_EQ(nearsim_run(&platform.device), 0);
        const auto* results =
            reinterpret_cast<nearsim_knn_neighbor*>(platform.get_memory_pointer(buffers.results));
        EXPECT_EQ(nearsim_knn_index(&results[0]), 2);
        EXPECT_EQ(nearsim_knn_distance(&results[1]), 14 * 14);
        const auto& block =
            dynamic_cast<const CustomMean&>(*sc_core::sc_find_object("platform.ip.running_mean"));
        EXPECT_EQ(block.imported_bits.count, 12);
        EXPECT_GT(block.requests.count, 0);
    });
}

TEST(IpCustomization, AnEditedGraphIsValidatedLikeAScenario) {
    const auto expect_error = [](const std::function<void(SystemSpec&)>& customize, const char* message) {
        EXPECT_THAT(([&] { KnnIp(sc_core::sc_gen_unique_name("ip"), {.customize = customize}); }),
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
    };
    expect_error([](SystemSpec& system) { system.replace({"cache", "previous_knn"}); },
                 "block 'cache' cannot replace");
    expect_error([](SystemSpec& system) { system.add({"mean", "running_mean"}); },
                 "mean.control is not connected");
    expect_error([](SystemSpec& system) { system.replace({"topk", "topk", Dma::Config{}}); },
                 "a type other than 'topk'");
}

TEST(IpReports, AWarningHasTheMessageTypeOfItsBlock) {
    const char* type = "nearsim/ip.array";
    sc_report_handler::set_actions(type, sc_core::SC_DO_NOTHING);
    const KnnIp ip("ip", {.shape = {.drain = Drain::all}, .array = RefillArray::Config{}});
    EXPECT_EQ(sc_report_handler::get_count(type, sc_core::SC_WARNING), 1);
    EXPECT_THAT(ip.accounts().at(1).block.warnings, testing::ElementsAre(testing::HasSubstr("drain=all")));
}

TEST(IpReports, AnErrorResponseIsReportedByTheBlockThatCausedIt) {
    const KnnIp::Config config{.shape = one_dimensional_shape};
    run_with_knn_config(config, [](ThirdPartyPlatform& platform) {
        EXPECT_THROW(nearsim_write(&platform.device, NEARSIM_REG_STATUS, 1), std::runtime_error);
        EXPECT_EQ(sc_report_handler::get_count("nearsim/platform.ip.controller", sc_core::SC_ERROR), 1);
    });
}

TEST(IpReports, AFailedJobIsReportedAndTheSimulationContinues) {
    run_with_knn_config({.shape = one_dimensional_shape}, [](ThirdPartyPlatform& platform) {
        platform.set_up_search({5, 90, 20}, {19});
        nearsim_write(&platform.device, NEARSIM_KNN_REG_REFERENCE_COUNT, 9);
        EXPECT_EQ(nearsim_run(&platform.device), NEARSIM_STATUS_ERROR);
        EXPECT_EQ(sc_report_handler::get_count("nearsim/platform.ip.controller", sc_core::SC_ERROR), 1);
        nearsim_write(&platform.device, NEARSIM_KNN_REG_REFERENCE_COUNT, 3);
        EXPECT_EQ(nearsim_run(&platform.device), 0);
    });
}

}  // namespace
}  // namespace nearsim::test
