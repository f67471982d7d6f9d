#pragma once

#include "nearsim/modules/knn/bdu_cost.h"
#include "nearsim/modules/knn/distance_array.h"

namespace nearsim {

/// Bit-serial lanes that each load the next reference as soon as they terminate. All lanes start a level
/// simultaneously, so time advances in steps of `dimensions` cycles.
///
/// Lanes at different levels cannot share a plane, so each batch is read completely into a buffer. A lane
/// loads a complete point from the buffer, and uses the limits from the start of that batch. A lane with a
/// candidate is blocked until the TopK accepts it, at one candidate per cycle.
class RefillArray : public DistanceArray {
public:
    struct Config {
        KnnShape shape;
        Bound bound = Bound::truncated;
        unsigned refills = 16;
        BitPlaneFetchUnit::Config feed;  ///< configuration of `fetch_unit`

        void declare(Parameters& parameters);
    };

    RefillArray(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override { return cost_.critical_path; }

private:
    Config config_;
    KnnWidths widths_{config_.shape};
    BduCost cost_{config_.shape, config_.bound, BduCost::LevelMode::per_lane};
    double point_bits_ = widths_.dimensions * widths_.coordinate;

public:
    Counter blocked_lane_cycles{*this, "blocked_lane_cycles",
                                "Cycles blocked on a pending candidate, summed over the lanes"};
    Action bit_steps{*this, "bit_step", "One lane processes one bit", cost_.bit_step};
    Action level_checks{*this, "level_check", "One lane compares its bound with the threshold",
                        cost_.level_check};
    Action refills{*this,
                   "refill",
                   "Load one point through the batch buffer into a lane",
                   {{"register_bit", 2 * point_bits_ + widths_.entry},
                    {"mux_bit", point_bits_ * std::log2(4 * widths_.lanes)}}};

private:
    /// The batch in the buffer.
    struct BatchBuffer {
        size_t batch = 0;
        size_t next_lane = 0;
        Tick arrival = 0;
        unsigned depth = 0;  ///< 0 until begin_batch() computes the lanes' termination levels
        std::vector<uint64_t> active_lane_masks;
        std::deque<std::pair<size_t, Neighbor>> candidates;
    };
    /// The lanes that terminate at the end of one step.
    struct TerminatingLanes {
        uint64_t lane_count = 0;
        std::vector<Neighbor> candidates;
    };

    void run_batches(size_t first, size_t end) override;
    void load_batch(size_t batch, Tick arrival);
    void begin_batch();
    void dispatch_points(size_t end);
    void start_lanes(size_t point_count);
    void run_step();
    TerminatingLanes& get_terminating_lanes(unsigned steps_ahead) {
        return terminating_lanes_[(step_index_ + steps_ahead) % terminating_lanes_.size()];
    }

    BatchBuffer buffer_;
    Tick next_arrival_ = 0;
    std::array<TerminatingLanes, max_bits> terminating_lanes_;
    std::deque<Neighbor> pending_candidates_;
    std::vector<CandidateLink::Candidate> accepted_candidates_;
    uint64_t step_index_ = 0;
    uint64_t active_lane_count_ = 0;
    bool limits_are_stale_ = false;
};

}  // namespace nearsim
