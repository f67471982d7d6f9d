#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace nearsim {

/// Maps the payload pointer of each in-flight transaction to an entry. Entries are reused without being
/// cleared, so steady-state traffic causes no allocations.
template <class Entry>
class InFlightMap {
public:
    Entry* find(const void* payload) {
        const auto found = slots_.find(payload);
        return found == slots_.end() ? nullptr : &found->second.entry;
    }

    Entry& add(const void* payload) {
        if (!free_nodes_.empty()) {
            free_nodes_.back().key() = payload;
            slots_.insert(std::move(free_nodes_.back()));
            free_nodes_.pop_back();
        }
        Slot& slot = slots_[payload];
        slot.sequence_number = ++last_sequence_number_;
        return slot.entry;
    }

    void remove(const void* payload) {
        if (auto node = slots_.extract(payload)) free_nodes_.push_back(std::move(node));
    }

    std::vector<Entry*> get_oldest_first() {
        std::vector<Slot*> sorted;
        sorted.reserve(slots_.size());
        for (auto& [payload, slot] : slots_) sorted.push_back(&slot);
        std::sort(sorted.begin(), sorted.end(),
                  [](Slot* a, Slot* b) { return a->sequence_number < b->sequence_number; });
        std::vector<Entry*> entries;
        entries.reserve(sorted.size());
        for (Slot* slot : sorted) entries.push_back(&slot->entry);
        return entries;
    }

private:
    struct Slot {
        uint64_t sequence_number = 0;
        Entry entry;
    };
    using Slots = std::unordered_map<const void*, Slot>;

    Slots slots_;
    std::vector<typename Slots::node_type> free_nodes_;
    uint64_t last_sequence_number_ = 0;
};

}  // namespace nearsim
