#include "nearsim/modules/knn/previous_knn.h"

#include "nearsim/cosim/adapter.h"
#include "nearsim/cosim/adapters/knn_streams.h"

namespace nearsim {
namespace {

/// The TLM block fetches the points; the RTL stores them and computes their distances.
class RtlPreviousKnn : public PreviousKnn, public Twin {
public:
    RtlPreviousKnn(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                   const RtlOptions& options)
        : PreviousKnn(name, config, context),
          sizes_(config.shape),
          rtl_(*this, make_interface(config.shape), options) {}
    Transactor& get_transactor() override { return rtl_; }

private:
    enum { fill, query, offer };

    static Interface make_interface(const KnnShape& shape) {
        const size_t slot_count = size_t{shape.columns} * shape.k;
        return {"nearsim_previous_knn",
                {{"K", shape.k},
                 {"COLUMNS", shape.columns},
                 {"BITS", shape.bits},
                 {"DIMENSIONS", shape.dimensions},
                 {"INDEX_BITS", shape.get_index_bits()},
                 {"DISTANCE_BITS", shape.get_distance_bits()}},
                {{"fill",
                  Stream::in,
                  {{"index", shape.get_index_bits(), slot_count},
                   {"point", shape.bits, slot_count * shape.dimensions}}},
                 QueryStream::make_stream(shape),
                 CandidateStream::make_stream(shape, Stream::out)}};
    }

    Tick store_neighbors(std::span<const Neighbor> entries, Tick start) override {
        const Tick end = PreviousKnn::store_neighbors(entries, start);
        Beat& beat = rtl_.send_setup_beat(fill, end);
        for (size_t slot = 0, element_index = 0; slot < entries.size(); ++slot) {
            beat.set(0, slot, entries[slot].get_index());
            for (const uint32_t coordinate : get_cached_point(slot / sizes_.k, slot % sizes_.k))
                beat.set(1, element_index++, coordinate);
        }
        return end;
    }

    Tick start_seeding(std::span<const uint32_t> queries, std::span<const uint128> caps,
                       std::span<const CandidateLink::Candidate> candidates, Tick start) override {
        Beat& beat = rtl_.send_setup_beat(query, start);
        for (size_t column = 0; column <= candidates.back().column; ++column)
            QueryStream::fill_beat(beat, sizes_, column,
                                   queries.subspan(column * sizes_.dimensions, sizes_.dimensions),
                                   caps[column]);
        CandidateStream::enqueue_beats(rtl_, offer, candidates, start, sizes_.k, clock());
        const Tick actual_start = std::max(start, rtl_.await(offer) - clock().ticks(sizes_.k - 1));
        rtl_stall_cycles_ += clock().cycles(actual_start - start);
        return actual_start;
    }

    KnnShape sizes_;
    Transactor rtl_;
    RtlStallCounter rtl_stall_cycles_{*this};
};

const auto previous_knn_adapter = register_cosim_adapter<RtlPreviousKnn>("previous_knn");

}  // namespace
}  // namespace nearsim
