#include "nearsim/algorithms/host_knn/grid.h"

#include <algorithm>
#include <cmath>

#include "nearsim/algorithms/host_knn/kernels.h"
#include "nearsim/algorithms/random.h"

namespace nearsim {
namespace {

Matrix<double> sample_rows(const Points& points, size_t max_rows) {
    const size_t rows = get_row_count(points);
    Matrix<double> sample(std::min(rows, max_rows), get_column_count(points));
    Random random(rows);
    for (size_t row = 0; row < sample.rows(); ++row) {
        const size_t source_row = rows <= max_rows ? row : random.next_below(rows);
        std::visit(
            [&](const auto& source) { std::ranges::copy(source.row(source_row), sample.row(row).begin()); },
            points);
    }
    return sample;
}

struct SampleBox {
    explicit SampleBox(size_t dimensions) : low(dimensions, HUGE_VAL), high(dimensions, -HUGE_VAL) {}

    /// Ignores the `outlier_count` smallest and largest values of each dimension.
    void include_sample(const Matrix<double>& sample, ptrdiff_t outlier_count) {
        std::vector<double> values(sample.rows());
        for (size_t d = 0; !values.empty() && d < sample.columns; ++d) {
            for (size_t row = 0; row < values.size(); ++row) values[row] = sample.row(row)[d];
            std::ranges::partial_sort(values, values.begin() + outlier_count + 1);
            low[d] = std::min(low[d], values[outlier_count]);
            std::ranges::partial_sort(values, values.begin() + outlier_count + 1, std::greater());
            high[d] = std::max(high[d], values[outlier_count]);
        }
    }
    double get_max_extent() const {
        double max_extent = 0;
        for (size_t d = 0; d < low.size(); ++d) max_extent = std::max(max_extent, high[d] - low[d]);
        return max_extent;
    }

    std::vector<double> low, high;
};

/// Returns whether codes with quantisation step `step` give few false positives: references that pass the
/// filter because they are within the rounding error of a query's nearest distance.
bool is_step_selective(const Matrix<double>& references, const Matrix<double>& queries, double step) {
    // One exact distance costs about as much as 8-bit codes save on this many references.
    constexpr size_t break_even = 400;
    const double rounding_margin = step * std::sqrt(references.columns / 2.0);
    const size_t probe_count = std::min<size_t>(queries.rows(), 8);
    std::vector<double> distances(references.rows());
    size_t false_positives = 0;
    for (size_t probe = 0; probe < probe_count; ++probe) {
        for (size_t row = 0; row < distances.size(); ++row)
            distances[row] = std::sqrt(compute_squared_distance(queries.row(probe), references.row(row)));
        const double radius = std::ranges::min(distances) + rounding_margin;
        false_positives +=
            std::ranges::count_if(distances, [&](double distance) { return distance <= radius; }) - 1;
    }
    return false_positives * break_even <= probe_count * references.rows();
}

}  // namespace

QuantisationGrid::QuantisationGrid(const Points& references, const Points& queries)
    : dimensions(get_column_count(references)), origin(dimensions) {
    const auto set_code_width = [this](bool use_8_bits) {
        code_bytes = use_8_bits ? 1 : 2;
        max_code = use_8_bits
                       ? 255
                       : std::min(32767.0,
                                  std::floor(std::sqrt(static_cast<double>(max_code_distance) / dimensions)));
    };
    set_code_width(has_byte_products());
    is_identity =
        std::holds_alternative<Matrix<uint8_t>>(references) && queries.index() == references.index();
    if (is_identity || get_row_count(references) == 0) return;

    const std::array samples{sample_rows(references, 1024), sample_rows(queries, 256)};
    SampleBox full_box(dimensions), trimmed_box(dimensions);
    for (const Matrix<double>& sample : samples) {
        full_box.include_sample(sample, 0);
        trimmed_box.include_sample(sample, static_cast<ptrdiff_t>(sample.rows() / 128));
        is_integer &= std::ranges::all_of(sample.values,
                                          [](double x) { return x == std::floor(x) && std::abs(x) < 1e15; });
    }
    const SampleBox& box =
        full_box.get_max_extent() <= 2 * trimmed_box.get_max_extent() || trimmed_box.get_max_extent() == 0
            ? full_box
            : trimmed_box;
    const double max_extent = box.get_max_extent();
    if (!(is_integer && max_extent <= max_code))
        set_code_width(code_bytes == 1 && is_step_selective(samples[0], samples[1], max_extent / max_code));
    is_integer &= max_extent <= max_code;
    if (!is_integer && std::isnormal(max_code / max_extent)) scale = max_code / max_extent;
    for (size_t d = 0; d < dimensions; ++d) {
        if (is_integer && box.low[d] >= 0 && box.high[d] <= max_code) continue;
        const double centred = box.low[d] / 2 + box.high[d] / 2 - max_code / 2 / scale;
        origin[d] = !std::isfinite(centred) ? 0 : is_integer ? std::floor(centred) : centred;
    }
}

}  // namespace nearsim
