#pragma once

#include "nearsim/algorithms/hdc/level_scale.h"
#include "nearsim/testbench/classify/class_labels.h"
#include "nearsim/testbench/scenario/data_source.h"

namespace nearsim {

/// The `data:` section of a classifier, and the data sets loaded from it.
class ClassifierData {
public:
    void declare(Parameters& parameters);
    /// `section` is the `data:` node, for errors. The training set is read only if `load_training_set` is
    /// true, which also sets `classes` and `order`.
    void load(const Node& section, bool load_training_set, uint64_t seed);

    Dataset train;
    Dataset test;
    ClassLabels classes;
    /// Shuffled training row indices, so that a file sorted by class trains as well as any other.
    std::vector<uint32_t> order;
    std::vector<uint32_t> labels;  ///< Training labels, in the sequence of `order`.

private:
    struct LabelledSource : DataSource {
        void declare(Parameters& parameters);
    };

    LabelledSource train_source_, test_source_;
};

/// Returns the range of each feature in `training`, or one range for all if `use_global_range` is set.
LevelScale compute_level_scale(const Dataset& training, bool use_global_range);

/// Returns the levels of the rows in `order`, or of all rows if `order` is empty. Moves the features out of
/// `data`.
Matrix<uint8_t> extract_levels(Dataset& data, std::span<const uint32_t> order, const LevelScale& scale,
                               unsigned level_count);

}  // namespace nearsim
