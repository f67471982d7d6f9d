// Runs one job on an IP block in a third-party platform, for bench_library.py. Prints the simulation's wall
// time in seconds and the job's cycle count.
// Usage: library_run DESIGN FIRST SECOND
// For kNN, FIRST and SECOND hold references and queries as uint32; for a classifier, model.bin and float
// samples.
#include <fmt/format.h>

#include <chrono>

#include "nearsim/core/file.h"
#include "nearsim/modules/ip/classifier_ips.h"
#include "nearsim/modules/ip/knn_ip.h"
#include "support/third_party_platform.h"

namespace nearsim::test {
namespace {

template <class Value>
std::vector<Value> to_values(const std::string& file) {
    std::vector<Value> values(file.size() / sizeof(Value));
    file.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
    return values;
}

std::unique_ptr<IpBlock> make_block(const std::string& design, const std::string& first_file,
                                    const Context& context) {
    const auto model = std::as_bytes(std::span(first_file));
    if (design == "distrihd")
        return std::make_unique<DistriHdIp>("ip", DistriHdIp::Config::for_model(model), context);
    if (design == "hdc") return std::make_unique<HdcIp>("ip", HdcIp::Config::for_model(model), context);
    if (design == "paap-hd") {
        auto config = PaapHdIp::Config::for_model(model);
        config.crossbar.device.sigma = 0.02;
        return std::make_unique<PaapHdIp>("ip", config, context);
    }
    KnnIp::Config config{.shape = {.references = first_file.size() / 12}, .previous_knn = design != "bitnn"};
    if (design == "specnn") config.running_mean = RunningMean::Config{};
    if (design == "knn-fast") {
        config.shape.order = Order::kd;
        config.array = ParallelArray::Config{};
        config.index.width = 16;
        config.skip = BoxTree::Config{.shape = {}, .fanout = 16, .testers = 16};
    }
    return std::make_unique<KnnIp>("ip", config, context);
}

std::vector<uint8_t> quantise_samples(const std::string& model_file, const std::vector<float>& values) {
    const auto aligned = to_values<uint64_t>(model_file);
    const nearsim_model* model = nearsim_model_open(aligned.data(), model_file.size());
    std::vector<uint8_t> samples(values.size());
    for (size_t offset = 0; offset < values.size(); offset += model->ranges.count)
        nearsim_model_quantise(model, &values[offset], &samples[offset]);
    return samples;
}

int run_block(const std::string& design, const std::string& first_file, const std::string& second_file) {
    const bool is_knn = design.contains("nn");
    const auto references = to_values<uint32_t>(first_file), queries = to_values<uint32_t>(second_file);
    // `nearsim run` also quantises before the timed simulation.
    const auto samples =
        is_knn ? std::vector<uint8_t>{} : quantise_samples(first_file, to_values<float>(second_file));
    uint64_t error = 0, cycles = 0;
    std::chrono::steady_clock::duration copy_time{};
    const auto program = [&](ThirdPartyPlatform& platform) {
        if (is_knn) {
            platform.set_up_search(references, queries);
        } else {
            const nearsim_model& model = platform.load_model(first_file);
            // `nearsim run` does not copy the samples, so the copy is excluded from the time.
            const auto copy_start = std::chrono::steady_clock::now();
            platform.write_memory(model.bytes, samples);
            copy_time = std::chrono::steady_clock::now() - copy_start;
            nearsim_classifier_set_job(&platform.device, NEARSIM_CLASSIFIER_OPERATION_INFER, model.bytes,
                                       samples.size() / model.ranges.count, 0, model.bytes + samples.size());
        }
        error = nearsim_run(&platform.device);
        cycles = nearsim_read(&platform.device, NEARSIM_REG_JOB_CYCLES);
    };
    const ThirdPartyPlatform platform(
        "platform", [&](const Context& context) { return make_block(design, first_file, context); },
        {.memory = {.bytes = 64 << 20}, .check_protocol = false}, program);
    const auto start = std::chrono::steady_clock::now();
    sc_core::sc_start();
    fmt::print("{} {}\n",
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start - copy_time).count(),
               cycles);
    return platform.finished && error == 0 ? 0 : 1;
}

}  // namespace
}  // namespace nearsim::test

int sc_main(int argc, char* argv[]) {
    if (argc != 4) return 2;
    return nearsim::test::run_block(argv[1], nearsim::read_file(argv[2]), nearsim::read_file(argv[3]));
}
