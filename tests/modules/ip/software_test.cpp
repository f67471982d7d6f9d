#include <gmock/gmock.h>

#include "modules/ip/ip_fixtures.h"
#include "nearsim/core/error.h"

namespace nearsim::test {
namespace {

void run_on_knn_ip(const std::function<void(ThirdPartyPlatform&)>& program) {
    run_with_knn_config(
        {.shape = {.encoding = Encoding::dimension_wise, .k = 2, .dimensions = 1, .references = 8}}, program);
}

TEST(IpRegisters, InvalidAccessesReturnErrorResponses) {
    run_on_knn_ip([](ThirdPartyPlatform& platform) {
        std::array<uint8_t, 16> data{};
        const auto get_response = [&](tlm::tlm_command command, Address address, size_t bytes,
                                      const std::function<void(Payload&)>& modify_payload = {}) {
            Payload payload;
            ThirdPartyPlatform::init_payload(payload, command, address, data.data(), bytes);
            if (modify_payload) modify_payload(payload);
            return platform.access_register(payload);
        };
        constexpr Address query_count_offset = NEARSIM_KNN_REG_QUERY_COUNT;
        for (const auto command : {tlm::TLM_READ_COMMAND, tlm::TLM_WRITE_COMMAND}) {
            EXPECT_EQ(get_response(command, query_count_offset + 4, 4), tlm::TLM_OK_RESPONSE);
            for (const Address address :
                 {Address{0x38}, query_count_offset + 2, Address{NEARSIM_REGISTER_BYTES}, ~Address{3}})
                EXPECT_EQ(get_response(command, address, 4), tlm::TLM_ADDRESS_ERROR_RESPONSE);
            for (const size_t bytes : {0, 1, 2, 16})
                EXPECT_EQ(get_response(command, query_count_offset, bytes), tlm::TLM_BURST_ERROR_RESPONSE);
            EXPECT_EQ(get_response(command, query_count_offset, 8,
                                   [](Payload& payload) { payload.set_streaming_width(4); }),
                      tlm::TLM_BURST_ERROR_RESPONSE);
            EXPECT_EQ(get_response(command, query_count_offset, 8,
                                   [&](Payload& payload) { payload.set_byte_enable_ptr(data.data()); }),
                      tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
        }
        for (const Address read_only_offset :
             {NEARSIM_REG_STATUS, NEARSIM_REG_ID, NEARSIM_KNN_REG_K, NEARSIM_KNN_REG_COMPUTE_CYCLES})
            EXPECT_EQ(get_response(tlm::TLM_WRITE_COMMAND, read_only_offset, 8),
                      tlm::TLM_COMMAND_ERROR_RESPONSE);

        platform.set_up_search({5, 90, 20}, {19});
        nearsim_start(&platform.device);
        data[0] = NEARSIM_CONTROL_START;
        for (const Address locked_offset : {Address{NEARSIM_REG_CONTROL}, query_count_offset})
            EXPECT_EQ(get_response(tlm::TLM_WRITE_COMMAND, locked_offset, 8),
                      tlm::TLM_COMMAND_ERROR_RESPONSE);
        // Each register read advances simulated time.
        while (nearsim_read(&platform.device, NEARSIM_REG_STATUS) != NEARSIM_STATUS_DONE) continue;

        Payload payload;
        ThirdPartyPlatform::init_payload(payload, tlm::TLM_READ_COMMAND, NEARSIM_KNN_REG_K, data.data(), 4);
        EXPECT_EQ(platform.registers->transport_dbg(payload), 4);
        EXPECT_EQ(data[0], 2);
        tlm::tlm_dmi dmi;
        EXPECT_FALSE(platform.registers->get_direct_mem_ptr(payload, dmi));
        platform.reset.write(true);
        sc_core::wait(1, sc_core::SC_NS);
        EXPECT_EQ(get_response(tlm::TLM_WRITE_COMMAND, query_count_offset, 8),
                  tlm::TLM_COMMAND_ERROR_RESPONSE);
    });
}

TEST(IpRegisters, InvalidJobReportsErrorMessage) {
    run_on_knn_ip([](ThirdPartyPlatform& platform) {
        const nearsim_knn_buffers buffers = platform.set_up_search({5, 90, 20}, {19});
        platform.write_memory(buffers.values, std::array<uint8_t, 1>{17});
        constexpr uint64_t memory_error = NEARSIM_STATUS_MEMORY_ERROR;
        for (const auto& [offset, value, status_bits, error_message] :
             {std::tuple<uint32_t, uint64_t, uint64_t, const char*>{NEARSIM_KNN_REG_REFERENCE_COUNT, 1, 0,
                                                                    "reference_count=1 is out of range"},
              {NEARSIM_KNN_REG_REFERENCE_COUNT, 9, 0, "reference_count=9 is out of range"},
              {NEARSIM_KNN_REG_QUERY_COUNT, UINT64_MAX, 0, "query_count"},
              {NEARSIM_KNN_REG_PLANES_ADDRESS, UINT64_MAX, 0, "planes_address"},
              {NEARSIM_KNN_REG_PREDICTIONS_ADDRESS, 8, 0, "vote unit"},
              {NEARSIM_KNN_REG_WIDTHS_ADDRESS, buffers.values, 0, "widths[0]=17 exceeds bits=16"},
              {NEARSIM_KNN_REG_RESULTS_ADDRESS, 1 << 20, memory_error, "at address 0x100000"}}) {
            nearsim_knn_set_job(&platform.device, &buffers, 3, 1);
            nearsim_write(&platform.device, offset, value);
            EXPECT_EQ(nearsim_run(&platform.device), NEARSIM_STATUS_ERROR | status_bits) << error_message;
            EXPECT_THAT(platform.ip->fault(), testing::HasSubstr(error_message));
        }
    });
}

TEST(IpRegisters, Accept32BitAccesses) {
    run_on_knn_ip([](ThirdPartyPlatform& platform) {
        platform.set_up_search({5, 90, 20}, {19});
        for (auto [address, half] : {std::pair<Address, uint32_t>{0, NEARSIM_CONTROL_START}, {4, 0}}) {
            Payload payload;
            ThirdPartyPlatform::init_payload(payload, tlm::TLM_WRITE_COMMAND, address, &half, sizeof half);
            EXPECT_EQ(platform.access_register(payload), tlm::TLM_OK_RESPONSE);
        }
        EXPECT_EQ(nearsim_finish(&platform.device), 0);

        nearsim_device polled = platform.device;
        polled.wait_for_interrupt = [](void* /*context*/) {};
        EXPECT_EQ(nearsim_finish(&polled), NEARSIM_STATUS_ERROR) << "no job was started";
    });
}

template <class Ip>
void expect_config_error(const typename Ip::Config& config, const std::string& message) {
    EXPECT_THAT([&] { Ip("ip", config); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
}

TEST(IpConfig, OutOfRangeErrorNamesParameter) {
    expect_config_error<KnnIp>({.shape = {.lanes = 0}}, "ip.array: 'lanes' must be");
    expect_config_error<KnnIp>({.shape = {.k = 9, .references = 8}}, "ip: k=9 is out of range [1, 8]");
    expect_config_error<KnnIp>({.shape = {.columns = 2}, .array = RefillArray::Config{}},
                               "'columns' must be 1");
    expect_config_error<KnnIp>({.array = ParallelArray::Config{}, .skip = PrefixFilter::Config{}},
                               "bdu_array");
    expect_config_error<DistriHdIp>({.shape = {.features = {{4, 4, 1}, 1, 8}}}, "receptive field");
    expect_config_error<DistriHdIp>({.argmax = {.lanes = 0}}, "ip.argmax: 'lanes'");
    expect_config_error<HdcIp>({.shape = {.levels = 1, .retraining = {}}}, "levels=1");
    expect_config_error<DistriHdIp>({.shape = {.counts = true, .count_bits = 0}}, "count_bits=0");
    EXPECT_THROW(KnnIp("ip", {}, {.clock = Clock::from_hertz(0)}), InputError);
    PaapHdIp::Config paap;
    paap.rows_per_feature = 0;
    expect_config_error<PaapHdIp>(paap, "rows_per_feature=0");
    paap.rows_per_feature = 1;
    paap.crossbar.design.tile_rows = 1;
    paap.crossbar.design.adc_bits = 16;
    expect_config_error<PaapHdIp>(paap, "overflow 32 bits");
}

TEST(IpConfig, RejectsCorruptModelOrWrongPipeline) {
    const SyntheticImages data;
    const std::string model = Simulation(data.distrihd, {}).read_output_file("model.bin");
    const auto bytes = std::as_bytes(std::span(model));
    EXPECT_EQ(DistriHdIp::Config::for_model(bytes).shape.tables.patterns, 22);
    EXPECT_THAT([&] { HdcIp::Config::for_model(bytes); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("is 'distrihd', expected 'hdc'")));
    for (const size_t length : {size_t{0}, size_t{50}, model.size() - 1})
        EXPECT_THROW(DistriHdIp::Config::for_model(bytes.first(length)), InputError);
    for (const size_t field : {offsetof(nearsim_model, magic), offsetof(nearsim_model, version),
                               offsetof(nearsim_model, sizes), offsetof(nearsim_model, memories) + 8}) {
        std::string corrupted = model;
        corrupted[field + 7] ^= 1;
        EXPECT_THROW(DistriHdIp::Config::for_model(std::as_bytes(std::span(corrupted))), InputError);
    }
    std::string out_of_bounds_model = model;
    const size_t first_memory = nearsim_model_open(model.data(), model.size())->memories.offset;
    out_of_bounds_model[first_memory + offsetof(nearsim_model_memory, offset) + 3] = 0x40;
    EXPECT_EQ(nearsim_model_open(out_of_bounds_model.data(), out_of_bounds_model.size()), nullptr);
}

TEST(Firmware, HeadersAreUpToDateAndCompileAsC99) {
    const std::filesystem::path root = NEARSIM_SOURCE_DIR;
    EXPECT_EQ(run_nearsim({"describe", "registers.h"}).out, read_file(root / "modules/firmware/registers.h"))
        << "run scripts/reference";
    const ScratchDirectory directory;
    std::filesystem::create_directory_symlink(root, directory / "nearsim");
    const auto source = directory.write("driver.c",
                                        "#include <nearsim/modules/firmware/knn.h>\n"
                                        "#include <nearsim/modules/firmware/classifier.h>\n"
                                        "#include <nearsim/modules/firmware/nvm_learner.h>\n");
    const ProcessResult compiled =
        run_program({"cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror",
                     "-ffreestanding", "-fsyntax-only", "-I", directory / "", source});
    EXPECT_EQ(compiled.status, 0) << compiled.err;
}

/// Returns settings that run shared-dram.yaml on a small data set.
StringList make_shared_system_settings(const SyntheticImages& data) {
    return {
        "data={reference: {generate: {beams: 16, steps: 128}}, queries: {limit: 4}}",
        fmt::format(
            "system.blocks.distrihd.workload={{pipeline: distrihd, data: {{train: {{path: {0}train.csv}}, "
            "test: {{path: {0}test.csv}}}}, model: {{pool: 2, field: 3, stride: 1, thresholds: [40, 140], "
            "address_bits: 4, patterns: 22}}}}",
            (data.directory / "").string())};
}

TEST(SharedDram, SlowdownIsRelativeToIsolatedRun) {
    const SyntheticImages data;
    const Simulation shared(get_bundled_scenario("shared-dram.yaml"), make_shared_system_settings(data));
    const StringList isolated_settings{"timing=at", "hardware.memory.preset=ddr4_2400",
                                       "hardware.memory_controller={width: 64, latency: 1}"};
    const Simulation classifier(data.distrihd, isolated_settings);
    const Simulation search(
        get_bundled_scenario("bitnn.yaml"),
        isolated_settings + StringList{make_shared_system_settings(data)[0], "hardware.scratchpad=false",
                                       "hardware.array.prefetch=4"});
    EXPECT_EQ(shared.read_output_file("predictions.distrihd.csv"),
              classifier.read_output_file("predictions.csv"));
    EXPECT_EQ(shared.read_output_file("neighbors.knn.csv"), search.read_output_file("neighbors.csv"));
    for (const auto& [name, cycles] :
         {std::pair{"knn", search.get_cycles()}, {"distrihd", classifier.get_cycles()}}) {
        const auto& report = shared.summary["workloads"][name];
        const double isolated_cycles = report["counters"]["alone_job_cycles"];
        // The tolerance covers differences in addresses and DRAM refresh times.
        EXPECT_NEAR(isolated_cycles, cycles, 0.03 * cycles) << name;
        EXPECT_EQ(report["metrics"]["slowdown"],
                  report["counters"]["shared_job_cycles"].get<double>() / isolated_cycles);
        EXPECT_GT(report["metrics"]["slowdown"], 1) << name;
    }
    EXPECT_THAT(shared.table, testing::HasSubstr("slowdown"));
    EXPECT_EQ(Simulation(shared.get_output_path("scenario.yaml"), {}).summary, shared.summary);
    EXPECT_FALSE(Simulation(shared.get_output_path("scenario.yaml"), {"system.slowdowns=false"})
                     .summary["metrics"]
                     .contains("slowdown"));
}

TEST(SharedDram, ClassifiersOfDifferentPipelinesShareOneSystem) {
    const SyntheticImages data;
    const std::string description = run_nearsim({"describe", data.hdc}).out;
    const StringList distrihd = make_shared_system_settings(data);
    StringList settings{distrihd[1], "system.blocks.distrihd.type=classifier_controller"};
    for (const char* block :
         {"pool={type: max_pool}", "code={type: thermometer}", "taps={type: address_encoder}",
          "votes={type: vote_memory}", "best={type: argmax}", "classes={type: result_buffer}"}) {
        settings.push_back(std::string("system.blocks.") + block);
    }
    settings.emplace_back(
        "system.connect=[[controller.out, encoder.in], [encoder.out, search.in], [search.out, argmax.in], "
        "[argmax.out, results.in], [controller.results, results.drain], [controller.bypass, search.in], "
        "[encoder.ids, ids.in], [encoder.levels, levels.in], [controller.dma, memory_controller.in], "
        "[memory_controller.out, memory.in], [distrihd.out, pool.in], [pool.out, code.in], [code.out, "
        "taps.in], "
        "[taps.out, votes.in], [votes.out, best.in], [best.out, classes.in], [distrihd.results, "
        "classes.drain], "
        "[distrihd.dma, memory.in]]");
    const Simulation combined_run(data.directory.write("both.yaml", description), settings);
    EXPECT_EQ(combined_run.read_output_file("model.controller.json"),
              Simulation(data.hdc, {}).read_output_file("model.json"));
    EXPECT_EQ(combined_run.read_output_file("model.distrihd.json"),
              Simulation(data.distrihd, {}).read_output_file("model.json"));

    for (const auto& [workload, message] :
         {std::pair{"{}", "requires 'workload: {pipeline: NAME}'"},
          {"{pipeline: knn}", "requires a block of type 'knn_controller'"}}) {
        const ProcessResult result =
            run_nearsim({"check", get_bundled_scenario("shared-dram.yaml"), "--set",
                         std::string("system.blocks.distrihd.workload=") + workload});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, testing::HasSubstr(message));
    }
}

}  // namespace
}  // namespace nearsim::test
