#include "nearsim/modules/knn/running_mean.h"

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto running_mean_type = register_block<RunningMean>(
    "running_mean", "knn", "Speculatively caps the threshold at a multiple of the mean recent k-th distance");

}  // namespace

void RunningMean::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("window", window, {1, 65536}, "queries",
                      "Number of completed queries in the moving average");
    parameters.number("multiplier", multiplier, {0.0625, 4096}, "",
                      "Ratio of the threshold cap to the mean, in steps of 1/16");
    parameters.rule(
        "multiplier", [this] { return std::fmod(multiplier, 0.0625) == 0; },
        "must be a multiple of 1/16 (0.0625)");
}

RunningMean::Column::Column(Block& block, size_t column_index, unsigned distance_bits)
    : cap(block, "column" + std::to_string(column_index) + ".cap", distance_bits + 13,
          "Threshold cap; all ones until the window is full") {}

RunningMean::RunningMean(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      config_(config),
      control(*this, {"control", MeanLink::protocol, "From the controller"},
              {[this](Payload& payload, Tick start) { return serve_request(payload, start); }}) {
    while (columns_.size() < config.shape.columns) {
        columns_.emplace_back(*this, columns_.size(), config.shape.get_distance_bits());
    }
}

uint128 RunningMean::compute_cap(const Column& column) const {
    if (column.recent_distances.size() < config_.window) return infinite_distance;
    return static_cast<uint64_t>(16 * config_.multiplier) * column.sum / (uint128{16} * config_.window);
}

Tick RunningMean::serve_request(Payload& payload, Tick start) {
    auto column = columns_.begin();
    switch (get_opcode(payload)) {
        case make_write_opcode(MeanLink::restart):
            for (; column != columns_.end(); ++column) {
                column->recent_distances.clear();
                column->sum = 0;
            }
            return start;
        case make_write_opcode(MeanLink::record):
            for (const uint128 kth_distance : get_records<uint128>(payload, 1, columns_.size())) {
                column->recent_distances.push_back(kth_distance);
                column->sum += kth_distance;
                if (column->recent_distances.size() > config_.window) {
                    column->sum -= column->recent_distances.front();
                    column->recent_distances.pop_front();
                }
                updates += 1;
                ++column;
            }
            busy += clock().period;
            return start;
        case make_read_opcode(MeanLink::caps):
            for (uint128& column_cap : get_records<uint128>(payload, 1, columns_.size())) {
                column_cap = compute_cap(*column);
                (column++)->cap.set(start, column_cap);
            }
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

double RunningMean::count_partial_products() const {
    const uint64_t divisor = 16 * uint64_t{config_.window};
    auto remainder = static_cast<uint64_t>(16 * config_.multiplier);
    double set_bit_count = std::popcount(remainder / divisor);
    for (unsigned bit = 0; bit < sum_bits_ + ceil_log2(divisor); ++bit) {
        remainder = 2 * (remainder % divisor);
        set_bit_count += remainder >= divisor ? 1 : 0;
    }
    return std::max(1.0, set_bit_count);
}

double RunningMean::count_scaling_gates() const {
    // The bits of a reciprocal are periodic, so synthesis shares about 20% of the partial product adders.
    return full_adder_gates * 0.8 * (count_partial_products() - 1) * sum_bits_;
}

Bill RunningMean::inventory() const {
    const double stored_bits = config_.window * widths_.distance;

    return {{"register_bit", widths_.columns * (stored_bits + sum_bits_)},
            {"mux_bit", widths_.columns * (stored_bits + widths_.distance)},
            {"adder", 2 * widths_.columns, sum_bits_},
            {"gate", widths_.columns * count_scaling_gates()}};
}

Bill RunningMean::critical_path() const {
    const Bill window_update_path{{"register_bit"},
                                  {"mux_bit", 1 + std::log2(config_.window)},
                                  {"gate", compute_carry_save_depth(3)},
                                  {"adder", 1, sum_bits_}};
    const double partial_products = count_partial_products();
    // Each bit of the sum fans out to every partial product, and an overflow saturates every bit of the cap.
    const Bill scaling_path{
        {"register_bit"},
        {"gate", std::log2(partial_products) + std::ceil(compute_carry_save_depth(partial_products)) +
                     std::log2(sum_bits_)},
        {"adder", partial_products > 1 ? 1.0 : 0.0, 2 * sum_bits_},
        {"mux_bit"}};
    return find_slowest_path(*this, {window_update_path, scaling_path});
}

}  // namespace nearsim
