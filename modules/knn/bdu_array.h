#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/bdu_cost.h"
#include "nearsim/modules/knn/distance_array.h"

namespace nearsim {

/// Columns of bit-serial distance units (BDUs) in lockstep. Each column holds one query, each lane processes
/// one reference of a batch, and all columns share each bit plane. A lane terminates when its lower bound
/// exceeds the threshold.
class BduArray : public DistanceArray {
public:
    static constexpr std::array capabilities{capability::distance_array, capability::prefix_test};

    struct Config {
        KnnShape shape;
        Bound bound = Bound::truncated;
        unsigned stop_latency = 0;
        bool overlap_drain = false;
        BitPlaneFetchUnit::Config feed;  ///< configuration of `fetch_unit`

        void declare(Parameters& parameters);
    };

    BduArray(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override { return cost_.critical_path; }

private:
    Config config_;
    BduCost cost_{config_.shape, config_.bound};

public:
    Counter pipeline_stall_cycles{*this, "pipeline_stall_cycles", "Stall cycles due to stop_latency"};
    Action bit_steps{*this, "bit_step", "One lane processes one bit", cost_.bit_step};
    Action level_checks{*this, "level_check", "One lane compares its bound with the threshold",
                        cost_.level_check};
    Action column_steps{*this, "column_step", "A column broadcasts one query bit", cost_.column_step};

protected:
    /// Runs a batch from now_ with cycle-accurate probe updates, and returns its end time. An override may
    /// also advance now_.
    virtual Tick run_batch_traced(size_t batch, unsigned depth, BitPlaneFetchUnit::LevelStarts& starts);

    /// If true, run_batch_traced() is called for every batch, even when no waveform is recorded.
    bool force_traced_batches_ = false;

private:
    void run_batches(size_t first, size_t end) override;
    void run_segment(size_t first, size_t end, bool last_has_candidates);
    void account_batches(const LevelActivity& activity, uint64_t lanes_without_candidates);
    void step_batches(const LevelActivity& activity, size_t first, size_t end, bool last_has_candidates);
    void count_activity(const LevelActivity& activity);
    void serve_extended_operation(Payload& payload) override;
    void test_prefixes(std::span<const uint32_t> prefixes);

    std::vector<uint8_t> survivors_;
    Probe level_{*this, "level", 6, "Current bit level, 1 being the most significant; 0 between batches"};
    Probe plane_read_{*this, "plane_read", 1, "High in each cycle that consumes a bit plane"};
    Probe plane_address_{*this, "plane_address", 64, "Main memory address of the current bit plane"};
};

}  // namespace nearsim
