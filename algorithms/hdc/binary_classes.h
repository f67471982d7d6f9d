#pragma once

#include "nearsim/algorithms/hdc/bit_matrix.h"

namespace nearsim {

/// Settings of the class vector update in a retraining pass.
struct Retraining {
    int16_t step = 32;
    /// A sample causes an update unless its class is nearer than every other by more than `margin` bits.
    int32_t margin = 0;
};

/// Counts the bits in which `query` equals each class vector. The highest score is the smallest Hamming
/// distance.
void count_matching_bits(const BitMatrix& classes, BitRow query, std::span<int32_t> scores);

/// Binary class vectors, kept equal to the signs of their saturating 16-bit counters.
class BinaryClasses {
public:
    BinaryClasses(size_t class_count, size_t dimensions);
    /// Initialises each counter to +1 or -1 from the corresponding bit of `vectors`.
    explicit BinaryClasses(const BitMatrix& vectors);

    const BitMatrix& get_vectors() const { return vectors_; }

    /// Single-pass training: adds a sample to its class.
    void bundle_sample(BitRow sample, size_t label) { update_counters(label, sample, 1); }

    /// Adds the sample to its class and subtracts it from the runner-up, unless its class wins by more than
    /// `rule.margin`. Returns whether the class vectors were updated.
    bool retrain_on_sample(BitRow sample, size_t label, const Retraining& rule);

    /// Bundles every sample, then retrains on them all `epochs` times, in the order given.
    void train(const BitMatrix& samples, std::span<const uint32_t> labels, size_t epochs,
               const Retraining& rule);

private:
    void update_counters(size_t label, BitRow sample, int16_t step);

    BitMatrix vectors_;
    CacheAlignedVector<int16_t> counters_;
    std::vector<int32_t> scores_;
};

}  // namespace nearsim
