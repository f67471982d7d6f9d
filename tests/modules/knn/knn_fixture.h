#pragma once

#include <gtest/gtest.h>

#include "nearsim/modules/knn/bdu_array.h"
#include "nearsim/modules/knn/controller.h"
#include "nearsim/modules/knn/previous_knn.h"
#include "nearsim/modules/knn/running_mean.h"
#include "nearsim/modules/knn/topk.h"
#include "nearsim/modules/memory/ideal_memory.h"
#include "nearsim/testbench/system/driver.h"
#include "nearsim/tlm/link_monitor.h"
#include "support/bit_accurate_knn.h"

namespace nearsim::test {

/// A kNN engine assembled from individual blocks, as a library user would, with a protocol checker on each
/// link.
class KnnFixture : public sc_core::sc_module {
public:
    static constexpr Address planes_address = 0, points_address = 1 << 20, widths_address = 2 << 20,
                             queries_address = 3 << 20, results_address = 4 << 20;

    KnnFixture(const sc_core::sc_module_name& name, KnnCase knn_case, const Context& context,
               const std::function<void(KnnFixture&)>& program)
        : sc_module(name),
          test_case(std::move(knn_case)),
          shape{test_case.lanes,
                test_case.columns,
                test_case.bits,
                test_case.dimension_wise ? Encoding::dimension_wise : Encoding::uniform,
                test_case.drain_all ? Drain::all : Drain::filtered,
                test_case.k,
                static_cast<unsigned>(test_case.references.columns),
                test_case.references.rows()},
          controller("controller", {shape}, context),
          array("array",
                {shape,
                 test_case.interval ? Bound::interval : Bound::truncated,
                 test_case.stop_latency,
                 test_case.overlap_drain,
                 {}},
                context),
          topk("topk", {shape, test_case.insert_latency}, context),
          memory("memory", {}, context),
          driver("driver", context, controller, 0, [this, program](Driver& /*driver*/) { program(*this); }) {
        bind_monitored(driver.registers, controller.registers);
        bind_monitored(controller.array, array.control);
        bind_monitored(controller.topk, topk.control);
        bind_monitored(controller.dma, memory.in);
        bind_monitored(array.out, topk.in);
        bind_monitored(array.fetch_unit.memory, memory.in);
        if (test_case.previous_knn) {
            bind_monitored(controller.cache,
                           cache.emplace("cache", PreviousKnn::Config{shape}, context).control);
            bind_monitored(cache->out, topk.in);
            bind_monitored(cache->memory, memory.in);
        }
        if (test_case.window > 0) {
            bind_monitored(controller.mean,
                           mean.emplace("mean",
                                        RunningMean::Config{shape, test_case.window,
                                                            test_case.multiplier_sixteenths / 16.0},
                                        context)
                               .control);
        }
    }

    void load_job() {
        driver.preload(planes_address,
                       PlaneLayout(test_case.lanes, test_case.bits, test_case.compute_widths())
                           .encode(test_case.references));
        driver.preload(points_address, pack_coordinates(test_case.references.values, test_case.bits));
        driver.preload(widths_address, test_case.compute_widths());
        driver.preload(queries_address, pack_coordinates(test_case.queries.values, test_case.bits));
        driver.set("planes_address", planes_address);
        driver.set("points_address", points_address);
        driver.set("widths_address", widths_address);
        driver.set("queries_address", queries_address);
        driver.set("results_address", results_address);
        driver.set("reference_count", test_case.references.rows());
        driver.set("query_count", test_case.queries.rows());
    }

    /// Runs a job, and returns its results and the counter values for that job only.
    BitAccurateResult run_job() {
        for (Counter* counter : array.counters) counter->count = 0;
        if (cache) cache->cache_cycles.count = 0;
        controller.transfer_cycles.count = 0;
        const uint64_t cycles = driver.run_job();
        std::vector<Neighbor> entries(test_case.queries.rows() * test_case.k);
        driver.fetch(results_address, entries);
        BitAccurateResult result{{},
                                 array.compute_cycles.count,
                                 array.drain_cycles.count,
                                 cache ? cache->cache_cycles.count : 0,
                                 array.lane_bit_cycles.count};
        result.stall_cycles = cycles - result.compute_cycles - result.drain_cycles - result.cache_cycles -
                              controller.transfer_cycles.count;
        for (const Neighbor& entry : entries)
            result.results.push_back({entry.get_distance(), entry.get_index(), entry.is_valid()});
        return result;
    }

    KnnCase test_case;
    KnnShape shape;
    KnnController controller;
    BduArray array;
    TopK topk;
    std::optional<PreviousKnn> cache;
    std::optional<RunningMean> mean;
    IdealMemory memory;
    Driver driver;

    /// Throws if a transaction never completed.
    void check_completion() {
        for (LinkMonitor& monitor : monitors_) monitor.finish();
    }

private:
    void bind_monitored(Initiator& from, Target& to) {
        auto& monitor = monitors_.emplace_back(sc_core::sc_gen_unique_name("link"),
                                               LinkMonitor::Options{from.socket.name()});
        from.socket.bind(monitor.in);
        monitor.out.bind(to.socket);
    }

    std::deque<LinkMonitor> monitors_;
};

inline void expect_same_run(const BitAccurateResult& actual, const BitAccurateResult& expected) {
    EXPECT_TRUE(actual.results == expected.results);
    EXPECT_EQ(actual.compute_cycles, expected.compute_cycles);
    EXPECT_EQ(actual.drain_cycles, expected.drain_cycles);
    EXPECT_EQ(actual.cache_cycles, expected.cache_cycles);
    EXPECT_EQ(actual.lane_bit_cycles, expected.lane_bit_cycles);
    EXPECT_EQ(actual.stall_cycles, expected.stall_cycles);
}

}  // namespace nearsim::test
