#pragma once

#include "nearsim/algorithms/host_knn/points.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {

/// Points of one class. Point i represents `weights[i]` examples.
struct Prototypes {
    Matrix<uint8_t> points;
    std::vector<uint64_t> weights;
};

/// Returns min(count, total) distinct random indices in [0, total), in ascending order.
std::vector<uint32_t> choose_random_rows(size_t total, size_t count, Random& random);

/// Runs Lloyd's k-means on 8-bit samples, initialised with `count` random samples. Adds the number of
/// multiply-accumulates to `macs`.
Prototypes run_k_means(const Points& samples, size_t count, unsigned iterations, Random& random,
                       uint64_t& macs);

/// Merges nearby prototypes in order of least added squared error (Ward's criterion) until `count` remain.
/// Absorbed prototypes keep their rows, with a weight of 0.
void merge_prototypes(Prototypes& prototypes, size_t count, uint64_t& macs);

}  // namespace nearsim
