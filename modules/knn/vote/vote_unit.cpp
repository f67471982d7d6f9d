#include "nearsim/modules/knn/vote/vote_unit.h"

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto vote_unit_type = register_block<VoteUnit>(
    "knn_vote", "knn", "Classification by majority vote, or regression by mean, over the TopK entries");

constexpr double significand_bits = 53;
/// Three Newton iterations from a table lookup, each with 3 multiplications for 1 / sqrt(x) or 2 for 1 / x.
constexpr double inverse_sqrt_multiplications = 9;
constexpr double divide_multiplications = 7;

}  // namespace

void VoteUnit::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.import_optional("task", task);
    parameters.import_optional("weights", weights);
    parameters.number("weight_latency", weight_latency, {0, 1000}, "cycles",
                      "Latency of the 1 / distance pipeline, used with weights=inverse_distance");
    parameters.number("divide_latency", divide_latency, {0, 1000}, "cycles",
                      "Latency of the final division of a regression mean");
}

VoteUnit::VoteUnit(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      config_(config),
      control(*this, {"control", VoteLink::protocol, "From the controller"},
              {.step = [this](Payload& payload, Tick start) { return serve_request(payload, start); },
               .needs_thread = true}),
      weight_computations(*this, "weigh", "Compute 1 / sqrt(squared distance)",
                          {{"multiplier", inverse_sqrt_multiplications, significand_bits}}),
      divisions(*this, "divide", "Divide the weighted sum by the sum of the weights",
                {{"multiplier", divide_multiplications, significand_bits}}) {}

Tick VoteUnit::serve_request(Payload& payload, Tick start) {
    const KnnShape& shape = config_.shape;
    switch (get_opcode(payload)) {
        case make_write_opcode(VoteLink::values):
            values_address_ = get_records<Address>(payload, 1, 1)[0];
            return start;
        case make_write_opcode(VoteLink::predict): {
            const auto entries = get_records<Neighbor>(payload, shape.k, size_t{shape.k} * shape.columns);
            return compute_predictions(entries, fetch_values(entries, start));
        }
        case make_read_opcode(VoteLink::predictions):
            std::ranges::copy(predictions_,
                              get_records<double>(payload, predictions_.size(), predictions_.size()).begin());
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick VoteUnit::fetch_values(std::span<const Neighbor> entries, Tick start) {
    votes_.resize(entries.size());
    reads_.clear();
    for (auto vote = votes_.begin(); const Neighbor& entry : entries) {
        vote->distance = static_cast<double>(entry.get_distance());
        reads_.push_back(memory.start(tlm::TLM_READ_COMMAND,
                                      values_address_ + entry.get_index() * sizeof(double), &(vote++)->value,
                                      sizeof(double), start));
    }
    Tick now = start;
    for (const Initiator::PendingTransaction& read : reads_) now = clock().edge(memory.finish(read, now));
    memory_stall_cycles += clock().cycles(now - start);
    return now;
}

Tick VoteUnit::compute_predictions(std::span<const Neighbor> entries, Tick start) {
    const size_t k = config_.shape.k;
    // Classification tracks the running maximum, so it needs only one final comparison.
    const uint64_t cycles =
        k + (is_weighted() ? config_.weight_latency : 0) + (is_regression() ? config_.divide_latency : 1);
    predictions_.resize(entries.size() / k);
    voting_.set(start, 1);
    Tick now = start;
    for (size_t first = 0; double& prediction : predictions_) {
        prediction = compute_prediction(config_.task, config_.weights, std::span(votes_).subspan(first, k));
        first += k;
        now = work(now, cycles);
        prediction_.set(now,
                        is_regression() ? std::bit_cast<uint64_t>(prediction) : std::llround(prediction));
        vote_cycles += cycles;
        accumulations += k;
        weight_computations += is_weighted() ? k : 0;
        divisions += is_regression() ? 1 : 0;
    }
    voting_.set(now, 0);
    return now;
}

/// Classification looks up each neighbour's class among at most k accumulators.
Bill VoteUnit::make_accumulator_bill() const {
    if (!is_regression())
        return {{"comparator", config_.shape.k + 2.0, 32}, {"adder", 1, 64}, {"register_bit", 128}};
    return {
        {"multiplier", is_weighted() ? 1.0 : 0.0, significand_bits}, {"adder", 2, 64}, {"register_bit", 128}};
}

Bill VoteUnit::inventory() const {
    Bill bill = make_accumulator_bill();
    bill.push_back(
        {"register_bit", config_.shape.k * (64.0 * config_.shape.columns + (is_regression() ? 0 : 96))});
    bill.push_back({"multiplier",
                    (is_weighted() ? inverse_sqrt_multiplications : 0) + (is_regression() ? 1 : 0),
                    significand_bits});
    return bill;
}

Bill VoteUnit::critical_path() const {
    if (is_weighted() || is_regression()) return {{"register_bit"}, {"multiplier", 1, significand_bits}};
    return {{"register_bit"}, {"comparator", 1, 32}, {"adder", 1, 64}, {"mux_bit"}};
}

}  // namespace nearsim
