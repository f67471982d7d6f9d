#include "nearsim/algorithms/cosine/classes.h"

#include <bit>

#include "nearsim/algorithms/dense/products.h"

namespace nearsim {
namespace {

constexpr uint64_t epoch_stream = 0xc051e;

float compute_inverse_norm(std::span<const float> vector) {
    const float squared_norm = dense::dot(vector, vector);
    return squared_norm > 0 ? 1 / std::sqrt(squared_norm) : 0;
}

void prefetch_row(std::span<const int16_t> row) {
    for (size_t index = 0; index < row.size(); index += 32) __builtin_prefetch(&row[index]);
}

class CosineTrainer {
public:
    CosineTrainer(Matrix<float> initial_sums, size_t dimensions, const CosineRule& rule)
        : sums(std::move(initial_sums)),
          dimensions_(dimensions),
          rule_(rule),
          signs_(rule.search_signs ? sums : Matrix<float>{}),
          scales_(sums.rows()),
          scores_(sums.rows()) {
        for (size_t label = 0; label < sums.rows(); ++label) update_class_norm(label);
    }

    /// Returns whether the sums changed.
    bool train_on_sample(std::span<const float> sample, size_t label) {
        dense::dot_rows(get_search_vectors(), sample, scores_);
        std::ranges::transform(scores_, scales_, scores_.begin(), std::multiplies{});
        const float label_score = std::exchange(scores_[label], -INFINITY);
        const size_t runner_up = std::ranges::max_element(scores_) - scores_.begin();
        if (runner_up == label ||
            (label_score - scores_[runner_up]) * compute_inverse_norm(sample) > rule_.margin)
            return false;
        dense::add_scaled(sums.row(label), 1, sample);
        dense::add_scaled(sums.row(runner_up), -1, sample);
        update_class_norm(label);
        update_class_norm(runner_up);
        return true;
    }

    Matrix<float> sums;

private:
    const Matrix<float>& get_search_vectors() const { return rule_.search_signs ? signs_ : sums; }

    void update_class_norm(size_t label) {
        if (rule_.search_signs)
            std::ranges::transform(sums.row(label).first(dimensions_), signs_.row(label).begin(),
                                   [](float sum) { return sum > 0 ? 1.0F : -1.0F; });
        scales_[label] = compute_inverse_norm(get_search_vectors().row(label));
    }

    size_t dimensions_;
    CosineRule rule_;
    Matrix<float> signs_;
    std::vector<float> scales_, scores_;
};

}  // namespace

Matrix<float> train_cosine_classes(const Matrix<int16_t>& vectors, std::span<const uint32_t> labels,
                                   std::vector<uint32_t> rows, size_t class_count, const CosineRule& rule,
                                   uint64_t seed) {
    // Pad the rows so that dot products skip the slow tail handling.
    const size_t width = round_up(vectors.columns, dense::partial_sum_count);
    CacheAlignedVector<float> float_row(width);
    const auto load_sample = [&](size_t row) {
        dense::convert_to_float(vectors.row(row), float_row);
        return std::span<const float>(float_row);
    };
    Matrix<float> initial_sums(class_count, width), averaged_sums = initial_sums;
    for (const uint32_t row : rows) dense::add_scaled(initial_sums.row(labels[row]), 1, load_sample(row));

    CosineTrainer trainer(std::move(initial_sums), vectors.columns, rule);
    Random random(seed, epoch_stream);
    const size_t averaged_epoch_count = std::min(rule.averaged_epochs, rule.epochs);
    const auto run_epoch = [&] {
        bool changed = false;
        random.shuffle(std::span(rows));
        for (size_t i = 0; i < rows.size(); ++i) {
            prefetch_row(vectors.row(rows[std::min(i + 2, rows.size() - 1)]));
            changed |= trainer.train_on_sample(load_sample(rows[i]), labels[rows[i]]);
        }
        return changed;
    };
    bool converged = false;
    for (size_t remaining_epochs = rule.epochs; remaining_epochs > 0; --remaining_epochs) {
        // An epoch without updates means convergence: later epochs cannot update either.
        converged = converged || !run_epoch();
        if (remaining_epochs <= averaged_epoch_count)
            dense::add_scaled(averaged_sums.values, 1.0F / averaged_epoch_count, trainer.sums.values);
    }
    Matrix<float> result(class_count, vectors.columns);
    for (size_t label = 0; label < class_count; ++label)
        std::copy_n((averaged_epoch_count > 0 ? averaged_sums : trainer.sums).row(label).begin(),
                    result.columns, result.row(label).begin());
    return result;
}

MemoryImage make_class_image(const Matrix<float>& classes, Precision precision) {
    Matrix<float> unit_vectors(classes.rows(), classes.columns);
    for (size_t label = 0; label < classes.rows(); ++label)
        dense::add_scaled(unit_vectors.row(label), compute_inverse_norm(classes.row(label)),
                          classes.row(label));
    float max_magnitude = 1e-30F;
    for (const float value : unit_vectors.values) max_magnitude = std::max(max_magnitude, std::abs(value));

    const unsigned bits = get_element_bits(precision);
    MemoryImage image(classes.rows(), classes.columns * bits);
    for (size_t index = 0; index < unit_vectors.values.size(); ++index) {
        const float value = unit_vectors.values[index];
        const uint32_t element =
            precision == Precision::binary ? uint32_t{value > 0}
            : precision == Precision::int8
                ? static_cast<uint32_t>(std::lround(value / max_magnitude * int8_max_magnitude))
                : std::bit_cast<uint32_t>(value);
        image.set_bits(0, index * bits, bits, element);
    }
    return image;
}

int32_t to_ordered_int(float score) {
    if (std::isnan(score)) return INT32_MIN;
    const auto magnitude = std::bit_cast<int32_t>(std::abs(score));
    return score < 0 ? -magnitude : magnitude;
}

}  // namespace nearsim
