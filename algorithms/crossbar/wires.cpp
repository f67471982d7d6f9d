// Processes the tile row by row, keeping the Norton equivalent of the rows so far, seen from the columns:
//   currents = sum over rows of (voltage[row] * sources[row]) - admittance * column_voltages.
// Conductances are normalised so that one wire segment has conductance 1.
#include "nearsim/algorithms/crossbar/wires.h"

#include <algorithm>
#include <utility>

#include "nearsim/algorithms/dense/products.h"

namespace nearsim {
namespace {

/// Returns the inverse of the tridiagonal nodal matrix of one row wire, with the columns grounded.
Matrix<double> compute_row_impedances(std::span<const double> cells) {
    const size_t size = cells.size();
    Matrix<double> inverse(size, size);
    std::vector<double> pivots(size);
    for (size_t node = 0; node < size; ++node) {
        pivots[node] = cells[node] + (node + 1 < size ? 2 : 1) - (node > 0 ? 1 / pivots[node - 1] : 0);
        inverse.row(node)[node] = 1 / pivots[node];
        if (node > 0) dense::add_scaled(inverse.row(node), 1 / pivots[node], inverse.row(node - 1));
    }
    for (size_t node = size - 1; node-- > 0;)
        dense::add_scaled(inverse.row(node), 1 / pivots[node], inverse.row(node + 1));
    return inverse;
}

/// In-place Gauss-Jordan inversion. The matrix is positive definite, so no pivoting is needed.
void invert_matrix(Matrix<double>& matrix) {
    for (size_t pivot = 0; pivot < matrix.columns; ++pivot) {
        const auto pivot_row = matrix.row(pivot);
        const double scale = 1 / std::exchange(pivot_row[pivot], 1);
        for (double& value : pivot_row) value *= scale;
        for (size_t row = 0; row < matrix.columns; ++row) {
            if (row != pivot)
                dense::add_scaled(matrix.row(row), -std::exchange(matrix.row(row)[pivot], 0), pivot_row);
        }
    }
}

void add_row_admittance(std::span<const double> cells, std::span<double> source, Matrix<double>& admittance) {
    const Matrix<double> impedances = compute_row_impedances(cells);
    for (size_t i = 0; i < cells.size(); ++i) {
        source[i] = cells[i] * impedances.row(i)[0];
        admittance.row(i)[i] += cells[i];
        for (size_t j = 0; j < cells.size(); ++j)
            admittance.row(i)[j] -= cells[i] * impedances.row(i)[j] * cells[j];
    }
}

/// Adds one series wire segment to each column, which multiplies the currents by (I + admittance)^-1.
void add_series_segment(Matrix<double>& sources, size_t row_count, Matrix<double>& admittance) {
    const size_t size = admittance.columns;
    for (size_t i = 0; i < size; ++i) admittance.row(i)[i] += 1;
    invert_matrix(admittance);
    for (size_t row = 0; row < row_count; ++row) {
        std::vector<double> attenuated(size);
        for (size_t i = 0; i < size; ++i)
            dense::add_scaled(attenuated, sources.row(row)[i], admittance.row(i));
        std::copy_n(attenuated.begin(), size, sources.row(row).begin());
    }
    for (double& value : admittance.values) value = -value;
    for (size_t i = 0; i < size; ++i) admittance.row(i)[i] += 1;
}

}  // namespace

Matrix<double> compute_effective_conductances(const Matrix<double>& cells, double wire_resistance) {
    Matrix<double> scaled = cells, sources(cells.rows(), cells.columns),
                   admittance(cells.columns, cells.columns);
    for (double& value : scaled.values) value *= wire_resistance;
    for (size_t row = 0; row < cells.rows(); ++row) {
        add_row_admittance(scaled.row(row), sources.row(row), admittance);
        add_series_segment(sources, row + 1, admittance);
    }
    for (double& value : sources.values) value /= wire_resistance;
    return sources;
}

}  // namespace nearsim
