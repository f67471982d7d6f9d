#pragma once

#include <optional>

#include "nearsim/algorithms/cosine/reference_cosine.h"
#include "nearsim/algorithms/crossbar/reference_crossbar.h"

namespace nearsim::reference {

/// Reference model of PAAP-HD inference, for the scoreboard. A path or predictor is enabled if its memories
/// are in `memories`.
class Paap {
public:
    struct Prediction {
        uint32_t label;
        bool on_crossbar;
    };

    Paap(const MemoryImages& memories, ProgrammedArray array, size_t features);

    /// `product_index` is the number of matrix-vector products that the crossbar computed before this sample.
    Prediction classify(std::span<const uint8_t> sample, uint64_t product_index) const;

private:
    bool is_accepted_by_predictor(std::span<const uint8_t> sample) const;
    std::vector<int32_t> compute_crossbar_scores(std::span<const uint8_t> sample,
                                                 uint64_t product_index) const;

    const MemoryImages& memories_;
    ProgrammedArray array_;
    std::optional<IdLevelClassifier> int8_;
    std::optional<IdLevelModel> predictor_;
};

}  // namespace nearsim::reference
