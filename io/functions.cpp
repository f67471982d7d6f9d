// Standard optimisation benchmark functions, used as regression targets.
#include <cmath>
#include <numbers>

#include "nearsim/io/generate.h"

namespace nearsim {

double evaluate_test_function(TestFunction function, std::span<const double> x) {
    const auto count = static_cast<double>(x.size());
    double sum_of_squares = 0;
    for (const double value : x) sum_of_squares += value * value;
    const auto sum_cosines = [&] {
        double sum = 0;
        for (const double value : x) sum += std::cos(2 * std::numbers::pi * value);
        return sum;
    };
    switch (function) {
        case TestFunction::rosenbrock: {
            double sum = 0;
            for (size_t d = 0; d + 1 < x.size(); ++d)
                sum += 100 * std::pow(x[d + 1] - x[d] * x[d], 2) + std::pow(1 - x[d], 2);
            return sum;
        }
        case TestFunction::rastrigin:
            return 10 * count + sum_of_squares - 10 * sum_cosines();
        case TestFunction::ackley:
            return 20 + std::numbers::e - 20 * std::exp(-0.2 * std::sqrt(sum_of_squares / count)) -
                   std::exp(sum_cosines() / count);
        default:
            return sum_of_squares;
    }
}

}  // namespace nearsim
