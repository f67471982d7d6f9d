#pragma once

#include "nearsim/algorithms/cosine/query.h"
#include "nearsim/algorithms/hdc/reference_id_level.h"

namespace nearsim::reference {

/// Reference model of ID-level inference at any precision. `memories` contains "ids", "levels", "classes" and
/// optionally "centre".
class IdLevelClassifier {
public:
    IdLevelClassifier(const MemoryImages& memories, size_t feature_count, Precision precision);

    uint32_t classify(std::span<const uint8_t> sample) const;

private:
    double compute_score(std::span<const int32_t> centred, size_t label) const;

    IdLevelModel encoder_;
    Precision precision_;
    unsigned shift_;
    std::vector<int32_t> centre_;
    Matrix<uint8_t> classes_;  ///< Binary: one byte per bit. Otherwise: the bytes of the memory image.
};

}  // namespace nearsim::reference
