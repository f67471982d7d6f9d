#pragma once

#include <functional>
#include <span>

namespace nearsim::dense {

/// Returns the objective value at `point` and writes its gradient to `gradient`.
using Objective = std::function<double(std::span<const float> point, std::span<float> gradient)>;

/// Updates `point` with up to `max_iterations` L-BFGS iterations. Stops early if the gradient vanishes or the
/// line search fails.
void minimize_lbfgs(const Objective& objective, std::span<float> point, size_t max_iterations);

}  // namespace nearsim::dense
