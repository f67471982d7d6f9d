#pragma once

#include <vector>

#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// Returns the sorted indices of the queries or samples that a scoreboard checks, out of `item_count`.
/// `budget` is the number that can be checked at low cost.
std::vector<size_t> select_items_to_verify(const Workload::Setting& setting, size_t item_count,
                                           size_t budget);

}  // namespace nearsim
