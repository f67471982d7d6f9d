#pragma once

#include "nearsim/algorithms/cosine/query.h"
#include "nearsim/algorithms/hdc/binary_classes.h"
#include "nearsim/algorithms/integers.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

/// Parameters shared by all blocks of an ID-level classifier. In a scenario, the workload sets them.
struct IdLevelShape {
    size_t features = 784;
    size_t dimensions = 10000;
    size_t levels = 32;
    size_t classes = 10;
    bool rotated = false;  ///< Whether the IDs are rotations of one vector.
    bool trains = false;   ///< Whether the hardware supports `accumulate` and `adapt`.
    Retraining retraining;
    Precision precision = Precision::binary;
    bool centred = false;  ///< Whether the encoder has a memory of centres.

    /// Returns the 64-bit words of a binary hypervector, which is a BitMatrix row on links and in memory.
    size_t get_vector_word_count() const { return BitMatrix::get_padded_word_count(dimensions); }

    /// Returns the size of a hypervector on a link.
    size_t get_vector_bytes() const {
        return precision == Precision::binary ? 8 * get_vector_word_count()
                                              : dimensions * get_element_bits(precision) / 8;
    }

    void declare(Parameters& parameters) {
        parameters.derived("features", features);
        parameters.derived("dimensions", dimensions);
        parameters.derived("levels", levels);
        parameters.derived("classes", classes);
        parameters.derived("rotated", rotated);
        parameters.derived("trains", trains);
        parameters.derived("precision", precision);
        parameters.derived("centred", centred);
        parameters.derived("step", retraining.step);
        parameters.derived("margin_bits", retraining.margin);
    }
};

/// The number of dimensions and features that the encoder binds per cycle.
struct EncoderLanes {
    size_t dimension_lanes = 1024;
    size_t feature_lanes = 1;

    EncoderLanes clamp_to(const IdLevelShape& shape) const {
        return {std::min(dimension_lanes, shape.dimensions), std::min(feature_lanes, shape.features)};
    }
    uint64_t get_step_count(const IdLevelShape& shape) const {
        return ceil_div(shape.dimensions, dimension_lanes) * ceil_div(shape.features, feature_lanes);
    }
};

}  // namespace nearsim
