#include "nearsim/modules/hdc/controller.h"

#include <gtest/gtest.h>

#include "nearsim/core/error.h"
#include "nearsim/modules/hdc/argmax.h"
#include "nearsim/modules/hdc/hamming_memory.h"
#include "nearsim/modules/hdc/result_buffer.h"
#include "nearsim/modules/memory/ideal_memory.h"
#include "nearsim/testbench/hdc/classifier_driver.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

constexpr Address queries_base = 0, labels_base = 0x10000, results_base = 0x20000, staging_base = 0x30000;
constexpr size_t query_count = 600;

/// Classifies the first three queries.
std::vector<uint32_t> classify_first_queries(Driver& driver) {
    ClassifierDriver(driver, staging_base)
        .stream_samples(StageLink::infer, {queries_base, 3, 0, results_base});
    std::vector<uint32_t> classes(3);
    driver.fetch(results_base, classes);
    return classes;
}

void run_failing_jobs(Driver& driver) {
    ClassifierDriver jobs(driver, staging_base);
    BitMatrix samples(query_count, 8);
    for (size_t row = 0; row < query_count; ++row) samples.row(row)[0] = row % 2 == 0 ? 0x0f : 0xf0;
    driver.preload(queries_base,
                   std::span(samples.row(0).data(), query_count * samples.get_row_word_count()));
    jobs.load_memory("classes", MemoryImage::from_values(std::vector{0xf0, 0x0f}, 8));
    const std::vector<uint32_t> expected{1, 0, 1};
    EXPECT_EQ(classify_first_queries(driver), expected);

    const auto expect_failure = [&](auto job) {
        EXPECT_THROW(job(), InputError);
        driver.set("control", Accelerator::control_acknowledge);
        sc_core::wait(10, sc_core::SC_NS);
        EXPECT_EQ(classify_first_queries(driver), expected);
    };
    driver.preload(labels_base, std::vector<uint32_t>(query_count, 2));
    expect_failure([&] { jobs.stream_samples(StageLink::adapt, {queries_base, query_count, labels_base}); });
    expect_failure(
        [&] { jobs.stream_samples(StageLink::accumulate, {queries_base, 1, 0, results_base, true}); });
    expect_failure([&] { jobs.load_memory("classes", {3, 8}); });
    expect_failure([&] { jobs.load_memory("tables", {2, 8}); });
    expect_failure([&] { jobs.run_command(StageLink::select); });

    driver.set("source_address", queries_base + samples.get_row_word_count() * 8);
    driver.set("count", query_count - 1);
    driver.set("control", Accelerator::control_start);
    for (const bool level : {true, false}) {
        sc_core::wait(50, sc_core::SC_NS);
        driver.reset.write(level);
    }
    while (driver.get("status") != 0) sc_core::wait(100, sc_core::SC_NS);
    EXPECT_EQ(classify_first_queries(driver), expected);
}

void recover_from_errors_and_reset(Timing timing) {
    const Context context{.timing = timing};
    ClassifierController controller("controller", {.sample_bytes = 64}, context);
    HammingMemory search(
        "search", {.shape = {.dimensions = 8, .classes = 2, .trains = true, .retraining = {}}}, context);
    Argmax argmax("argmax", {.classes = 2}, context);
    ResultBuffer results("results", {}, context);
    IdealMemory memory("memory", {}, context);
    bool finished = false;
    Driver driver("driver", context, controller, 0, [&](Driver& software) {
        run_failing_jobs(software);
        finished = true;
    });
    for (const auto& [from, to] : {std::pair{&driver.registers, &controller.registers},
                                   {&controller.dma, &memory.in},
                                   {&controller.out, &search.in},
                                   {&search.out, &argmax.in},
                                   {&argmax.out, &results.in},
                                   {&controller.results, &results.drain}}) {
        from->socket.bind(to->socket);
    }
    sc_core::sc_start();
    EXPECT_TRUE(finished);
}

TEST(ClassifierJobs, RecoverFromErrorsAndResetWithLtTiming) { recover_from_errors_and_reset(Timing::lt); }
TEST(ClassifierJobs, RecoverFromErrorsAndResetWithAtTiming) { recover_from_errors_and_reset(Timing::at); }

}  // namespace
}  // namespace nearsim
