#include "nearsim/testbench/cache/datasets.h"

#include "nearsim/testbench/cache/get_or_compute.h"

namespace nearsim {

template <class Archive>
void serialize(Archive& archive, Dataset& dataset) {
    auto& [features, positions, first_row, file_rows, dropped, labels, targets, shape, names] = dataset;
    archive(features, positions, first_row, file_rows, dropped, labels, targets, shape, names);
}

Dataset get_cached_dataset(const std::string& key, const std::function<Dataset()>& compute) {
    return get_or_compute("data\n" + key, compute);
}

}  // namespace nearsim
