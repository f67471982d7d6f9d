#pragma once

#include "nearsim/io/dataset.h"

namespace nearsim {

/// References or queries, both as loaded and quantised for the hardware.
struct PointSet {
    Dataset source;  ///< with engine=accelerator, the features are moved to `values`
    Matrix<double> values;
    Matrix<uint32_t> quantised;

    static PointSet from_dataset(Dataset dataset) {
        Matrix<double> features = dataset.take<double>();
        return {std::move(dataset), std::move(features), {}};
    }

    size_t size() const { return values.rows(); }
};

}  // namespace nearsim
