#pragma once

#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Caches the neighbours of each column's previous query, and seeds the TopK with their exact distances to
/// the next query, one per cycle. On a miss, the point is read from the row-major references.
class PreviousKnn : public Block {
public:
    struct Config {
        KnnShape shape;

        void declare(Parameters& parameters) { shape.declare(parameters); }
    };

    PreviousKnn(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    KnnShape shape_;
    KnnWidths widths_{shape_};

public:
    Target control;
    Initiator out{*this, {"out", CandidateLink::protocol, "To the TopK"}};
    Initiator memory{*this, {"memory", memory_protocol, "Reads reference points"}};

    Counter cache_cycles{*this, "cache_cycles", "Cycles spent seeding the TopK"};
    Counter memory_stall_cycles{*this, "memory_stall_cycles", "Cycles spent waiting for points"};
    Counter topk_stall_cycles{*this, "topk_stall_cycles", "Cycles spent waiting for the TopK"};
    Action distances{*this, "distance", "Compute one exact distance", make_datapath_bill(1)};
    Action fills{*this, "fill", "Store one point", {{"register_bit", get_point_bits()}}};

protected:
    virtual Tick store_neighbors(std::span<const Neighbor> entries, Tick start);
    /// Returns the time at which the first candidate is sent. An RTL co-simulation adapter may delay it.
    virtual Tick start_seeding(std::span<const uint32_t> /*queries*/, std::span<const uint128> /*caps*/,
                               std::span<const CandidateLink::Candidate> /*candidates*/, Tick start) {
        return start;
    }
    std::span<const uint32_t> get_cached_point(size_t column, size_t rank) const {
        return cached_points_[column].coordinates.row(cached_points_[column].row_of_rank[rank]);
    }

private:
    /// One column's cached points, in ascending index order.
    struct CachedPoints {
        std::vector<uint32_t> indices;
        Matrix<uint32_t> coordinates;
        std::vector<size_t> row_of_rank;
    };

    struct CacheMiss {
        Initiator::PendingTransaction read;
        std::span<uint32_t> coordinates;
    };

    Tick serve_request(Payload& payload, Tick start);
    Tick seed_topk(std::span<const uint32_t> queries, Tick start);
    double get_point_bits() const { return widths_.dimensions * widths_.coordinate + widths_.index; }
    Bill make_datapath_bill(double instance_count) const;

    Address points_address_ = 0;
    std::vector<CachedPoints> cached_points_;
    CachedPoints next_points_;
    std::vector<CacheMiss> misses_;
    std::vector<std::byte> fetch_buffer_;
    std::vector<uint128> caps_;
    std::vector<CandidateLink::Candidate> candidates_;
    Probe seeding_{*this, "seeding", 1, "High while the cache seeds the TopK"};
};

}  // namespace nearsim
