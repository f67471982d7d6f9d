#pragma once

// Size limits and parameters derived from an accelerator's shape, shared by the workloads and the IP blocks.

#include "nearsim/algorithms/crossbar/design.h"
#include "nearsim/modules/hdc/distri_shape.h"
#include "nearsim/modules/hdc/id_level_shape.h"
#include "nearsim/modules/knn/shape.h"

namespace nearsim {

inline constexpr size_t max_features = 16'384;
inline constexpr size_t max_classes = 4096;

inline bool fits_host_memory(const KnnShape& shape) {
    return uint64_t{shape.k} * shape.columns <= 1 << 20 &&
           shape.dimensions * std::max<uint64_t>(shape.lanes, uint64_t{64} * shape.columns) <= 1 << 26;
}
inline constexpr const char* knn_size_limit_message =
    "the engine is too large: k * columns must be <= 2^20, and dimensions * max(lanes, 64 * columns) <= 2^26";

/// Returns an error message if the crossbar exceeds a limit, or an empty string if it is valid.
std::string validate_crossbar(const CrossbarDesign& design, const CrossbarDevice& device);

void add_sizes(DistriShape shape, Sizes& sizes);
void add_sizes(IdLevelShape shape, Sizes& sizes);
/// Adds the parameters of PAAP-HD's router and crossbar.
void add_crossbar_sizes(const IdLevelShape& shape, unsigned rows_per_feature, Sizes& sizes);

}  // namespace nearsim
