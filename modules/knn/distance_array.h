#pragma once

#include <deque>

#include "nearsim/algorithms/knn/scan.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/bit_plane_fetch_unit.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Base class of the distance arrays. Provides the controller link, the references and their fetch unit, the
/// per-column limits (stop threshold and k-th distance), and the drain (transfer of candidates to the TopK).
/// A subclass adds the timing and the cost of its lanes.
class DistanceArray : public Block {
public:
    static constexpr std::array capabilities{capability::distance_array};

    /// The values of the `state` probe.
    enum State { idle, computing, draining, stalled };

    Target control;
    Initiator out{*this, {"out", CandidateLink::protocol, "To the TopK"}};
    BitPlaneFetchUnit fetch_unit;

    Counter compute_cycles{*this, "compute_cycles", "Cycles in which lanes compute"};
    Counter drain_cycles{*this, "drain_cycles", "Cycles in which lanes drain and none computes"};
    Counter lane_bit_cycles{*this, "lane_bit_cycles", "Compute cycles summed over the active lanes"};
    Counter memory_stall_cycles{*this, "memory_stall_cycles", "Cycles spent waiting for planes or indices"};
    Counter topk_stall_cycles{*this, "topk_stall_cycles", "Cycles spent waiting for the TopK"};
    Counter used_bytes{*this, "used_bytes", "Bytes of bit planes processed"};
    Action lane_drains;

protected:
    struct Design {
        KnnShape shape;
        BitPlaneFetchUnit::Config fetch_unit;
        BitPlaneFetchUnit::FetchGranularity granularity;
        Bound bound = Bound::truncated;
        bool overlap_drain = false;
        bool has_early_termination = true;  ///< if false, threshold caps are ignored
    };
    struct Column {
        Column(Block& block, size_t column_index, const KnnShape& shape);

        std::unique_ptr<Scan> scan;
        uint128 cap = infinite_distance;  ///< speculative threshold; lanes stop above min(cap, kth_distance)
        uint128 kth_distance = 0;
        size_t next_candidate_batch = 0;
        Probe threshold, active_lanes;
    };

    DistanceArray(const sc_core::sc_module_name& name, const Context& context, const Design& design);

    /// Runs and drains batches [first, end), starting at now_. Each column's `next_candidate_batch` is
    /// already set.
    virtual void run_batches(size_t first, size_t end) = 0;
    /// Handles an operation specific to a subclass, starting at now_.
    virtual void serve_extended_operation(Payload& payload);

    /// Implements run_batches() for lockstep arrays. The limits change only after a batch with candidates, so
    /// the range is split into segments that end at such batches. `run_segment(first, end,
    /// last_has_candidates)` computes and drains one segment with constant limits.
    template <class RunSegment>
    void run_in_lockstep(size_t first, size_t end, RunSegment run_segment) {
        while (first < end) {
            size_t candidate_batch = end;
            for (const Column* column : columns_)
                candidate_batch = std::min(candidate_batch, column->next_candidate_batch);
            // A pending drain updates the limits after one more batch.
            const size_t segment_end = is_drain_pending() ? first + 1 : std::min(candidate_batch + 1, end);
            run_segment(first, segment_end, candidate_batch + 1 == segment_end);
            first = segment_end;
        }
        finish_drain(end);
    }
    void start_drain(size_t batch, bool has_candidates);
    bool is_drain_pending() const { return pending_drain_.has_value(); }

    /// Reads the TopK's k-th distances, and applies them as the limits starting at `batch`.
    void read_limits(size_t batch);
    /// Calls `visit(lane, entry)` for each candidate in the column's `next_candidate_batch`.
    template <class Visit>
    void collect_candidates(const Column& column, Visit visit) {
        const size_t batch = column.next_candidate_batch;
        read_indices(batch);
        column.scan->get_candidates(batch).for_each([&](size_t lane, uint128 value) {
            const size_t index =
                indices_.empty() ? region_.first_index + batch * references_.lanes + lane : indices_[lane];
            visit(lane, Neighbor(value, static_cast<uint32_t>(index), value <= column.cap));
        });
    }
    /// Advances now_ to `end_time` if that is later, and adds the elapsed cycles to `counter`.
    void advance_until(Tick end_time, State state, Counter& counter) {
        if (end_time > now_) advance_cycles(clock().cycles(end_time - now_), state, counter);
    }
    void advance_cycles(uint64_t cycles, State state, Counter& counter) {
        if (cycles == 0) return;
        state_.set(now_, state);
        counter += cycles;
        now_ += clock().ticks(cycles);
    }

    // Hooks for an RTL co-simulation adapter, which simulates every cycle and may add latency. Each is called
    // at now_.
    virtual void load_queries(std::span<const uint32_t> /*queries*/) {}
    virtual void drain_lanes(std::span<const CandidateLink::Candidate> /*candidates*/, uint64_t /*cycles*/) {}
    uint64_t get_first_index() const { return region_.first_index; }

    const Design design_;
    PlaneLayout layout_;
    DecodedBatches references_;
    std::vector<Column*> columns_;  ///< the columns that have a query
    Tick now_ = 0;
    Probe state_{*this, "state", 2, "0 idle, 1 compute, 2 drain, 3 stall"};
    Probe batch_{*this, "batch", 32, "Batch index within the tile"};

private:
    void serve_request(Payload& payload);
    void open_region(const ArrayLink::Region& region);
    void begin_scan(const Payload& queries);
    void run_range(size_t first, size_t end);
    void end_scan();
    void set_limits(Column& column, uint128 kth_distance);
    void finish_drain(size_t next_batch);
    void read_indices(size_t batch);

    ArrayLink::Region region_{};
    std::deque<Column> all_columns_;
    size_t range_end_ = 0;
    std::vector<uint128> kth_distances_;

    /// File row indices of one batch; empty if the references are not reordered.
    std::vector<uint32_t> indices_;
    size_t indices_batch_ = SIZE_MAX;
    std::vector<CandidateLink::Candidate> candidates_, next_candidates_;
    Tick drain_end_ = 0;
    std::optional<Initiator::PendingTransaction> pending_drain_;
};

}  // namespace nearsim
