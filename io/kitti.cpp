// A KITTI scan has no header, so only heuristics on its values distinguish it from other raw data.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "nearsim/io/records.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

/// The first points of a file, interpreted as KITTI records.
class KittiSample {
public:
    explicit KittiSample(std::string_view bytes)
        : file_float_count_(bytes.size() / sizeof(float)),
          values_(std::min<size_t>(file_float_count_ / 4, 4096) * 4) {
        std::memcpy(values_.data(), bytes.data(), values_.size() * sizeof(float));
        std::ranges::replace_if(values_, [](float value) { return !std::isfinite(value); }, 0.0F);
        for (size_t i = 0; i < values_.size(); ++i) columns_[i % 4].push_back(values_[i]);
        for (auto& column : columns_) std::ranges::sort(column);
    }

    /// A constant fourth float identifies a scan at any scale: it would vary in any other record layout.
    bool has_constant_reflectance() const {
        return get_point_count() > 1 && columns_[3].front() == columns_[3].back();
    }

    /// Detects float64 data: the low 32 bits of each double are read as x and z, giving implausible values or
    /// zeros.
    bool looks_like_float64() const {
        const auto is_zero = [&](size_t axis) {
            return compute_fraction(axis, [](float v) { return v != 0; }) == 0;
        };
        return has_implausible_values(0) || has_implausible_values(2) ||
               (get_point_count() > 1 && is_zero(0) && is_zero(2));
    }

    bool has_implausible_values(size_t axis) const {
        return compute_fraction(
                   axis, [](float v) { return v != 0 && (std::abs(v) > 1e12 || std::abs(v) < 1e-18); }) > 0.2;
    }

    /// Returns the record widths other than 4 floats that the values suggest.
    std::vector<size_t> find_alternative_widths() const {
        std::vector<size_t> candidates;
        for (const size_t width : {3, 5, 6, 7}) {
            if (file_float_count_ % width == 0 && get_point_count() >= 8) candidates.push_back(width);
        }
        if (candidates.empty()) return {};
        // The true width minimises the mean difference between values that are one record apart.
        size_t best =
            std::ranges::min(candidates, {}, [&](size_t width) { return compute_mean_difference(width); });
        // Width 6 also matches two records of width 3.
        if (best == 6 && compute_mean_difference(3) < 1.5 * compute_mean_difference(6)) best = 3;
        const double significance_ratio = std::min(0.7, 1 - 2 / std::sqrt(get_point_count()));
        if (compute_mean_difference(best) < significance_ratio * compute_mean_difference(4)) return {best};
        return reflectance_is_coordinate() ? candidates : std::vector<size_t>{};
    }

private:
    size_t get_point_count() const { return values_.size() / 4; }

    template <class Predicate>
    double compute_fraction(size_t column, Predicate predicate) const {
        return static_cast<double>(std::ranges::count_if(columns_[column], predicate)) / get_point_count();
    }

    double compute_mean_difference(size_t width) const {
        double sum = 0;
        for (size_t i = width; i < values_.size(); ++i)
            sum += std::abs(double{values_[i]} - values_[i - width]);
        return sum / (values_.size() - width);
    }

    /// Returns whether the reflectance exceeds [0, 1] and has the same distribution as y. With any other
    /// record width, both columns receive the same mix of fields.
    bool reflectance_is_coordinate() const {
        if (get_point_count() < 32 || compute_fraction(3, [](float v) { return v < 0 || v > 1; }) < 0.1)
            return false;
        const double max_rank_difference =
            std::min(0.3, 3 / std::sqrt(get_point_count())) * get_point_count();
        return std::ranges::all_of(values_, [&](float value) {
            const auto get_rank = [&](const auto& column) {
                return std::ranges::upper_bound(column, value) - column.begin();
            };
            return std::abs(get_rank(columns_[1]) - get_rank(columns_[3])) < max_rank_difference;
        });
    }

    size_t file_float_count_;
    std::vector<float> values_;
    std::vector<float> columns_[4];  ///< Each column is sorted.
};

void check_kitti_values(const ReaderInput& source) {
    const auto reject = [&](const std::string& content) {
        source.fail(
            "not a KITTI scan: expected little-endian float32 records (x, y, z, reflectance), but the values "
            "suggest {}; convert the file to that layout or to .npy, or set format=kitti to skip this check",
            content);
    };
    const KittiSample scan(source.bytes);
    if (scan.has_implausible_values(1)) reject("another type, such as integers or big-endian floats");
    if (scan.has_constant_reflectance()) return;
    if (scan.looks_like_float64()) reject("float64");
    std::string widths;
    for (const size_t width : scan.find_alternative_widths())
        widths += fmt::format("{}{}", widths.empty() ? "" : " or ", width);
    if (!widths.empty()) reject(widths + " floats per point");
}

}  // namespace

Dataset read_kitti(const ReaderInput& source) {
    const auto fields = make_packed_fields(std::vector(4, ScalarType{'f', 4}));
    const size_t size = source.bytes.size();
    if (to_lower_case(source.name).ends_with(".pcd.bin") ||
        to_lower_case(source.name).ends_with(".pcd.bin.gz")) {
        source.fail(
            "the extension .pcd.bin indicates a nuScenes scan (5 floats per point); a KITTI scan has 4");
    }
    const auto is_text = [](unsigned char byte) {
        return std::isprint(byte) != 0 || std::isspace(byte) != 0;
    };
    if (std::ranges::all_of(source.bytes, is_text))
        source.fail("not a KITTI scan: the file is text; set `format`");
    if (size % fields[0].stride != 0) {
        source.fail("truncated file or not a KITTI scan: size {} B is not a multiple of 16 B", size);
    }
    if (!source.format_is_explicit) check_kitti_values(source);
    return extract_columns(source, source.bytes, size / fields[0].stride, fields,
                           {"x", "y", "z", "reflectance"});
}

}  // namespace nearsim
