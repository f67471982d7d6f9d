#pragma once

#include "nearsim/algorithms/matrix.h"

namespace nearsim {

/// Models IR drop in one tile. Rows are driven from the left, and columns end below the last row in a virtual
/// ground. There is a resistance `wire_resistance` before each cell of a row and after each cell of a column;
/// its unit is the inverse of the unit of `cells`.
///
/// The circuit is linear, so it is equivalent to an ideal array with different conductances, which this
/// function returns: entry (r, c) is the current out of column c with row r at voltage 1 and all others at 0.
/// The solver is direct, not iterative.
Matrix<double> compute_effective_conductances(const Matrix<double>& cells, double wire_resistance);

}  // namespace nearsim
