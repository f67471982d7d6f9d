#pragma once

#include "nearsim/algorithms/distrihd/vote_tables.h"

namespace nearsim {

/// Condition for setting a table bit: count >= `min_count`, and the class's frequency at that address >=
/// `min_frequency_ratio` * the highest class frequency there.
struct CountRule {
    uint32_t min_count = 1;
    double min_frequency_ratio = 0;
};

/// Per-class histogram of the table addresses.
class AddressCounts {
public:
    explicit AddressCounts(const TableShape& shape)
        : shape_(shape), counts_(shape.classes * shape.get_entry_count()) {}

    void add_sample(std::span<const uint32_t> addresses, size_t label);

    /// Returns the `count` patterns whose addresses have the most information about the class, in index
    /// order.
    std::vector<uint32_t> select_patterns(size_t count) const;

    VoteTables make_tables(std::span<const uint32_t> patterns, const CountRule& rule) const;

private:
    uint32_t get_count(size_t entry, size_t label) const {
        return counts_[label * shape_.get_entry_count() + entry];
    }
    double compute_information(size_t pattern) const;

    TableShape shape_;
    std::vector<uint32_t> counts_;
};

/// Tables whose bits are the signs of saturating 8-bit weights: bit = weight >= 0.
class OnlineTables {
public:
    /// Initialises every weight to -1.
    explicit OnlineTables(const TableShape& shape);

    /// Initialises the weights to 32 for a 1 and -33 for a 0; both need 33 updates to change sign.
    explicit OnlineTables(const VoteTables& initial_tables);

    const VoteTables& get_tables() const { return tables_; }

    /// Increments the weights of the sample's class and decrements those of the runner-up if the vote margin
    /// is below patterns / 10. Returns whether the weights were updated.
    bool train_on_sample(std::span<const uint32_t> addresses, size_t label);

private:
    VoteTables tables_;
    CacheAlignedVector<int8_t> weights_;  ///< One weight per bit of `tables_`, in the same order.
    std::vector<int32_t> votes_;
};

}  // namespace nearsim
