#include "nearsim/algorithms/knn/scan.h"

#include "nearsim/algorithms/knn/high_dimensional_scan.h"
#include "nearsim/algorithms/knn/low_dimensional_scan.h"

namespace nearsim {

std::vector<std::unique_ptr<Scan>> Scan::make_scans(const DecodedBatches& references, Bound bound,
                                                    size_t scan_count) {
    std::vector<std::unique_ptr<Scan>> scans(scan_count);
    if (references.dimensions <= low_dimension_count) {
        const auto sliced = std::make_shared<const SlicedLanes>(references);
        for (auto& scan : scans) scan = std::make_unique<LowDimensionalScan>(references, sliced, bound);
    } else {
        const auto packed = std::make_shared<const PackedLanes>(references, bound);
        for (auto& scan : scans) scan = std::make_unique<HighDimensionalScan>(references, packed, bound);
    }
    return scans;
}

unsigned Scan::find_rejection_level(std::span<const uint32_t> point, unsigned known_levels) const {
    for (unsigned level_index = levels_.get_first_selective_level(); level_index < known_levels;
         ++level_index) {
        if (levels_[level_index].compute_value(point) > levels_.get_kth_distance()) return level_index + 1;
    }
    return known_levels + 1;
}

}  // namespace nearsim
