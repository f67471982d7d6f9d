#include "nearsim/modules/knn/nvm/nvm_learner.h"

#include <fmt/format.h>

#include "nearsim/algorithms/host_knn/brute_force.h"
#include "nearsim/algorithms/knn/vote.h"
#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto nvm_learner_type = register_block<NvmLearner>(
    "nvm_learner", "knn_nvm", "A small kNN classifier that learns classes into a non-volatile memory");

/// Host memory limit: all samples of a class are loaded at once.
constexpr uint64_t max_coordinates = 1 << 30;

}  // namespace

void NvmLearner::Config::declare(Parameters& parameters) {
    parameters.number("lanes", lanes, {1, 4096}, "", "Features compared per cycle");
    parameters.number("iterations", iterations, {1, 1000}, "",
                      "Number of k-means iterations for computing prototypes");
    parameters.derived("dimensions", dimensions);
    parameters.derived("store.size", store_bytes);
}

NvmLearner::NvmLearner(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Accelerator(name, context), config_(config) {
    set_id(3, 1);
    add_parameter_register("dimensions", config.dimensions, "Features per sample");
    add_parameter_register("store_bytes", config.store_bytes, "Size of the store in bytes");
    add_counter_registers({"compute_cycles", "memory_stall_cycles"});
    constants = {{"operation_learn", learn}, {"operation_classify", classify}};
}

Tick NvmLearner::run_job(Tick start) {
    require(operation.value <= classify && storage.value <= 1 && weights.value <= 1,
            fmt::format("operation={}, storage={} and weights={} must each be 0 or 1", operation.value,
                        storage.value, weights.value));
    require(bits.value >= 1 && bits.value <= 8, fmt::format("bits={} is out of range [1, 8]", bits.value));
    require(sample_count.value >= 1 && sample_count.value <= max_coordinates / config_.dimensions,
            fmt::format("sample_count={} is out of range [1, {}] (2^30 / dimensions, dimensions={})",
                        sample_count.value, max_coordinates / config_.dimensions, config_.dimensions));
    const SlotFormat format{config_.dimensions, static_cast<unsigned>(bits.value),
                            static_cast<StoragePolicy>(storage.value)};
    require(capacity.value <= config_.store_bytes,
            fmt::format("capacity={} B exceeds store_bytes={} B", capacity.value, config_.store_bytes));
    require(slots_used.value <= capacity.value / format.get_slot_bytes(),
            fmt::format("slots_used={} exceeds the {} slots of capacity={} B", slots_used.value,
                        capacity.value / format.get_slot_bytes(), capacity.value));
    now_ = start;
    ExampleStore examples(format, slots_used.value);
    require(store.peek(0, std::as_writable_bytes(std::span(examples.image.values))), "cannot read the store");
    operation.value == learn ? learn_class(examples, format) : classify_queries(examples);
    return now_;
}

void NvmLearner::learn_class(ExampleStore& examples, const SlotFormat& format) {
    const uint64_t class_count = examples.group_slots_by_class().size() + 1;
    const uint64_t quota = capacity.value / format.get_slot_bytes() / std::max(classes.value, class_count);
    require(label.value < SlotFormat::vacant_label,
            fmt::format("label={} is out of range [0, {}]", label.value, SlotFormat::vacant_label - 1));
    require(quota > 0,
            fmt::format("capacity={} B is too small for {} classes with {} B per slot", capacity.value,
                        std::max(classes.value, class_count), format.get_slot_bytes()));
    const Matrix<uint8_t> old_image = examples.image;
    const std::string duplicate_message = fmt::format("label={} is already in the store", label.value);
    for (size_t slot = 0; slot < old_image.rows(); ++slot)
        require(old_image.row(slot)[0] != label.value, duplicate_message);
    Random random(seed.value);
    uint64_t merge_macs = 0;
    examples.shrink_classes(quota, random, merge_macs);
    // Evicting examples reads only their label bytes; merging prototypes reads complete slots.
    run_macs(merge_macs,
             simulate_reads(store, {0, old_image.rows(), merge_macs > 0 ? format.get_slot_bytes() : 1}, 1));
    examples.add_examples(label.value, select_class_examples(quota, random));
    for (const RowRange bytes : examples.find_changed_ranges(old_image))
        stall_until(store.write(bytes.first,
                                std::span(examples.image.values).subspan(bytes.first, bytes.size()), now_));
    slots_used.value = examples.image.rows();
    slots_.set(now_, slots_used.value);
}

Prototypes NvmLearner::select_class_examples(size_t quota, Random& random) {
    const uint64_t count = sample_count.value, bytes = config_.dimensions;
    if (static_cast<StoragePolicy>(storage.value) == StoragePolicy::prototypes && quota < count) {
        uint64_t clustering_macs = 0;
        Prototypes centroids =
            run_k_means(read_samples(0, count), quota, config_.iterations, random, clustering_macs);
        run_macs(clustering_macs,
                 simulate_reads(dma, {samples_address.value, count, bytes}, config_.iterations - 1));
        return centroids;
    }
    const std::vector<uint32_t> rows = choose_random_rows(count, quota, random);
    Prototypes selected{{rows.size(), bytes}, std::vector<uint64_t>(rows.size(), 1)};
    for (size_t index = 0; index < rows.size(); ++index)
        stall_until(dma.read(samples_address.value + rows[index] * bytes, selected.points.row(index), now_));
    return selected;
}

void NvmLearner::classify_queries(const ExampleStore& examples) {
    const auto [points, labels] = examples.get_examples();
    require(k.value >= 1 && k.value <= labels.size(),
            fmt::format("k={} is out of range [1, {}] (number of stored examples)", k.value, labels.size()));
    const PackedReferences packed(points, points);
    std::vector<NeighborVote> votes(k.value);
    constexpr uint64_t max_group_size = 240;
    for (uint64_t first = 0; first < sample_count.value; first += max_group_size) {
        const uint64_t count = std::min(max_group_size, sample_count.value - first);
        begin_items(first, count);
        sample_.set(now_, first);
        const Matrix<Match> nearest =
            find_nearest_matches(packed, read_samples(first, count), {0, count}, k.value);
        std::vector<uint8_t> predictions(count);
        for (size_t query = 0; query < count; ++query) {
            for (auto vote = votes.begin(); const Match& match : nearest.row(query))
                *vote++ = {static_cast<double>(labels[match.index]), match.distance};
            predictions[query] = std::lround(
                compute_prediction(KnnTask::classify, static_cast<VoteWeights>(weights.value), votes));
        }
        run_macs(count * labels.size() * config_.dimensions,
                 simulate_reads(store, {0, 1, examples.image.values.size()}, count));
        comparisons += count * (labels.size() + k.value);
        compute_cycles += count * k.value;
        stall_until(
            dma.write(results_address.value + first, predictions, now_ = work(now_, count * k.value)));
        end_items(now_, 0);
    }
}

Points NvmLearner::read_samples(uint64_t first, uint64_t count) {
    Matrix<uint8_t> samples(count, config_.dimensions);
    stall_until(dma.read(samples_address.value + first * config_.dimensions, samples.values, now_));
    return samples;
}

Tick NvmLearner::simulate_reads(Initiator& port, const RowBlock& rows, uint64_t pass_count) {
    const uint64_t count = rows.row_count * pass_count;
    if (count == 0) return 0;
    if (const std::optional<Tick> read_latency =
            port.bulk(tlm::TLM_READ_COMMAND, rows.address, rows.row_bytes, 0)) {
        port.bulk(tlm::TLM_READ_COMMAND, rows.address, rows.row_bytes, count);
        require(uint128{*read_latency} * count + now_ < uint128{1} << 63,
                "simulated time exceeds the limit of 2^63 ps (106 days)");
        return *read_latency * count;
    }
    std::vector<std::byte> row(rows.row_bytes);
    Tick time = now_;
    for (uint64_t read_index = 0; read_index < count; ++read_index)
        time = port.read(rows.address + read_index % rows.row_count * rows.row_bytes, row, time);
    return time - now_;
}

void NvmLearner::run_macs(uint64_t mac_count, Tick read_duration) {
    const uint64_t cycles = ceil_div(mac_count, config_.lanes);
    require(uint128{cycles} * clock().period + now_ < uint128{1} << 63,
            "simulated time exceeds the limit of 2^63 ps (106 days)");
    const Tick read_end = now_ + read_duration;
    macs += mac_count;
    compute_cycles += cycles;
    now_ = work(now_, cycles);
    stall_until(std::max(now_, read_end));
}

void NvmLearner::stall_until(Tick ready_time) {
    memory_stall_cycles += clock().cycles(clock().edge(ready_time) - now_);
    now_ = clock().edge(ready_time);
}

Bill NvmLearner::make_lane_bill(double lanes) {
    return {
        {"adder", lanes, 9}, {"multiplier", lanes, 8}, {"adder", lanes, 32}, {"register_bit", 16 * lanes}};
}

Bill NvmLearner::inventory() const {
    Bill bill = make_lane_bill(config_.lanes);
    bill.push_back({"register_bit", 32.0 * get_stored_register_count()});
    bill.push_back({"comparator", 1, 32});
    return bill;
}

Bill NvmLearner::critical_path() const {
    return {{"register_bit"},
            {"adder", 1, 9},
            {"multiplier", 1, 8},
            {"adder", 1.0 + ceil_log2(config_.lanes), 32}};
}

}  // namespace nearsim
