#pragma once

#include "nearsim/algorithms/hdc/id_level_encoder.h"
#include "nearsim/algorithms/matrix.h"
#include "nearsim/algorithms/paap/gate.h"

namespace nearsim {

/// A two-class binary ID-level classifier that predicts whether the crossbar will disagree (class 0) or agree
/// (class 1) with the teacher model.
struct AgreementModel {
    struct Settings {
        size_t dimensions = 1000;
        size_t levels = 16;
        double pruning = 0;  ///< Fraction of the dimensions that is removed.

        size_t get_pruned_dimension_count() const;
    };

    /// Each class vector is the sign of (class mean - midpoint of both means), so the minority class has the
    /// same weight as the majority class. Pruning keeps the dimensions in which the means differ most.
    /// `samples` has the byte format described at CrossbarInputEncoding.
    static AgreementModel train(const Matrix<uint8_t>& samples,
                                std::span<const ValidationSample> validation_samples,
                                const Settings& settings, uint64_t seed);

    BitMatrix ids, levels, classes;
};

/// Computes confidence = bits matching class 1 - bits matching class 0 for a sample's hypervector.
class AgreementScorer {
public:
    explicit AgreementScorer(const AgreementModel& model)
        : encoder_(model.ids, model.levels), classes_(model.classes), level_count_(model.levels.rows()) {}

    int32_t compute_confidence(std::span<const uint8_t> sample) const;

private:
    IdLevelEncoder encoder_;
    BitMatrix classes_;
    unsigned level_count_;
};

}  // namespace nearsim
