#include "nearsim/algorithms/hdc/binary_classes.h"

#include "nearsim/algorithms/hdc/decision.h"
#include "nearsim/algorithms/hdc/hamming.h"

namespace nearsim {

void count_matching_bits(const BitMatrix& classes, BitRow query, std::span<int32_t> scores) {
    compute_hamming_distances(classes, query, {reinterpret_cast<uint32_t*>(scores.data()), scores.size()});
    for (int32_t& score : scores) score = static_cast<int32_t>(classes.get_bit_count()) - score;
}

BinaryClasses::BinaryClasses(size_t class_count, size_t dimensions)
    : vectors_(class_count, dimensions),
      counters_(class_count * vectors_.get_row_word_count() * 64),
      scores_(class_count) {}

BinaryClasses::BinaryClasses(const BitMatrix& vectors)
    : BinaryClasses(vectors.rows(), vectors.get_bit_count()) {
    for (size_t label = 0; label < vectors.rows(); ++label) bundle_sample(vectors.row(label), label);
}

bool BinaryClasses::retrain_on_sample(BitRow sample, size_t label, const Retraining& rule) {
    count_matching_bits(vectors_, sample, scores_);
    const size_t runner_up = find_runner_up(scores_, label);
    if (runner_up == label || scores_[label] - scores_[runner_up] > rule.margin) return false;
    update_counters(label, sample, rule.step);
    update_counters(runner_up, sample, static_cast<int16_t>(-rule.step));
    return true;
}

void BinaryClasses::train(const BitMatrix& samples, std::span<const uint32_t> labels, size_t epochs,
                          const Retraining& rule) {
    for (size_t i = 0; i < labels.size(); ++i) bundle_sample(samples.row(i), labels[i]);
    for (size_t epoch = 0; epoch < epochs; ++epoch) {
        for (size_t i = 0; i < labels.size(); ++i) retrain_on_sample(samples.row(i), labels[i], rule);
    }
}

void BinaryClasses::update_counters(size_t label, BitRow sample, int16_t step) {
    const size_t counters_per_class = vectors_.get_row_word_count() * 64;
    accumulate_signs(sample, step, vectors_.get_bit_count(),
                     {&counters_[label * counters_per_class], counters_per_class}, vectors_.row(label));
}

}  // namespace nearsim
