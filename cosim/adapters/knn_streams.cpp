#include "nearsim/cosim/adapters/knn_streams.h"

namespace nearsim {

Stream QueryStream::make_stream(const KnnShape& shape) {
    return {"query",
            Stream::in,
            {{"active", 1, shape.columns},
             {"point", shape.bits, size_t{shape.columns} * shape.dimensions},
             {"cap", shape.get_distance_bits(), shape.columns}}};
}

void QueryStream::fill_beat(Beat& beat, const KnnShape& shape, size_t column, std::span<const uint32_t> query,
                            uint128 limit) {
    beat.set(active, column, 1).set(cap, column, saturate_to_width(limit, shape.get_distance_bits()));
    for (size_t d = 0; d < query.size(); ++d) beat.set(point, column * query.size() + d, query[d]);
}

Stream CandidateStream::make_stream(const KnnShape& shape, Stream::Direction direction) {
    return {"offer",
            direction,
            {{"present", 1, shape.columns},
             {"distance", shape.get_distance_bits(), shape.columns},
             {"index", shape.get_index_bits(), shape.columns},
             {"exact", 1, shape.columns},
             {"last"}}};
}

void CandidateStream::enqueue_beats(Transactor& rtl, size_t stream,
                                    std::span<const CandidateLink::Candidate> candidates, Tick start,
                                    uint64_t cycles, Clock clock, std::optional<Tick> earliest_valid_time) {
    const Stream& ports = rtl.get_interface().streams[stream];
    std::vector<Beat*> beats(cycles);
    for (uint64_t cycle = 0; cycle < cycles; ++cycle) {
        const Tick time = start + clock.ticks(cycle);
        Beat& beat = ports.direction == Stream::in ? rtl.send(stream, time) : rtl.expect(stream, time);
        beat.set(last, cycle + 1 == cycles ? 1 : 0);
        if (earliest_valid_time) beat.earliest_valid_cycle = clock.cycles(*earliest_valid_time);
        for (size_t column = 0; column < ports.fields[present].count; ++column) beat.set(present, column, 0);
        beats[cycle] = &beat;
    }
    for (const auto& [entry, column, cycle] : candidates) {
        beats[cycle]->set(present, column, 1).set(distance, column, entry.get_distance());
        beats[cycle]->set(index, column, entry.get_index()).set(exact, column, entry.is_valid() ? 1 : 0);
    }
}

}  // namespace nearsim
