#pragma once

// Streams shared by several blocks of a kNN engine. docs/rtl-ports.md describes them.

#include "nearsim/cosim/transactor.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"

namespace nearsim {

/// The `query` stream: a query point and a distance cap for each active column.
struct QueryStream {
    enum { active, point, cap };

    static Stream make_stream(const KnnShape& shape);
    static void fill_beat(Beat& beat, const KnnShape& shape, size_t column, std::span<const uint32_t> query,
                          uint128 limit);
};

/// The `offer` stream: each beat is one drain cycle, with at most one candidate per column.
struct CandidateStream {
    enum { present, distance, index, exact, last };

    static Stream make_stream(const KnnShape& shape, Stream::Direction direction);
    /// Queues `cycles` beats, one per cycle from time `start`. See Beat::earliest_valid_cycle for
    /// `earliest_valid_time`.
    static void enqueue_beats(Transactor& rtl, size_t stream,
                              std::span<const CandidateLink::Candidate> candidates, Tick start,
                              uint64_t cycles, Clock clock, std::optional<Tick> earliest_valid_time = {});
};

}  // namespace nearsim
