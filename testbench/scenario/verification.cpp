#include "nearsim/testbench/scenario/verification.h"

#include <algorithm>
#include <numeric>

#include "nearsim/algorithms/random.h"

namespace nearsim {

std::vector<size_t> select_items_to_verify(const Workload::Setting& setting, size_t item_count,
                                           size_t budget) {
    constexpr size_t min_sample_size = 32;
    constexpr uint64_t sample_stream = 0x5c07e;
    std::vector<size_t> items(setting.verify == Verify::off ? 0 : item_count);
    std::iota(items.begin(), items.end(), 0);
    const size_t sample_size = std::max(budget, min_sample_size);
    if (setting.verify == Verify::full || items.size() <= sample_size) return items;
    Random(setting.seed, sample_stream).shuffle(std::span(items));
    items.resize(sample_size);
    std::ranges::sort(items);
    return items;
}

}  // namespace nearsim
