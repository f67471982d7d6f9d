#include "nearsim/algorithms/knn/neighbors.h"

namespace nearsim {

void NeighborList::assign(std::span<const Neighbor> slots) {
    entries_.assign(slots.begin(), std::ranges::find(slots, Neighbor::make_sentinel()));
    if (k_ <= max_small_k) return;
    recent_.clear();
    indices_.clear();
    for (const Neighbor& entry : entries_) indices_.insert(entry.get_index());
}

size_t NeighborList::insert_for_large_k(Neighbor entry) {
    if (!indices_.insert(entry.get_index()).second) return k_;
    if (size() == k_) {
        std::vector<Neighbor>& evict_from = is_kth_entry_recent() ? recent_ : entries_;
        indices_.erase(evict_from.back().get_index());
        evict_from.pop_back();
    }
    const auto recent_position = std::upper_bound(recent_.begin(), recent_.end(), entry);
    const size_t slot = (recent_position - recent_.begin()) +
                        (std::upper_bound(entries_.begin(), entries_.end(), entry) - entries_.begin());
    recent_.insert(recent_position, entry);
    if (recent_.size() * recent_.size() > 4 * k_) merge_recent();
    return slot;
}

void NeighborList::merge_recent() const {
    const auto middle = entries_.insert(entries_.end(), recent_.begin(), recent_.end());
    std::inplace_merge(entries_.begin(), middle, entries_.end());
    recent_.clear();
}

}  // namespace nearsim
