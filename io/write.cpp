#include "nearsim/io/write.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "nearsim/core/file.h"
#include "nearsim/io/source.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

template <class T>
void write_raw(std::ostream& out, std::span<const T> values) {
    out.write(reinterpret_cast<const char*>(values.data()),
              static_cast<std::streamsize>(values.size_bytes()));
}

/// In a headerless file, a leading 0 is written as 0.0, so that a first row of 0, 1, 2, ... is not read back
/// as a header.
template <class T>
void write_rows(std::ostream& out, const Matrix<T>& matrix, char separator, bool has_targets) {
    for (size_t column = 0; separator != ' ' && column < matrix.columns; ++column) {
        const bool is_target = has_targets && column + 1 == matrix.columns;
        out << (is_target             ? "target"
                : matrix.columns == 3 ? std::string(1, "xyz"[column])
                                      : fmt::format("f{}", column))
            << (column + 1 == matrix.columns ? '\n' : separator);
    }
    fmt::memory_buffer line;
    for (size_t row = 0; row < matrix.rows(); ++row) {
        line.clear();
        for (const double value : matrix.row(row))
            fmt::format_to(fmt::appender(line), FMT_COMPILE("{}{}"), value, separator);
        if (row == 0 && std::string_view(line.data(), line.size()).starts_with("0 ")) out << "0.";
        line[line.size() - 1] = '\n';
        write_raw<char>(out, line);
    }
}

template <class T>
void write_ply(std::ostream& out, const Matrix<T>& matrix) {
    out << "ply\nformat binary_little_endian 1.0\nelement vertex " << matrix.rows() << '\n';
    const char* type = sizeof(T) == 1 ? "uchar" : sizeof(T) == 4 ? "float" : "double";
    for (const char axis : {'x', 'y', 'z'}) out << "property " << type << ' ' << axis << '\n';
    out << "end_header\n";
    write_raw<T>(out, matrix.values);
}

template <class T>
void write_npy(std::ostream& out, const Matrix<T>& matrix, std::vector<size_t> shape) {
    if (shape.size() < 2) shape = {matrix.columns};
    std::string header =
        fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                    sizeof(T) == 1 ? "|u" : "<f", sizeof(T), matrix.rows(), fmt::join(shape, ", "));
    constexpr size_t alignment = 64, preamble_bytes = npy_magic.size() + 4;
    header.append(alignment - 1 - (preamble_bytes + header.size()) % alignment, ' ').push_back('\n');
    out << npy_magic << '\1' << '\0' << static_cast<char>(header.size())
        << static_cast<char>(header.size() >> 8) << header;
    write_raw<T>(out, matrix.values);
}

template <class T>
void write_kitti(std::ostream& out, const Matrix<T>& matrix) {
    Matrix<float> scan(matrix.rows(), 4);  // The reflectance stays 0.
    for (size_t row = 0; row < matrix.rows(); ++row)
        std::copy_n(matrix.row(row).begin(), 3, scan.row(row).begin());
    write_raw<float>(out, scan.values);
}

void check_writable(const std::filesystem::path& file, const std::string& extension, const Dataset& dataset) {
    const auto make_error = [&](const std::string& cause) {
        return InputError(file.string() + ": " + cause);
    };
    if (extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension == ".npy") return;
    if (extension != ".xyz" && extension != ".ply" && extension != ".bin") {
        throw make_error(fmt::format(
            "unsupported extension '{}'; expected .csv, .tsv, .txt, .xyz, .ply, .npy or .bin", extension));
    }
    if (!dataset.targets.empty())
        throw make_error("a point-cloud format cannot store targets; use .csv, .tsv, .txt or .npy");
    if (dataset.get_column_count() != 3) {
        throw make_error(fmt::format("a point cloud has 3 dimensions, not {}; use .csv, .tsv or .npy",
                                     dataset.get_column_count()));
    }
    const auto* doubles = std::get_if<Matrix<double>>(&dataset.features);
    if (extension == ".bin" && doubles != nullptr &&
        std::any_of(doubles->values.begin(), doubles->values.end(),
                    [](double x) { return static_cast<float>(x) != x; })) {
        throw make_error("a KITTI scan stores float32, which would round these values; use .ply or .npy");
    }
}

Matrix<double> append_target_column(const Dataset& dataset) {
    Matrix<double> table(dataset.get_row_count(), dataset.get_column_count() + 1);
    for (size_t row = 0; row < table.rows(); ++row) {
        std::visit([&](const auto& matrix) { std::ranges::copy(matrix.row(row), table.row(row).begin()); },
                   dataset.features);
        table.row(row).back() = dataset.targets[row];
    }
    return table;
}

}  // namespace

void write_dataset(const std::filesystem::path& file, const Dataset& dataset) {
    const std::string extension = to_lower_case(file.extension().string());
    check_writable(file, extension, dataset);
    const auto write = [&](std::ostream& out, const auto& matrix) {
        if (extension == ".ply") return write_ply(out, matrix);
        if (extension == ".npy") return write_npy(out, matrix, dataset.shape);
        if (extension == ".bin") return write_kitti(out, matrix);
        write_rows(out, matrix,
                   extension == ".csv"   ? ','
                   : extension == ".tsv" ? '\t'
                                         : ' ',
                   !dataset.targets.empty());
    };
    write_file(file, [&](std::ostream& out) {
        if (!dataset.targets.empty()) return write(out, append_target_column(dataset));
        std::visit([&](const auto& matrix) { write(out, matrix); }, dataset.features);
    });
}

}  // namespace nearsim
