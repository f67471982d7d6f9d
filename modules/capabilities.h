#pragma once

#include <array>

#include "nearsim/core/registry.h"

// A block lists its capabilities in a static array named `capabilities`, which its subclasses inherit.
namespace nearsim::capability {

// Controllers. Each name is that of `Pipeline::controller`, so such a block can run that pipeline's workload.
inline constexpr Capability knn_controller = "knn_controller";
inline constexpr Capability classifier_controller = "classifier_controller";
inline constexpr Capability nvm_learner = "nvm_learner";

// kNN engines.
inline constexpr Capability distance_array = "distance_array";
inline constexpr Capability prefix_test =
    "prefix_test";  ///< an array that evaluates batch prefixes for a pruner
inline constexpr Capability batch_pruning = "batch_pruning";
inline constexpr Capability prefix_pruning = "prefix_pruning";  ///< a pruner that requires `prefix_test`
inline constexpr Capability topk_access = "topk_access";        ///< a pruner with a `topk` socket
inline constexpr Capability index_building = "index_building";
inline constexpr Capability speculation = "speculation";  ///< results may be approximate
inline constexpr Capability voting = "voting";

// Classifiers.
inline constexpr Capability id_level_encoding = "id_level_encoding";
inline constexpr Capability digital_inference = "digital_inference";  ///< idle while a crossbar classifies
inline constexpr Capability analog_product = "analog_product";        ///< has the keys of Crossbar::Config
inline constexpr Capability error_prediction = "error_prediction";  ///< has the keys of HdcPredictor::Config

// Memories.
inline constexpr Capability on_chip = "on_chip";  ///< can be a scratchpad, and needs none in front of it
inline constexpr Capability non_volatile = "non_volatile";

}  // namespace nearsim::capability
