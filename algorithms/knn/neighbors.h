#pragma once

#include <algorithm>
#include <span>
#include <unordered_set>
#include <vector>

#include "nearsim/algorithms/integers.h"

namespace nearsim {

inline constexpr uint128 infinite_distance = ~uint128{0};

/// One TopK entry, as 16 little-endian bytes: flags in 0-1 (bit 0 is valid), index in 2-5, distance in 6-15.
/// Comparing two as numbers orders them by (distance, index).
class Neighbor {
public:
    Neighbor() = default;
    Neighbor(uint128 distance, uint32_t index, bool valid)
        : bits_(distance << 48 | uint128{index} << 16 | (valid ? 1U : 0U)) {}

    /// Returns the value of an empty slot, which sorts after every entry.
    static Neighbor make_sentinel() { return {infinite_distance, UINT32_MAX, true}; }

    uint128 get_distance() const { return bits_ >> 48; }
    uint32_t get_index() const { return static_cast<uint32_t>(bits_ >> 16); }
    /// An invalid entry is speculative, and its distance is a lower bound.
    bool is_valid() const { return (bits_ & 1) != 0; }

    bool operator==(const Neighbor&) const = default;
    bool operator<(const Neighbor& other) const { return bits_ < other.bits_; }

private:
    uint128 bits_ = 0;
};

/// The k nearest entries inserted so far, sorted by (distance, index).
class NeighborList {
public:
    explicit NeighborList(size_t k) : k_(k) { entries_.reserve(k); }

    /// Returns the slot of the inserted `entry`, or k if it sorts after the k-th entry or its index is a
    /// duplicate.
    size_t insert(Neighbor entry) {
        if (get_kth_entry() < entry) return k_;
        if (k_ > max_small_k) return insert_for_large_k(entry);
        bool is_duplicate = false;
        for (const Neighbor& stored : entries_) is_duplicate |= stored.get_index() == entry.get_index();
        if (is_duplicate) return k_;
        if (entries_.size() < k_) entries_.emplace_back();
        Neighbor* const stored = entries_.data();
        size_t slot = entries_.size() - 1;
        for (; slot > 0 && entry < stored[slot - 1]; --slot) stored[slot] = stored[slot - 1];
        stored[slot] = entry;
        return slot;
    }
    void assign(std::span<const Neighbor> slots);

    size_t size() const { return entries_.size() + recent_.size(); }
    /// Returns the k-th distance, or infinite_distance while there are fewer than k entries.
    uint128 get_kth_distance() const {
        return size() == k_ ? get_kth_entry().get_distance() : infinite_distance;
    }
    /// Returns the k-th entry. Only an entry that sorts before it can be inserted.
    Neighbor get_kth_entry() const {
        if (size() < k_) return Neighbor::make_sentinel();
        return is_kth_entry_recent() ? recent_.back() : entries_.back();
    }
    std::span<const Neighbor> get_entries() const {
        if (!recent_.empty()) merge_recent();
        return entries_;
    }

private:
    /// Up to this k, a linear search is fastest.
    static constexpr size_t max_small_k = 64;

    size_t insert_for_large_k(Neighbor entry);
    void merge_recent() const;
    bool is_kth_entry_recent() const {
        return !recent_.empty() && (entries_.empty() || entries_.back() < recent_.back());
    }

    size_t k_;
    mutable std::vector<Neighbor> entries_;
    /// For large k, new entries are buffered here in sorted order, so that an insertion moves O(sqrt(k))
    /// entries instead of O(k).
    mutable std::vector<Neighbor> recent_;
    std::unordered_set<uint32_t> indices_;
};

inline uint128 squared_distance(std::span<const uint32_t> a, std::span<const uint32_t> b) {
    uint128 sum = 0;
    for (size_t d = 0; d < a.size(); ++d) {
        const uint64_t gap = a[d] > b[d] ? a[d] - b[d] : b[d] - a[d];
        sum += uint128{gap} * gap;
    }
    return sum;
}

}  // namespace nearsim
