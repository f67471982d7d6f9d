// Jobs that depend on state from earlier jobs: training, index reuse, and incremental class learning.
#include <gmock/gmock.h>

#include "modules/ip/ip_fixtures.h"
#include "nearsim/modules/firmware/nvm_learner.h"
#include "nearsim/modules/ip/nvm_learner_ip.h"

namespace nearsim::test {
namespace {

constexpr Address inputs_address = 0x40000, labels_address = 0x80000, predictions_address = 0x90000,
                  encoded_address = 0xa0000;

template <class Ip>
void run_on_ip(const typename Ip::Config& config, const std::function<void(ThirdPartyPlatform&)>& program,
               bool check_protocol = true) {
    const auto make_ip = [&](const Context& context) { return std::make_unique<Ip>("ip", config, context); };
    std::deque<ThirdPartyPlatform> platforms;
    platforms.emplace_back("lt", make_ip, ThirdPartyPlatform::Options{.check_protocol = check_protocol},
                           program);
    platforms.emplace_back(
        "at", make_ip,
        ThirdPartyPlatform::Options{Timing::at, {.dmi = false, .random_latency = true}, check_protocol},
        program);
    sc_core::sc_start();
    for (ThirdPartyPlatform& platform : platforms) platform.expect_finished();
}

template <class T>
std::vector<T> read_memory(ThirdPartyPlatform& platform, Address address, size_t count) {
    const auto* first = reinterpret_cast<const T*>(platform.get_memory_pointer(address));
    return {first, first + count};
}

void expect_job_error(ThirdPartyPlatform& platform, const char* message) {
    EXPECT_NE(nearsim_run(&platform.device), 0) << message;
    EXPECT_THAT(platform.ip->fault(), testing::HasSubstr(message));
}

TEST(IpJobs, TrainingMatchesCliModelAndDoesNotAffectInference) {
    const SyntheticImages data;
    const std::string file =
        Simulation(data.hdc, {"training={engine: accelerator, epochs: 0}"}).read_output_file("model.bin");
    const auto& model = *nearsim_model_open(file.data(), file.size());
    std::vector<uint8_t> samples;
    std::vector<uint32_t> labels;
    for (const StringList& row :
         read_csv_rows(data.directory.write("rows.csv", "\n" + read_file(data.directory / "train.csv")))) {
        std::vector<float> values(SyntheticImages::values_per_sample);
        for (size_t i = 0; i < values.size(); ++i) values[i] = std::stof(row[i]);
        samples.resize(samples.size() + values.size());
        nearsim_model_quantise(&model, values.data(), &samples[samples.size() - values.size()]);
        labels.push_back(std::stoi(row.back()));
    }
    const auto* class_memory =
        static_cast<const nearsim_model_memory*>(nearsim_model_at(&model, model.memories.offset));
    while (class_memory->number != NEARSIM_CLASSIFIER_MEMORY_CLASSES) ++class_memory;

    run_on_ip<HdcIp>(
        HdcIp::Config::for_model(std::as_bytes(std::span(file))), [&](ThirdPartyPlatform& platform) {
            const nearsim_device* device = &platform.device;
            const auto set_job = [&](uint64_t operation, Address source, uint64_t count, Address results) {
                nearsim_classifier_set_job(device, operation, source, count, labels_address, results);
            };
            platform.load_model(file);
            platform.write_memory(inputs_address, samples);
            platform.write_memory(labels_address, labels);
            for (const uint64_t operation :
                 {NEARSIM_CLASSIFIER_OPERATION_FORGET, NEARSIM_CLASSIFIER_OPERATION_ENCODE}) {
                set_job(operation, inputs_address, labels.size(), encoded_address);
                ASSERT_EQ(nearsim_run(device), 0) << platform.ip->fault();
            }
            set_job(NEARSIM_CLASSIFIER_OPERATION_ACCUMULATE, encoded_address, labels.size(), 0);
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_ENCODED, 1);
            ASSERT_EQ(nearsim_run(device), 0);
            set_job(NEARSIM_CLASSIFIER_OPERATION_STORE, 0, class_memory->bytes, predictions_address);
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_MEMORY, class_memory->number);
            ASSERT_EQ(nearsim_run(device), 0);
            EXPECT_EQ(read_memory<uint8_t>(platform, predictions_address, class_memory->bytes),
                      read_memory<uint8_t>(platform, class_memory->offset, class_memory->bytes));

            set_job(NEARSIM_CLASSIFIER_OPERATION_ADAPT, encoded_address, labels.size(), predictions_address);
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_ENCODED, 1);
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_REPEATS, 1);
            ASSERT_EQ(nearsim_run(device), 0);

            platform.write_memory(predictions_address, std::vector<uint32_t>(4, 99));
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_OPERATION, NEARSIM_CLASSIFIER_OPERATION_INFER);
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_SOURCE_ADDRESS, inputs_address);
            nearsim_write(device, NEARSIM_CLASSIFIER_REG_COUNT, 2);
            ASSERT_EQ(nearsim_run(device), 0);
            EXPECT_THAT(read_memory<uint32_t>(platform, predictions_address, 4),
                        testing::ElementsAre(0, 0, 99, 99));
        });
}

TEST(IpJobs, ClassifierReportsInvalidJobs) {
    run_on_ip<DistriHdIp>({.shape = {.counts = true}}, [](ThirdPartyPlatform& platform) {
        const auto set_job = [&](uint64_t operation, uint64_t count) {
            nearsim_classifier_set_job(&platform.device, operation, inputs_address, count, labels_address,
                                       predictions_address);
        };
        set_job(NEARSIM_CLASSIFIER_OPERATION_ACCUMULATE, 1);
        expect_job_error(platform, "a 'forget' job first");
        set_job(NEARSIM_CLASSIFIER_OPERATION_ADAPT, 1);
        expect_job_error(platform, "not supported by this classifier");
        platform.write_memory(labels_address, std::vector<uint32_t>{10});
        set_job(NEARSIM_CLASSIFIER_OPERATION_ACCUMULATE, 1);
        expect_job_error(platform, "label=10 is out of range [0, 9]");
        set_job(NEARSIM_CLASSIFIER_OPERATION_LOAD, 5);
        expect_job_error(platform, "no such memory");
        nearsim_write(&platform.device, NEARSIM_CLASSIFIER_REG_MEMORY, NEARSIM_CLASSIFIER_MEMORY_THRESHOLDS);
        expect_job_error(platform, "'thresholds': transfer size=5 B is out of range [1, 4]");
    });
}

TEST(IpJobs, IndexIsReusedForNewQueriesWithSameWidths) {
    const KnnShape shape{.lanes = 2,
                         .encoding = Encoding::dimension_wise,
                         .k = 1,
                         .dimensions = 1,
                         .references = INT32_MAX,
                         .order = Order::morton};
    run_on_ip<KnnIp>({.shape = shape, .skip = BoxTree::Config{}}, [](ThirdPartyPlatform& platform) {
        const nearsim_knn_buffers buffers = platform.set_up_search({90, 5, 60, 20, 41}, {19});
        const auto find_nearest = [&] {
            EXPECT_EQ(nearsim_run(&platform.device), 0) << platform.ip->fault();
            return nearsim_knn_index(read_memory<nearsim_knn_neighbor>(platform, buffers.results, 1).data());
        };
        EXPECT_EQ(find_nearest(), 3);
        const uint64_t index_build_cycles =
            nearsim_read(&platform.device, NEARSIM_KNN_REG_INDEX_BUILD_CYCLES);
        platform.write_memory(buffers.queries, std::vector<uint16_t>{55});
        nearsim_write(&platform.device, NEARSIM_KNN_REG_INDEX_READY, 1);
        EXPECT_EQ(find_nearest(), 2);
        EXPECT_LT(nearsim_read(&platform.device, NEARSIM_KNN_REG_INDEX_BUILD_CYCLES), index_build_cycles / 2);

        platform.write_memory(buffers.widths, std::vector<uint8_t>{9});
        expect_job_error(platform, "the widths differ");
        nearsim_write(&platform.device, NEARSIM_KNN_REG_REFERENCE_COUNT, INT32_MAX);
        expect_job_error(platform, "reference_count=2147483647 * dimensions=1 exceeds 2^30");
    });
}

TEST(IpJobs, IncompleteResponseFailsJob) {
    const auto program = [](ThirdPartyPlatform& platform) {
        platform.set_up_search({5, 90, 20}, {19});
        platform.memory.failing_request = 1;
        platform.memory.failure_status = tlm::TLM_INCOMPLETE_RESPONSE;
        expect_job_error(platform, "TLM_INCOMPLETE_RESPONSE");
    };
    run_on_ip<KnnIp>({.shape = {.k = 2, .dimensions = 1, .references = 8}}, program, false);
}

TEST(IpJobs, LearnerRetainsClassesAcrossReset) {
    constexpr size_t classes = 3, samples_per_class = 40, features = 8;
    Random random(2);
    std::vector<uint8_t> samples, labels;
    for (size_t row = 0; row < classes * samples_per_class; ++row) {
        labels.push_back(row / samples_per_class);
        for (size_t i = 0; i < features; ++i)
            samples.push_back(uint64_t{80} * labels.back() + random.next_below(30));
    }
    run_on_ip<NvmLearnerIp>({.learner = {.dimensions = features}}, [&](ThirdPartyPlatform& platform) {
        const nearsim_device* device = &platform.device;
        platform.write_memory(inputs_address, samples);
        for (const uint64_t storage : {0, 1}) {
            const nearsim_nvm_learner settings{
                .capacity = 200, .storage = storage, .bits = 8, .classes = 2, .k = 3, .weights = 0};
            nearsim_nvm_learner_open(device, &settings, 0);
            for (size_t label = 0; label < classes; ++label) {
                nearsim_nvm_learner_set_learning(device, label,
                                                 inputs_address + label * samples_per_class * features,
                                                 samples_per_class, 1);
                ASSERT_EQ(nearsim_run(device), 0) << platform.ip->fault();
            }
            expect_job_error(platform, "label=2 is already in the store");
            const uint64_t slots = nearsim_nvm_learner_slots(device);
            nearsim_nvm_learner_set_queries(device, inputs_address, labels.size(), predictions_address);
            nearsim_start(device);
            for (const bool level : {true, false}) {
                platform.reset.write(level);
                sc_core::wait(4, sc_core::SC_NS);
            }
            nearsim_drain(device);

            platform.write_memory(predictions_address, std::vector<uint8_t>(labels.size(), 99));
            nearsim_nvm_learner_open(device, &settings, slots);
            nearsim_nvm_learner_set_queries(device, inputs_address, labels.size(), predictions_address);
            ASSERT_EQ(nearsim_run(device), 0) << platform.ip->fault();
            EXPECT_EQ(read_memory<uint8_t>(platform, predictions_address, labels.size()), labels);
        }
        nearsim_write(device, NEARSIM_NVM_LEARNER_REG_CAPACITY, uint64_t{1} << 33);
        expect_job_error(platform, "exceeds store_bytes");
    });
}

}  // namespace
}  // namespace nearsim::test
