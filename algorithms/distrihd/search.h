#pragma once

#include <optional>

#include "nearsim/algorithms/distrihd/design.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {

constexpr size_t max_address_bits = 24;
/// Limit on the number of table bits, and of weights or counters during training.
constexpr size_t max_table_cells = size_t{1} << 28;

/// Checks `max_table_cells`, with the class count rounded up to a multiple of the group size.
inline bool fits_host_memory(const TableShape& tables) {
    return tables.get_table_count() * round_up(tables.classes, VoteTables::group_size) <= max_table_cells >>
           tables.address_bits;
}

/// A partially specified design. The search selects each size, count or list that is 0 or empty, and
/// `count_rule.min_frequency_ratio` if it is negative.
struct DistriRequest {
    DistriDesign design;
    /// Maximum model size in bits. Determines K, and is required, if K is unspecified.
    size_t budget = 0;
};

struct DistriSearchResult {
    DistriDesign design;
    size_t evaluation_count = 0;
    /// Empty if there were no alternative designs to compare.
    std::optional<double> validation_accuracy;
};

/// Returns one copy of `requested` for each combination of pooling, field and thresholds to evaluate.
std::vector<DistriDesign> enumerate_feature_designs(const DistriDesign& requested);

/// Selects the unspecified parameters by accuracy on the last 1/6 of `training` (at most 10,000 samples),
/// after training on the rest. Returns nullopt if no design satisfies the image size, the budget and the
/// limits above.
std::optional<DistriSearchResult> search_design(const DistriRequest& request, const LabelledImages& training);

}  // namespace nearsim
