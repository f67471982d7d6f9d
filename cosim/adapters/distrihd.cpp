// RTL co-simulation adapters of DistriHD's encoder and vote memory, which the `lookup` stream connects.
#include "nearsim/algorithms/distrihd/packing.h"
#include "nearsim/cosim/adapters/stage_adapter.h"
#include "nearsim/modules/hdc/address_stage.h"
#include "nearsim/modules/hdc/vote_memory.h"

namespace nearsim {
namespace {

/// The `lookup` stream: each beat has one table address per lane and row.
struct LookupStream {
    TableShape tables;
    size_t lanes;

    size_t get_step_count() const { return ceil_div(tables.patterns, lanes); }
    size_t get_bank_count() const { return lanes * tables.rows; }
    Stream make_stream(Stream::Direction direction) const {
        return {"lookup",
                direction,
                {{"address", static_cast<unsigned>(tables.address_bits), get_bank_count()}, {"last"}}};
    }
    Interface::ParameterList make_parameters(Interface::ParameterList parameter_list) const {
        parameter_list.insert(parameter_list.end(), {{"PATTERNS", tables.patterns},
                                                     {"ROWS", tables.rows},
                                                     {"ADDRESS_BITS", tables.address_bits},
                                                     {"LANES", lanes},
                                                     {"STEP_BITS", compute_index_width(get_step_count())}});
        return parameter_list;
    }
    void fill_beat(Beat& beat, std::span<const uint32_t> addresses, size_t step) const {
        for (size_t bank = 0; bank < get_bank_count() && step * get_bank_count() + bank < addresses.size();
             ++bank)
            beat.set(0, bank, addresses[step * get_bank_count() + bank]);
        beat.set(1, step + 1 == get_step_count());
    }
};

class RtlAddressStage : public StageTwin<AddressStage> {
public:
    RtlAddressStage(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                    const RtlOptions& options)
        : StageTwin(name, config, context, options, make_interface(config)),
          lookups_{config.shape.tables, config.pattern_lanes},
          features_(config.shape.features) {}

private:
    enum { write, code, lookup };

    static Interface make_interface(const Config& config) {
        const PatternShape& shape = config.shape.features;
        const LookupStream lookups{config.shape.tables, config.pattern_lanes};
        const Field lane{"lane", compute_index_width(lookups.lanes)},
            across{"across", compute_index_width(shape.get_fields_per_row())};
        const Field top{"top", compute_index_width(shape.levels * shape.get_pooled_shape().height)};
        const Field taps{"taps", compute_index_width(shape.get_pattern_bits()),
                         lookups.tables.rows * lookups.tables.address_bits};
        return {"nearsim_address_encoder",
                lookups.make_parameters({{"HEIGHT", shape.get_pooled_shape().height},
                                         {"WIDTH", shape.get_pooled_shape().width},
                                         {"CHANNELS", shape.image.channels},
                                         {"LEVELS", shape.levels},
                                         {"FIELD", shape.field},
                                         {"STRIDE", shape.stride},
                                         {"LANE_BITS", lane.width},
                                         {"TOP_BITS", top.width},
                                         {"ACROSS_BITS", across.width},
                                         {"TAP_BITS", taps.width},
                                         {"PLANE_BITS", shape.get_plane_bits()}}),
                {{"write",
                  Stream::in,
                  {lane, {"step", compute_index_width(lookups.get_step_count())}, top, across, taps}},
                 {"code", Stream::in, {{"bits", 1, shape.get_code_bits()}}},
                 lookups.make_stream(Stream::out)}};
    }

    void write_memories() override {
        const Wiring wiring = get_selected_wiring();
        const size_t taps_per_pattern = wiring.taps.size() / wiring.patterns.size();
        for (size_t pattern = 0; pattern < wiring.patterns.size(); ++pattern) {
            Beat& beat =
                rtl_.send(write, 0).set(0, pattern % lookups_.lanes).set(1, pattern / lookups_.lanes);
            const size_t level = wiring.patterns[pattern] / features_.get_field_count(),
                         field = wiring.patterns[pattern] % features_.get_field_count();
            beat.set(2, level * features_.get_pooled_shape().height +
                            field / features_.get_fields_per_row() * features_.stride)
                .set(3, field % features_.get_fields_per_row());
            for (size_t tap = 0; tap < taps_per_pattern; ++tap)
                beat.set(4, tap, wiring.taps[pattern * taps_per_pattern + tap]);
        }
    }

    size_t enqueue_sample(const Payload& input, std::span<const std::byte> output, Tick begin,
                          Tick end) override {
        Beat& beat = rtl_.send(code, begin);
        beat.copy_bits(0, get_records<uint64_t>(input), 0, beat.stream->fields[0].count);
        for (size_t step = 0; step < lookups_.get_step_count(); ++step)
            lookups_.fill_beat(rtl_.expect(lookup, end - clock().ticks(lookups_.get_step_count() - 1 - step)),
                               view_as<uint32_t>(output), step);
        return lookup;
    }

    LookupStream lookups_;
    PatternShape features_;
};

class RtlVoteMemory : public StageTwin<VoteMemory> {
public:
    RtlVoteMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                  const RtlOptions& options)
        : StageTwin(name, config, context, options, make_interface(config)),
          lookups_{config.shape.tables, config.lanes},
          sparse_(config.shape.sparse) {}

private:
    enum { write, mask, lookup, votes };

    static Interface make_interface(const Config& config) {
        const LookupStream lookups{config.shape.tables, config.lanes};
        const TableShape& tables = lookups.tables;
        const Field bank{"bank", compute_index_width(lookups.get_bank_count())},
            kept{"kept", 1, get_mask_width(tables)};
        const Field entry{"entry", compute_index_width(lookups.get_step_count()) +
                                       static_cast<unsigned>(tables.address_bits)};
        const Field count{"count", ceil_log2(tables.patterns + 1), tables.classes};
        return {"nearsim_vote_memory",
                lookups.make_parameters({{"CLASSES", tables.classes},
                                         {"SPARSE", config.shape.sparse},
                                         {"BANK_BITS", bank.width},
                                         {"ENTRY_BITS", entry.width},
                                         {"MASK_BITS", kept.count},
                                         {"VOTE_BITS", count.width}}),
                {{"write", Stream::in, {bank, entry, {"word", 1, tables.classes}}},
                 {"mask", Stream::in, {bank, entry, kept, {"rank", entry.width}}},
                 lookups.make_stream(Stream::in),
                 {"votes", Stream::out, {count}}}};
    }

    void write_memories() override {
        const TableShape& shape = lookups_.tables;
        const size_t addresses_per_table = shape.get_entry_index(1, 0);
        std::vector<size_t> stored_word_counts(lookups_.get_bank_count());
        Beat* mask_beat = nullptr;
        for (size_t entry = 0; entry < shape.get_entry_count(); ++entry) {
            const size_t bank = entry / addresses_per_table % lookups_.get_bank_count(),
                         bit = entry % get_mask_width(shape);
            const size_t bank_address =
                entry / addresses_per_table / lookups_.get_bank_count() * addresses_per_table +
                entry % addresses_per_table;
            if (sparse_ && bit == 0)
                mask_beat =
                    &rtl_.send(mask, 0).set(0, bank).set(1, bank_address).set(3, stored_word_counts[bank]);
            bool has_votes = false;
            for (size_t label = 0; label < shape.classes; ++label)
                has_votes |= get_vote_tables().get_bit(entry, label);
            if (sparse_ && !has_votes) continue;
            if (sparse_) mask_beat->set(2, bit, 1);
            Beat& word = rtl_.send(write, 0).set(0, bank).set(1, stored_word_counts[bank]++);
            for (size_t label = 0; label < shape.classes; ++label)
                word.set(2, label, get_vote_tables().get_bit(entry, label));
        }
    }

    size_t enqueue_sample(const Payload& input, std::span<const std::byte> output, Tick begin,
                          Tick end) override {
        for (size_t step = 0; step < lookups_.get_step_count(); ++step)
            lookups_.fill_beat(rtl_.send(lookup, begin + clock().ticks(step)), get_records<uint32_t>(input),
                               step);
        Beat& counts = rtl_.expect(votes, end);
        for (size_t label = 0; const uint32_t count : view_as<uint32_t>(output))
            counts.set(0, label++, count);
        return votes;
    }

    LookupStream lookups_;
    bool sparse_;
};

const auto address_encoder_adapter = register_cosim_adapter<RtlAddressStage>("address_encoder");
const auto vote_memory_adapter = register_cosim_adapter<RtlVoteMemory>("vote_memory");

}  // namespace
}  // namespace nearsim
