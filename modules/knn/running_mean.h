#pragma once

#include <deque>

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// SpecNN's threshold speculation: caps each column's threshold at a multiple of the mean of its recent k-th
/// distances. The update overlaps a query's write-back and adds no cycles.
class RunningMean : public Block {
public:
    static constexpr std::array capabilities{capability::speculation};

    struct Config {
        KnnShape shape;
        unsigned window = 10;
        double multiplier = 2;

        void declare(Parameters& parameters);
    };

    RunningMean(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    Config config_;
    KnnWidths widths_{config_.shape};
    double sum_bits_ = widths_.distance + ceil_log2(config_.window);

public:
    Target control;
    Action updates{
        *this,
        "update",
        "Slide the window and scale its sum",
        {{"register_bit", 3 * sum_bits_}, {"adder", 2, sum_bits_}, {"gate", count_scaling_gates()}}};

protected:
    virtual Tick serve_request(Payload& payload, Tick start);
    uint128 get_cap(size_t column) const { return compute_cap(columns_[column]); }

private:
    struct Column {
        Column(Block& block, size_t column_index, unsigned distance_bits);

        std::deque<uint128> recent_distances;
        uint128 sum = 0;
        Probe cap;
    };

    uint128 compute_cap(const Column& column) const;
    /// The sum is multiplied by a constant, which takes one partial product per set bit of the constant.
    double count_partial_products() const;
    double count_scaling_gates() const;

    std::deque<Column> columns_;
};

}  // namespace nearsim
