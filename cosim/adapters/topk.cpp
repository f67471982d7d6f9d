#include "nearsim/modules/knn/topk.h"

#include <fmt/format.h>

#include "nearsim/cosim/adapter.h"
#include "nearsim/cosim/adapters/knn_streams.h"

namespace nearsim {
namespace {

class RtlTopK : public TopK, public Twin {
public:
    RtlTopK(const sc_core::sc_module_name& name, const Config& config, const Context& context,
            const RtlOptions& options)
        : TopK(name, config, context), k_(config.shape.k), rtl_(*this, make_interface(config), options) {
        rtl_.describe_mismatch = [this](const Stream* stream, size_t element) -> Transactor::MismatchContext {
            if (stream == nullptr) return {};
            return {
                fmt::format("column {}, slot {}, after drain {} since the TopK was last cleared or loaded",
                            element / k_, element % k_, drain_count_)};
        };
    }
    Transactor& get_transactor() override { return rtl_; }

private:
    enum { clear, load, offer, sorted };

    static Interface make_interface(const Config& config) {
        const KnnShape& shape = config.shape;
        const size_t slot_count = size_t{shape.columns} * shape.k;
        const Field distance{"distance", shape.get_distance_bits(), slot_count},
            index{"index", shape.get_index_bits(), slot_count}, exact{"exact", 1, slot_count};
        return {"nearsim_topk",
                {{"K", shape.k},
                 {"COLUMNS", shape.columns},
                 {"DISTANCE_BITS", shape.get_distance_bits()},
                 {"INDEX_BITS", shape.get_index_bits()},
                 {"INSERT_LATENCY", config.insert_latency}},
                {{"clear", Stream::in, {}},
                 {"load", Stream::in, {distance, index, exact}},
                 CandidateStream::make_stream(shape, Stream::in),
                 {"sorted", Stream::out, {{"present", 1, slot_count}, distance, index, exact}}}};
    }

    /// Writes the reference model's entries to the distance, index and exact fields, starting at
    /// `first_field`.
    void fill_slots(Beat& beat, size_t first_field) const {
        for (size_t column = 0; column < get_lists().size(); ++column) {
            for (size_t slot = column * k_; const Neighbor& entry : get_lists()[column].get_entries()) {
                beat.set(first_field, slot, entry.get_distance())
                    .set(first_field + 1, slot, entry.get_index());
                beat.set(first_field + 2, slot++, entry.is_valid() ? 1 : 0);
            }
        }
    }

    Tick serve_control(Payload& payload, Tick start) override {
        const Tick end = TopK::serve_control(payload, start);
        if (get_opcode(payload) == make_write_opcode(TopKLink::clear)) rtl_.send_setup_beat(clear, end);
        if (get_opcode(payload) == make_write_opcode(TopKLink::entries))
            fill_slots(rtl_.send_setup_beat(load, end), 0);
        if (payload.is_write()) drain_count_ = 0;
        return end;
    }

    Tick insert_candidates(std::span<const CandidateLink::Candidate> candidates, Tick start) override {
        const Tick end = TopK::insert_candidates(candidates, start);
        if (candidates.empty()) return end;
        ++drain_count_;
        CandidateStream::enqueue_beats(
            rtl_, offer, candidates, start,
            std::ranges::max(candidates, {}, &CandidateLink::Candidate::cycle).cycle + 1, clock());
        Beat& sorted_beat = rtl_.expect(sorted, end);
        for (size_t slot = 0; slot < get_lists().size() * k_; ++slot)
            sorted_beat.set(0, slot, slot % k_ < get_lists()[slot / k_].get_entries().size() ? 1 : 0);
        fill_slots(sorted_beat, 1);
        const Tick response_time = rtl_.await(sorted);
        late_cycles_ += clock().cycles(response_time - std::min(response_time, end));
        return response_time;
    }

    size_t k_;
    Transactor rtl_;
    uint64_t drain_count_ = 0;
    // Not a stall counter: the waiting block counts those of these cycles that do not overlap with its drain.
    Counter late_cycles_{*this, "rtl_late_cycles", "RTL latency minus TLM latency, in cycles"};
};

const auto topk_adapter = register_cosim_adapter<RtlTopK>("topk");

}  // namespace
}  // namespace nearsim
