#include "nearsim/modules/knn/topk.h"

#include <fmt/format.h>

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto topk_type = register_block<TopK>("topk", "knn", "Keeps each column's k nearest entries sorted");

}  // namespace

void TopK::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.choice(
        "drain", shape.drain, {"filtered", "all"},
        "Lanes that take a drain cycle after a batch: those within the k-th distance (filtered), or all");
    parameters.number("insert_latency", insert_latency, {0, 1000}, "cycles",
                      "Latency from the last candidate of a drain to the updated k-th distance");
    parameters.export_value("drain", shape.drain);
}

TopK::SlotProbes::SlotProbes(Block& block, const std::string& scope, const KnnShape& shape)
    : distance(block, scope + ".distance", shape.get_distance_bits(), "Distance of the entry"),
      index(block, scope + ".index", shape.get_index_bits(),
            "Row index of the entry in the original reference order"),
      valid(block, scope + ".valid", 1, "0 if the entry is speculative"),
      occupied(block, scope + ".taken", 1, "1 if the slot holds an entry") {}

TopK::TopK(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      config_(config),
      control(*this, {"control", TopKLink::protocol, "From the controller"},
              {[this](Payload& payload, Tick start) { return serve_control(payload, start); }}),
      in(*this, {"in", CandidateLink::protocol, "Entries from the array and the cache"},
         {[this](Payload& payload, Tick start) { return serve_candidate_link(payload, start); }}),
      lists_(config.shape.columns, NeighborList(config.shape.k)) {
    const size_t k = config.shape.k;
    for (size_t slot = 0; get_observer().is_recording() && slot < k * lists_.size(); ++slot) {
        slot_probes_.emplace_back(*this, fmt::format("column{}.place{}", slot / k, slot % k), config.shape);
    }
}

Tick TopK::serve_control(Payload& payload, Tick start) {
    const size_t k = config_.shape.k;
    const auto get_entries = [&] { return get_records<Neighbor>(payload, k, k * lists_.size()); };
    switch (get_opcode(payload)) {
        case make_write_opcode(TopKLink::clear):
            for (size_t column = 0; column < lists_.size(); ++column) {
                lists_[column].assign({});
                update_probes(column, 0, start);
            }
            return start;
        case make_write_opcode(TopKLink::entries):
            for (size_t column = 0; column < get_entries().size() / k; ++column) {
                lists_[column].assign(get_entries().subspan(column * k, k));
                moves += k;
                update_probes(column, 0, start);
            }
            return start;
        case make_read_opcode(TopKLink::entries):
            std::ranges::fill(get_entries(), Neighbor::make_sentinel());
            for (size_t column = 0; column < get_entries().size() / k; ++column) {
                std::ranges::copy(lists_[column].get_entries(), &get_entries()[column * k]);
            }
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick TopK::serve_candidate_link(Payload& payload, Tick start) {
    switch (get_opcode(payload)) {
        case make_write_opcode(CandidateLink::candidates):
            return insert_candidates(get_records<const CandidateLink::Candidate>(payload), start);
        case make_read_opcode(CandidateLink::kth_entry):
            for (size_t column = 0; Neighbor& kth_entry : get_records<Neighbor>(payload, 1, lists_.size())) {
                kth_entry = lists_[column++].get_kth_entry();
            }
            return start;
        case make_read_opcode(CandidateLink::kth_distance):
            for (size_t column = 0; uint128& kth_distance : get_records<uint128>(payload, 1, lists_.size())) {
                kth_distance = lists_[column++].get_kth_distance();
            }
            return start;
        default:
            throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
}

Tick TopK::insert_candidates(std::span<const CandidateLink::Candidate> candidates, Tick start) {
    uint64_t cycles = 0;
    for (const CandidateLink::Candidate& candidate : candidates) {
        if (candidate.column >= lists_.size()) throw BusError(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        cycles = std::max(cycles, candidate.cycle + 1);
        NeighborList& list = lists_[candidate.column];
        const size_t slot = list.insert(candidate.entry);
        if (slot == config_.shape.k) continue;
        moves += list.size() - slot;
        if (get_observer().is_recording())
            update_probes(candidate.column, slot,
                          start + clock().ticks(candidate.cycle + 1 + config_.insert_latency));
    }
    comparisons += candidates.size();
    busy += clock().ticks(candidates.size()) / lists_.size();
    return start + clock().ticks(cycles + config_.insert_latency);
}

void TopK::update_probes(size_t column, size_t first_slot, Tick time) {
    if (!get_observer().is_recording()) return;
    const auto entries = lists_[column].get_entries();
    for (size_t slot = first_slot; slot < config_.shape.k; ++slot) {
        const Neighbor entry = slot < entries.size() ? entries[slot] : Neighbor();
        SlotProbes& slot_probes = slot_probes_[column * config_.shape.k + slot];
        slot_probes.distance.set(time, entry.get_distance());
        slot_probes.index.set(time, entry.get_index());
        slot_probes.valid.set(time, entry.is_valid() ? 1 : 0);
        slot_probes.occupied.set(time, slot < entries.size() ? 1 : 0);
    }
}

Bill TopK::inventory() const {
    const double slot_count = widths_.columns * widths_.k;
    return {{"register_bit", (slot_count + widths_.columns * config_.insert_latency) * (widths_.entry + 1)},
            {"mux_bit", 2 * slot_count * widths_.entry},
            {"comparator", slot_count, widths_.entry},
            {"gate", 4 * slot_count * widths_.index}};
}

Bill TopK::critical_path() const {
    // The result of either comparison fans out to the write enable of every bit of a slot.
    const Item write_enable{"gate", std::log2(widths_.entry)};
    const Bill compare_path{{"register_bit"}, {"comparator", 1, widths_.entry}, write_enable, {"mux_bit", 2}};
    const Bill index_match_path{
        {"register_bit"}, {"gate", 2 + std::log2(widths_.index * widths_.k)}, write_enable, {"mux_bit"}};
    return find_slowest_path(*this, {compare_path, index_match_path});
}

}  // namespace nearsim
