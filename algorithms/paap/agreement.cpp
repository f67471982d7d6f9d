#include "nearsim/algorithms/paap/agreement.h"

#include "nearsim/algorithms/hdc/binary_classes.h"
#include "nearsim/algorithms/hdc/item_memory.h"
#include "nearsim/algorithms/paap/input_encoding.h"
#include "nearsim/algorithms/rows.h"

namespace nearsim {
namespace {

constexpr uint64_t agreement_stream = 0xa93ee;

BitMatrix encode_bytes(const IdLevelEncoder& encoder, std::span<const uint8_t> sample, unsigned level_count) {
    std::vector<uint8_t> levels(sample.size());
    to_levels(sample, level_count, levels);
    return encoder.encode(levels);
}

BitMatrix select_columns(const BitMatrix& vectors, std::span<const uint32_t> selected_dimensions) {
    BitMatrix result(vectors.rows(), selected_dimensions.size());
    for (size_t row = 0; row < vectors.rows(); ++row) {
        for (size_t d = 0; d < selected_dimensions.size(); ++d)
            result.set_bit(row, d, vectors.get_bit(row, selected_dimensions[d]));
    }
    return result;
}

}  // namespace

size_t AgreementModel::Settings::get_pruned_dimension_count() const {
    return std::max<size_t>(1, std::llround(dimensions * (1 - pruning)));
}

AgreementModel AgreementModel::train(const Matrix<uint8_t>& samples,
                                     std::span<const ValidationSample> validation_samples,
                                     const Settings& settings, uint64_t seed) {
    Random random(seed, agreement_stream);
    const BitMatrix ids = make_random_vectors(samples.columns, settings.dimensions, random);
    const BitMatrix levels = make_level_vectors(settings.levels, settings.dimensions, 1, random);
    const IdLevelEncoder encoder(ids, levels);

    // The difference of the class means, multiplied by agree_count * disagree_count.
    std::vector<int64_t> mean_differences(settings.dimensions);
    const int64_t agree_count = std::ranges::count(validation_samples, true, &ValidationSample::paths_agree),
                  disagree_count = std::ssize(validation_samples) - agree_count;
    for (const ValidationSample& validation_sample : validation_samples) {
        const BitMatrix encoded = encode_bytes(encoder, samples.row(validation_sample.row), settings.levels);
        for (size_t d = 0; d < mean_differences.size(); ++d)
            mean_differences[d] += int64_t{encoded.get_bit(0, d)} *
                                   (validation_sample.paths_agree ? disagree_count : -agree_count);
    }
    std::vector<uint32_t> selected_dimensions = make_indices(settings.dimensions);
    std::ranges::stable_sort(selected_dimensions, std::greater{},
                             [&](size_t d) { return std::abs(mean_differences[d]); });
    selected_dimensions.resize(settings.get_pruned_dimension_count());

    BitMatrix classes(2, selected_dimensions.size());
    for (size_t d = 0; d < selected_dimensions.size(); ++d) {
        classes.set_bit(0, d, mean_differences[selected_dimensions[d]] < 0);
        classes.set_bit(1, d, mean_differences[selected_dimensions[d]] > 0);
    }
    return {select_columns(ids, selected_dimensions), select_columns(levels, selected_dimensions), classes};
}

int32_t AgreementScorer::compute_confidence(std::span<const uint8_t> sample) const {
    int32_t match_counts[2];
    count_matching_bits(classes_, encode_bytes(encoder_, sample, level_count_).row(0), match_counts);
    return match_counts[1] - match_counts[0];
}

}  // namespace nearsim
