#include <gmock/gmock.h>

#include <optional>

#include "nearsim/algorithms/random.h"
#include "nearsim/core/error.h"
#include "nearsim/modules/memory/dram/command_checker.h"
#include "nearsim/modules/memory/dram/estimator.h"
#include "nearsim/modules/memory/dram/scheduler.h"

namespace nearsim::dram {
namespace {

// Strides in bursts, with the default address mapping.
constexpr uint64_t next_group = 128, next_row = 2048;

struct TestRequest {
    uint64_t burst;
    bool write = false;
};

struct ChannelResult {
    std::vector<Cycle> completion_cycles;
    Cycle end = 0;
    Activity activity;
};

Request make_request(const AddressMap& map, const TestRequest& request, size_t tag) {
    const DecodedAddress decoded = map.decode_burst(request.burst);
    return {request.burst, decoded.bank, decoded.row, request.write, static_cast<uint32_t>(tag)};
}

/// Issues one request per cycle. Request i waits until `think_cycles` after request i - `window` completes.
ChannelResult run_scheduler_with_chooser(const BurstChooser& chooser, const Config& config,
                                         const std::vector<TestRequest>& requests, size_t window,
                                         Cycle think_cycles) {
    const AddressMap map(config);
    Scheduler channel(config, CommandChecker(config, "channel"), chooser);
    ChannelResult result{std::vector<Cycle>(requests.size(), max_cycle), 0, {}};
    const auto collect_completions = [&] {
        for (const auto& [cycle, tag] : channel.get_completions()) result.completion_cycles.at(tag) = cycle;
        channel.get_completions().clear();
    };
    Cycle now = 0;
    for (size_t i = 0; i < requests.size(); ++i) {
        if (i >= window) {
            for (collect_completions(); result.completion_cycles[i - window] == max_cycle;
                 collect_completions()) {
                channel.advance(channel.get_next_completion_bound());
            }
            delay_until(now, result.completion_cycles[i - window] + think_cycles);
        }
        now = channel.accept_request(make_request(map, requests[i], i), now) + 1;
        if (requests[i].write) result.completion_cycles[i] = now;
    }
    result.end = channel.flush_requests();
    collect_completions();
    channel.add_activity(result.activity, result.end);
    return result;
}

ChannelResult run_scheduler(const Config& config, const std::vector<TestRequest>& requests, size_t window,
                            Cycle think_cycles = 0) {
    return run_scheduler_with_chooser({}, config, requests, window, think_cycles);
}

/// Runs the scheduler with a policy that selects a random request.
ChannelResult run_random_scheduler(const Config& config, const std::vector<TestRequest>& requests,
                                   size_t window, Cycle think_cycles) {
    Random random(1);
    const auto choose_random = [&](Bank, Row, std::span<const QueuedBurst> queue) {
        return random.next_below(queue.size());
    };
    return run_scheduler_with_chooser(choose_random, config, requests, window, think_cycles);
}

ChannelResult run_estimator(const Config& config, const std::vector<TestRequest>& requests, size_t window,
                            Cycle think_cycles = 0) {
    const AddressMap map(config);
    Estimator channel(config);
    ChannelResult result;
    Cycle now = 0;
    for (size_t i = 0; i < requests.size(); ++i) {
        if (i >= window) delay_until(now, result.completion_cycles[i - window] + think_cycles);
        result.completion_cycles.push_back(channel.estimate_access(make_request(map, requests[i], i), now++));
    }
    result.end = channel.flush_requests();
    channel.add_activity(result.activity, result.end);
    return result;
}

constexpr size_t unlimited_window = SIZE_MAX;

TEST(DramChannel, DecodesAddressFieldsInMappingOrder) {
    Config config;
    config.organisation.channels = 2;
    config.organisation.ranks = 2;
    const AddressMap map(config);
    // Row 5, channel 1, rank 1, bank 2, group 3, column 9, byte 1.
    const DecodedAddress decoded = map.decode_burst(map.get_burst_index(0b101'1'1'10'11'0001001'000001));
    EXPECT_EQ(decoded.channel, 1);
    EXPECT_EQ(decoded.bank, Bank{16 + 3 * 4 + 2});
    EXPECT_EQ(decoded.row, Row{5});

    config.policy.mapping = {"rank", "row", "bank", "column", "group", "channel"};
    const DecodedAddress remapped = AddressMap(config).decode_burst(0b1'0000000000000101'10'0001001'11'1);
    EXPECT_EQ(std::tie(remapped.channel, remapped.bank, remapped.row),
              std::tie(decoded.channel, decoded.bank, decoded.row));
}

TEST(DramChannel, RowHitsBypassOlderRequestsUpToTheLimit) {
    Config config;
    config.policy.overtake_limit = 2;
    for (const auto run : {run_scheduler, run_estimator}) {
        const auto completion_cycles =
            run(config, {{0}, {next_row}, {1}, {2}, {3}}, unlimited_window, 0).completion_cycles;
        EXPECT_EQ(completion_cycles[2], completion_cycles[0] + 6);
        EXPECT_EQ(completion_cycles[3], completion_cycles[0] + 12);
        EXPECT_GT(completion_cycles[4], completion_cycles[1]);
    }
}

TEST(DramChannel, PolicyDeterminesTheOrderWithinABank) {
    const std::vector<TestRequest> requests{{0}, {1}, {next_row}, {2}, {2 * next_row}};
    const auto choose_newest = [](Bank, Row, std::span<const QueuedBurst> queue) { return queue.size() - 1; };
    auto completion_cycles =
        run_scheduler_with_chooser(choose_newest, {}, requests, unlimited_window, 0).completion_cycles;
    // The first request was selected while it was the only one queued.
    std::reverse(completion_cycles.begin() + 1, completion_cycles.end());
    EXPECT_TRUE(std::ranges::is_sorted(completion_cycles));

    const auto choose_out_of_range = [](Bank, Row, std::span<const QueuedBurst> queue) {
        return queue.size();
    };
    EXPECT_THROW(run_scheduler_with_chooser(choose_out_of_range, {}, requests, unlimited_window, 0),
                 CheckError);
}

TEST(DramChannel, BuffersWritesBehindReadsAndForwardsTheirData) {
    for (const auto run : {run_scheduler, run_estimator}) {
        const ChannelResult result = run({}, {{0}, {5, true}, {1}, {5}, {2}}, unlimited_window, 0);
        EXPECT_THAT(result.completion_cycles, testing::ElementsAre(39, 2, 45, 4, 51));
        // The last read command, the bus turnaround, and the write data.
        EXPECT_EQ(result.end, 30 + 11 + 16);
        EXPECT_EQ(result.activity.forwarded_reads, 1);
        EXPECT_EQ(result.activity.row_hits, 3);
    }
}

TEST(DramChannel, WriteStreamDoesNotStarveARead) {
    std::vector<TestRequest> requests;
    requests.reserve(1000);
    for (uint64_t i = 0; i < 1000; ++i) requests.push_back({i % 100, true});
    requests[50] = {next_group};
    EXPECT_LT(run_scheduler({}, requests, unlimited_window).completion_cycles[50], 1000);
}

TEST(DramChannel, FullQueueStallsARequest) {
    Scheduler channel({});
    for (uint64_t burst = 0; burst < 32 + 8; ++burst)
        EXPECT_EQ(channel.accept_request({burst, {}, {}, false}, 0), 0);
    EXPECT_EQ(channel.accept_request({40, {}, {}, false}, 0), 1 + 17);
}

TEST(DramChannel, FastForwardsRefreshesWhileIdle) {
    static constexpr Cycle intervals = 1'000'000'000;
    const auto check = [](auto channel, auto read) {
        read(channel);
        channel.advance(intervals * 9360 + 100);
        Activity activity;
        channel.add_activity(activity, intervals * 9360 + 100);
        EXPECT_EQ(activity.refreshes, intervals);
        EXPECT_EQ(activity.active_cycles, 9360 - 1);
    };
    check(Scheduler({}), [](Scheduler& channel) { channel.accept_request({}, 0); });
    check(Estimator({}), [](Estimator& channel) { channel.estimate_access({}, 0); });
}

TEST(DramChannel, EstimatorAcceptsNonMonotonicArrivalTimes) {
    Estimator channel({});
    const Cycle first = channel.estimate_access({0, {}, {}, false}, 1000);
    EXPECT_EQ(channel.estimate_access({1, {}, {}, false}, 990), first + 6);
}

Config make_random_config(Random& random) {
    const auto random_in_range = [&](uint32_t low, uint32_t high) -> uint32_t {
        return low + random.next_below(high - low + 1);
    };
    Config config;
    Organisation& organisation = config.organisation;
    Timings& timings = config.timings;
    for (uint32_t* count : {&organisation.ranks, &organisation.bank_groups, &organisation.banks_per_group})
        *count = 1U << random_in_range(0, 3);
    organisation.burst_length = 2U << random_in_range(0, 3);
    for (Cycle* delay :
         {&timings.cl, &timings.cwl, &timings.rcd, &timings.rp, &timings.rtp, &timings.wr, &timings.faw})
        *delay = random_in_range(1, 30);
    for (Cycle* delay : {&timings.ccd_s, &timings.rrd_s, &timings.wtr_s}) *delay = random_in_range(1, 8);
    timings.ras = timings.rcd + random_in_range(0, 30);
    timings.ccd_l = timings.ccd_s + random_in_range(0, 8);
    timings.rrd_l = timings.rrd_s + random_in_range(0, 8);
    timings.wtr_l = timings.wtr_s + random_in_range(0, 8);
    timings.rtrs = random_in_range(0, 4);
    timings.rfc = random_in_range(1, 100);
    timings.refi = random_in_range(900, 2000);
    random.shuffle(std::span(config.policy.mapping));
    config.policy.page = random_in_range(0, 3) == 0 ? PagePolicy::closed : PagePolicy::open;
    config.policy.transaction_queue = random_in_range(1, 32);
    config.policy.bank_queue = random_in_range(1, 8);
    config.policy.overtake_limit = random_in_range(0, 8);
    return config;
}

TEST(DramChannel, RandomConfigurationsIssueLegalCommandsAndServeEveryRequest) {
    for (uint64_t seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const Config config = make_random_config(random);
        const uint64_t bursts =
            config.organisation.get_capacity_bytes() / config.organisation.get_burst_bytes();
        std::vector<TestRequest> requests{{0}};
        while (requests.size() < 1000) {
            const uint64_t nearby =
                requests[requests.size() - 1 - random.next_below(std::min<size_t>(requests.size(), 8))].burst;
            requests.push_back(
                {random.next_below(3) == 0 ? random.next_below(bursts) : nearby ^ random.next_below(16),
                 random.next_below(3) == 0});
        }
        for (const auto run : {run_scheduler, run_random_scheduler, run_estimator}) {
            const ChannelResult result =
                run(config, requests, seed % 2 == 0 ? unlimited_window : 1 + seed % 7, 0);
            const Activity& activity = result.activity;
            EXPECT_LT(std::ranges::max(result.completion_cycles), max_cycle);
            EXPECT_EQ(activity.writes, std::ranges::count(requests, true, &TestRequest::write));
            EXPECT_EQ(activity.reads + activity.forwarded_reads + activity.writes, requests.size());
            EXPECT_GE(result.end,
                      (activity.reads + activity.writes) * config.organisation.get_burst_cycles());
        }
    }
}

TEST(DramChannel, EstimatorMatchesSchedulerOnAcceleratorTraffic) {
    Random random(7);
    std::vector<TestRequest> stream, skipping, copy, two_streams;
    for (uint64_t i = 0, position = 0; i < 6000; ++i) {
        constexpr uint64_t results = 1 << 22;
        position += random.next_below(4) == 0 ? random.next_below(48) : 1;
        stream.push_back({i});
        skipping.push_back(random.next_below(200) == 0 ? TestRequest{results + i / 8, true}
                                                       : TestRequest{position % 16384});
        const bool is_write = i / 16 % 2 == 1;
        copy.push_back({i / 32 * 16 + i % 16 + (is_write ? results + 3 * next_group : 0), is_write});
        two_streams.push_back({i / 2 + i % 2 * results});
    }
    for (const auto* requests : {&stream, &skipping, &copy, &two_streams}) {
        for (const size_t window : {1, 2, 3, 8, 16}) {
            const ChannelResult scheduled = run_scheduler({}, *requests, window, 2),
                                estimated = run_estimator({}, *requests, window, 2);
            EXPECT_NEAR(estimated.end, scheduled.end, 0.05 * scheduled.end) << window;
            EXPECT_NEAR(estimated.activity.active_cycles, scheduled.activity.active_cycles,
                        0.05 * scheduled.end)
                << window;
        }
    }
}

}  // namespace
}  // namespace nearsim::dram
