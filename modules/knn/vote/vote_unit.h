#pragma once

#include "nearsim/algorithms/knn/vote.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Computes a class or a mean from a query's TopK entries. Reads each neighbour's value from memory, then
/// processes one neighbour per cycle in a double-precision pipeline. The columns share the pipeline
/// sequentially.
class VoteUnit : public Block {
public:
    static constexpr std::array capabilities{capability::voting};

    struct Config {
        KnnShape shape;
        KnnTask task = KnnTask::classify;
        VoteWeights weights = VoteWeights::uniform;
        unsigned weight_latency = 24;
        unsigned divide_latency = 16;

        void declare(Parameters& parameters);
    };

    VoteUnit(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    bool is_weighted() const { return config_.weights == VoteWeights::inverse_distance; }
    bool is_regression() const { return config_.task == KnnTask::regress; }
    Bill make_accumulator_bill() const;
    Tick serve_request(Payload& payload, Tick start);
    Tick fetch_values(std::span<const Neighbor> entries, Tick start);
    Tick compute_predictions(std::span<const Neighbor> entries, Tick start);

    Config config_;
    Address values_address_ = 0;
    std::vector<NeighborVote> votes_;
    std::vector<Initiator::PendingTransaction> reads_;
    std::vector<double> predictions_;
    Probe voting_{*this, "voting", 1, "High while neighbours pass through the pipeline"};
    Probe prediction_{*this, "prediction", 64,
                      "Predicted class number, or the bit pattern of the mean as a double"};

public:
    Target control;
    Initiator memory{*this, {"memory", memory_protocol, "Reads the neighbours' values"}};
    Counter vote_cycles{*this, "vote_cycles", "Cycles spent computing weights, sums and predictions"};
    Counter memory_stall_cycles{*this, "memory_stall_cycles", "Cycles spent waiting for the values"};
    Action accumulations{*this, "tally",
                         "Accumulate one neighbour into its class total or the regression sum",
                         make_accumulator_bill()};
    Action weight_computations;
    Action divisions;
};

}  // namespace nearsim
