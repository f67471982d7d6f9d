#pragma once

#include <fmt/format.h>

#include <sstream>

#include "nearsim/modules/ip/classifier_ips.h"
#include "nearsim/modules/ip/knn_ip.h"
#include "support/third_party_platform.h"
#include "testbench/hdc/classifiers.h"

namespace nearsim::test {

/// Simulates `program` to its end on a platform with one KnnIp.
inline void run_with_knn_config(const KnnIp::Config& config,
                                const std::function<void(ThirdPartyPlatform&)>& program) {
    const auto make_ip = [&](const Context& context) {
        return std::make_unique<KnnIp>("ip", config, context);
    };
    ThirdPartyPlatform platform("platform", make_ip, {}, program);
    sc_core::sc_start();
    platform.expect_finished();
}

/// An accelerator, two jobs on different data, and the expected results of each from `nearsim run`.
struct IpFixture {
    virtual ~IpFixture() = default;
    virtual std::unique_ptr<IpBlock> make_ip(const Context& context) const = 0;
    /// One-time setup before the first job.
    virtual void load_model(ThirdPartyPlatform& /*platform*/) const {}
    virtual void set_job(ThirdPartyPlatform& platform, size_t job) const = 0;
    virtual StringList read_results(ThirdPartyPlatform& platform) const = 0;

    std::array<StringList, 2> expected;
    nlohmann::json summary = nlohmann::json::object();  ///< of the first job
    std::map<uint32_t, uint64_t> expected_registers;    ///< after the first job, with zero-latency memory
};

class KnnIpFixture : public IpFixture {
public:
    static constexpr size_t reference_count = 300, query_count = 13, k = 4;

    KnnIpFixture(const KnnIp::Config& config, const StringList& settings) : config_(config) {
        config_.shape.k = k;
        config_.shape.references = reference_count;
        for (const size_t job : {1, 0}) {
            const ScratchDirectory directory;
            Random random(job);
            directory.write("r.csv", generate_points(random, reference_count, references_[job]));
            directory.write("q.csv", generate_points(random, query_count, queries_[job]));
            const Simulation run(
                directory.write("s.yaml", "k: 4\ndata: {reference: {path: r.csv}, queries: {path: q.csv}}"),
                settings);
            for (const StringList& row : read_csv_rows(run.get_output_path("neighbors.csv")))
                expected[job].push_back(row[2] + " " + row[3] + " " + row[4]);
            if (config.vote) {
                for (const StringList& row : read_csv_rows(run.get_output_path("predictions.csv")))
                    expected[job].push_back(row[1]);
            }
            summary = run.summary;
        }
        const auto& counters = summary["counters"];
        expected_registers = {{NEARSIM_REG_ID, NEARSIM_KNN_ID},
                              {NEARSIM_REG_JOB_CYCLES, counters["job_cycles"]},
                              {NEARSIM_KNN_REG_COMPUTE_CYCLES, counters["compute_cycles"]},
                              {NEARSIM_KNN_REG_INDEX_BUILD_CYCLES, counters["index_build_cycles"]},
                              {NEARSIM_KNN_REG_FETCHED_BYTES, counters["fetched_bytes"]}};
    }

    std::unique_ptr<IpBlock> make_ip(const Context& context) const override {
        return std::make_unique<KnnIp>("ip", config_, context);
    }
    void set_job(ThirdPartyPlatform& platform, size_t job) const override {
        buffers_ = platform.set_up_search(references_[job], queries_[job]);
        platform.write_memory(buffers_.results, std::vector<nearsim_knn_neighbor>(query_count * k));
        if (!config_.vote) return;
        std::vector<double> labels(reference_count);
        for (size_t row = 0; row < reference_count; ++row) labels[row] = static_cast<double>(row % 3);
        platform.write_memory(buffers_.values, labels);
        nearsim_write(&platform.device, NEARSIM_KNN_REG_PREDICTIONS_ADDRESS, buffers_.predictions);
    }
    StringList read_results(ThirdPartyPlatform& platform) const override {
        StringList results;
        for (const auto& entry :
             std::span(reinterpret_cast<nearsim_knn_neighbor*>(platform.get_memory_pointer(buffers_.results)),
                       query_count * k))
            results.push_back(fmt::format("{} {} {}", nearsim_knn_index(&entry), nearsim_knn_distance(&entry),
                                          entry.valid));
        for (size_t row = 0; config_.vote && row < query_count; ++row)
            results.push_back(fmt::format(
                "{}", reinterpret_cast<double*>(platform.get_memory_pointer(buffers_.predictions))[row]));
        return results;
    }

private:
    /// Generates integer coordinates, which `nearsim run` does not rescale, with a different bit width per
    /// dimension.
    std::string generate_points(Random& random, size_t row_count, std::vector<uint32_t>& points) const {
        std::string text;
        for (size_t row = 0; row < row_count; ++row) {
            for (const uint64_t bound : {4000, 60000, 200}) points.push_back(random.next_below(bound));
            text += fmt::format("{}{}\n", fmt::join(std::span(points).last(3), ","),
                                config_.vote ? fmt::format(",{}", row % 3) : "");
        }
        return text;
    }

    KnnIp::Config config_;
    std::array<std::vector<uint32_t>, 2> references_, queries_;
    mutable nearsim_knn_buffers buffers_{};
};

/// Loads the model saved by `nearsim run`. The second job has the samples in reverse order.
template <class Ip>
class ClassifierIpFixture : public IpFixture {
public:
    static constexpr Address samples_address = 0x80000, results_address = 0xc0000;

    ClassifierIpFixture(const SyntheticImages& data, const std::filesystem::path& scenario,
                        const StringList& settings) {
        const Simulation run(scenario, settings);
        model = run.read_output_file("model.bin");
        summary = run.summary;
        for (const StringList& row : read_csv_rows(run.get_output_path("predictions.csv")))
            expected[0].push_back(row[1]);
        expected[1].assign(expected[0].rbegin(), expected[0].rend());
        expected_registers = {{NEARSIM_REG_ID, NEARSIM_CLASSIFIER_ID},
                              {NEARSIM_REG_JOB_CYCLES, run.get_counter("inference_cycles")}};
        if (summary["blocks"].contains("router")) {
            expected_registers[NEARSIM_CLASSIFIER_REG_CROSSBAR_SAMPLES] =
                std::lround(run.get_metric("crossbar_share") * SyntheticImages::test_samples);
        }
        std::istringstream table(read_file(data.directory / "test.csv"));
        for (std::string cell; table >> cell;) {
            std::istringstream row(cell);
            for (size_t i = 0; i < SyntheticImages::values_per_sample && std::getline(row, cell, ','); ++i)
                values_.push_back(std::stof(cell));
        }
    }

    std::unique_ptr<IpBlock> make_ip(const Context& context) const override {
        return std::make_unique<Ip>("ip", Ip::Config::for_model(std::as_bytes(std::span(model))), context);
    }
    void load_model(ThirdPartyPlatform& platform) const override { platform.load_model(model); }
    void set_job(ThirdPartyPlatform& platform, size_t job) const override {
        constexpr size_t sample_count = SyntheticImages::test_samples;
        std::vector<uint8_t> samples(values_.size());
        for (size_t row = 0; row < sample_count; ++row) {
            nearsim_model_quantise(
                nearsim_model_open(model.data(), model.size()),
                &values_[row * SyntheticImages::values_per_sample],
                &samples[(job == 0 ? row : sample_count - 1 - row) * SyntheticImages::values_per_sample]);
        }
        platform.write_memory(samples_address, samples);
        platform.write_memory(results_address, std::vector<uint32_t>(sample_count, 99));
        nearsim_classifier_set_job(&platform.device, NEARSIM_CLASSIFIER_OPERATION_INFER, samples_address,
                                   sample_count, 0, results_address);
    }
    StringList read_results(ThirdPartyPlatform& platform) const override {
        StringList results;
        for (const uint32_t result :
             std::span(reinterpret_cast<uint32_t*>(platform.get_memory_pointer(results_address)),
                       SyntheticImages::test_samples))
            results.push_back(std::to_string(result & ~NEARSIM_CLASSIFIER_FROM_CROSSBAR));
        return results;
    }

    std::string model;

private:
    std::vector<float> values_;
};

inline std::unique_ptr<IpFixture> make_knn_fixture(const std::string& design) {
    KnnIp::Config config;
    StringList settings;
    if (design == "specnn_in_tiles") {
        config = {.shape = {.lanes = 20, .columns = 2, .encoding = Encoding::dimension_wise},
                  .previous_knn = true,
                  .running_mean = RunningMean::Config{.shape = {}, .window = 2},
                  .scratchpad = Sram::Config{.size = 1024},
                  .controller = {.shape = {}, .dataflow = KnnController::Dataflow::tiles_outermost}};
        settings = {
            "hardware={array: {lanes: 20, columns: 2, encoding: dimension_wise}, scratchpad: {size: 1024}, "
            "threshold: {previous_knn: true, running_mean: {window: 2}}, controller: {dataflow: "
            "tiles_outermost}}"};
    } else if (design == "knn_tree") {
        config = {.shape = {.lanes = 16, .order = Order::kd, .query_order = Order::morton},
                  .array = ParallelArray::Config{},
                  .skip = BoxTree::Config{}};
        settings = {
            "hardware={array: {type: parallel_array, lanes: 16}, index: {order: kd, query_order: morton}, "
            "skip: true}"};
    } else if (design == "knn_prefixes") {
        config = {.shape = {.order = Order::morton},
                  .skip = PrefixFilter::Config{},
                  .scratchpad = Sram::Config{.size = 512}};
        settings = {
            "hardware={index: {order: morton}, skip: {type: prefix_filter}, scratchpad: {size: 512}}"};
    } else if (design == "knn_vote") {
        config = {.array = RefillArray::Config{}, .vote = VoteUnit::Config{}};
        settings = {"task=classify", "hardware.array.type=refill_array"};
    }
    return std::make_unique<KnnIpFixture>(config, settings);
}

inline std::unique_ptr<IpFixture> make_ip_fixture(const std::string& design) {
    if (design.find("nn") != std::string::npos) return make_knn_fixture(design);
    const SyntheticImages data;
    if (design == "hdc") return std::make_unique<ClassifierIpFixture<HdcIp>>(data, data.hdc, StringList{});
    if (design == "distrihd")
        return std::make_unique<ClassifierIpFixture<DistriHdIp>>(data, data.distrihd, StringList{});
    return std::make_unique<ClassifierIpFixture<PaapHdIp>>(
        data, data.hdc,
        StringList{"pipeline=paap_hd", "baselines=false", "gate={rule: share, share: 0.5}",
                   "model.dimensions=200", "hardware.crossbar.adc_bits=7",
                   "hardware.hdc_predictor.pruning=0.5", "hardware.predictor=" + design.substr(5)});
}

}  // namespace nearsim::test
