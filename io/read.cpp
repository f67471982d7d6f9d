#include "nearsim/io/read.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "nearsim/io/file.h"
#include "nearsim/io/source.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

Format detect_format(const std::filesystem::path& file, std::string_view bytes) {
    static const std::map<std::string, Format> extensions = {
        {".bin", Format::kitti}, {".ply", Format::ply}, {".pcd", Format::pcd},     {".xyz", Format::xyz},
        {".npy", Format::npy},   {".idx", Format::idx}, {".fvecs", Format::fvecs}, {".bvecs", Format::bvecs}};
    if (bytes.starts_with(npy_magic)) return Format::npy;
    if (bytes.starts_with("ply\n") || bytes.starts_with("ply\r")) return Format::ply;
    if (bytes.starts_with("# .PCD")) return Format::pcd;
    std::filesystem::path name = to_lower_case(file.filename().string());
    if (name.extension() == ".gz") name = name.stem();
    if (const auto found = extensions.find(name.extension()); found != extensions.end()) return found->second;
    if (bytes.starts_with("VERSION ") || bytes.starts_with("FIELDS ")) return Format::pcd;
    return has_idx_magic(bytes) ? Format::idx : Format::table;
}

/// Reads one file. For a label file, `data_row_count` is the row count of the data file.
Dataset read_single_file(const std::filesystem::path& file, const ReadOptions& options,
                         std::optional<size_t> data_row_count = {}) {
    const FileBytes content(file);
    const std::string_view bytes = content.get_view();
    ReaderInput source{file.string(), bytes, options, data_row_count.has_value(),
                       options.format != Format::automatic};
    if (bytes.empty()) source.fail("is empty");
    if (options.format == Format::automatic) source.options.format = detect_format(file, bytes);
    switch (source.options.format) {
        case Format::kitti:
            return read_kitti(source);
        case Format::ply:
            return read_ply(source);
        case Format::pcd:
            return read_pcd(source);
        case Format::npy:
            return read_npy(source);
        case Format::idx:
            return read_idx(source);
        case Format::fvecs:
        case Format::bvecs:
            return read_vecs(source);
        default:
            if (data_row_count && options.label_column.empty())
                return read_label_lines(source, *data_row_count);
            return read_table(source);
    }
}

size_t count_labels(const Dataset& label_data) {
    return label_data.labels.size() + label_data.targets.size();
}

/// Returns whether there are rows + 1 labels and the first is the column index, as in a pandas header.
bool starts_with_column_index(const Dataset& label_data, size_t rows, const std::string& label_column) {
    if (count_labels(label_data) != rows + 1) return false;
    const std::string first =
        label_data.labels.empty() ? fmt::format("{}", label_data.targets[0]) : label_data.labels[0];
    return first == (label_column.empty() ? "0" : label_column);
}

/// Checks the total row counts of both files, regardless of `limit`, to detect a mismatched label file.
Dataset read_with_label_file(const std::filesystem::path& file, const ReadOptions& options) {
    ReadOptions feature_options = options;
    feature_options.labels = Labels::none;
    feature_options.label_column.clear();
    const bool is_partitioned = options.partition.partition_count > 1;
    if (!is_partitioned) feature_options.limit = 0;
    Dataset dataset = read_single_file(file, feature_options);
    const size_t rows = dataset.file_row_count;

    ReadOptions label_options;
    label_options.labels = options.labels;
    label_options.label_column = options.label_column;
    label_options.decimal = options.decimal;
    Dataset label_data = read_single_file(options.label_file, label_options, rows);
    const bool has_index_header = starts_with_column_index(label_data, rows, options.label_column);
    const bool has_header = options.header == Header::yes || !dataset.feature_names.empty();
    if (has_index_header && has_header) {
        label_options.header = Header::yes;
        label_data = read_single_file(options.label_file, label_options, rows);
    }
    if (count_labels(label_data) != rows) {
        throw InputError(fmt::format(
            "{}: has {} labels, but {} has {} rows{}", options.label_file.string(), count_labels(label_data),
            file.string(), rows,
            has_index_header && !has_header ? "; if the first label is a header, remove it" : ""));
    }
    if (is_partitioned) label_data.slice_labels(dataset.first_row, dataset.get_row_count());
    dataset.labels = std::move(label_data.labels);
    dataset.targets = std::move(label_data.targets);
    return dataset;
}

/// Keeps the first `rows` rows, except those with NaN or Inf. Only point clouds can contain these here.
template <class T>
void keep_finite_rows(Dataset& dataset, Matrix<T>& matrix, size_t rows) {
    const auto is_finite = [](auto value) { return std::isfinite(value); };
    size_t kept_count = 0;
    for (size_t row = 0; row < rows; ++row) {
        const auto values = matrix.row(row);
        if (!std::all_of(values.begin(), values.end(), is_finite)) continue;
        if (!dataset.targets.empty() && !is_finite(dataset.targets[row])) continue;
        if (kept_count != row) {
            std::copy(values.begin(), values.end(), matrix.row(kept_count).begin());
            if (!dataset.labels.empty()) dataset.labels[kept_count] = std::move(dataset.labels[row]);
            if (!dataset.targets.empty()) dataset.targets[kept_count] = dataset.targets[row];
        }
        dataset.source_indices.push_back(static_cast<uint32_t>(row));
        ++kept_count;
    }
    dataset.dropped_count = rows - kept_count;
    if (dataset.dropped_count == 0) dataset.source_indices = std::vector<uint32_t>();
    matrix.values.resize(kept_count * matrix.columns);
    if (!dataset.labels.empty()) dataset.labels.resize(kept_count);
    if (!dataset.targets.empty()) dataset.targets.resize(kept_count);
}

}  // namespace

Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options) {
    const auto make_error = [&](const std::string& cause) {
        return InputError(file.string() + ": " + cause);
    };
    if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',')
        throw make_error(fmt::format("`decimal` must be '.' or ',', not '{}'", options.decimal));
    if (options.separator != 0 && !std::string_view(",;|:\t ").contains(options.separator)) {
        throw make_error(fmt::format("`separator` must be ',', ';', '|', ':', a tab or a space, not '{}'",
                                     options.separator));
    }
    const bool has_label_file = options.labels != Labels::none && !options.label_file.empty();
    Dataset dataset = has_label_file ? read_with_label_file(file, options) : read_single_file(file, options);
    const size_t rows =
        options.limit == 0 ? dataset.get_row_count() : std::min(dataset.get_row_count(), options.limit);
    std::visit([&](auto& matrix) { keep_finite_rows(dataset, matrix, rows); }, dataset.features);
    // An empty partition is valid, because other partitions may have points.
    if (dataset.get_row_count() == 0 && options.partition.partition_count == 1)
        throw make_error(rows == 0 ? "has 0 points" : fmt::format("all {} points contain NaN or Inf", rows));
    if (dataset.shape.empty()) dataset.shape = {dataset.get_column_count()};
    return dataset;
}

}  // namespace nearsim
