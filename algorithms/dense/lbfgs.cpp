#include "nearsim/algorithms/dense/lbfgs.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "nearsim/algorithms/dense/products.h"

namespace nearsim::dense {
namespace {

using Vector = std::vector<float>;

constexpr size_t history_size = 10;
constexpr int max_halvings = 20;
constexpr double sufficient_decrease = 1e-4;

struct CorrectionPair {
    Vector point_change, gradient_change;
    float curvature;
};

/// The L-BFGS two-loop recursion: returns the inverse Hessian estimate times the gradient.
Vector apply_inverse_hessian(const std::deque<CorrectionPair>& history, Vector direction) {
    Vector weights(history.size());
    for (size_t i = history.size(); i-- > 0;) {
        weights[i] = dot(history[i].point_change, direction) / history[i].curvature;
        add_scaled(direction, -weights[i], history[i].gradient_change);
    }
    const float scale = history.empty() ? 1 / std::sqrt(dot(direction, direction))
                                        : history.back().curvature / dot(history.back().gradient_change,
                                                                         history.back().gradient_change);
    for (float& value : direction) value *= scale;
    for (size_t i = 0; i < history.size(); ++i) {
        add_scaled(direction, weights[i] - dot(history[i].gradient_change, direction) / history[i].curvature,
                   history[i].point_change);
    }
    return direction;
}

}  // namespace

void minimize_lbfgs(const Objective& objective, std::span<float> point, size_t max_iterations) {
    Vector gradient(point.size()), next_gradient(point.size()), next_point;
    double value = objective(point, gradient);
    std::deque<CorrectionPair> history;
    for (; max_iterations > 0 && dot(gradient, gradient) > 1e-20F; --max_iterations) {
        const Vector direction = apply_inverse_hessian(history, gradient);
        const double slope = dot(direction, gradient), previous_value = value;
        for (int halvings = 0;; ++halvings) {
            if (halvings == max_halvings) return;
            const float step_length = std::ldexp(1.0F, -halvings);
            next_point.assign(point.begin(), point.end());
            add_scaled(next_point, -step_length, direction);
            value = objective(next_point, next_gradient);
            if (value < previous_value - sufficient_decrease * step_length * slope) break;
        }
        CorrectionPair correction{next_point, next_gradient, 0};
        add_scaled(correction.point_change, -1, point);
        add_scaled(correction.gradient_change, -1, gradient);
        correction.curvature = dot(correction.point_change, correction.gradient_change);
        if (correction.curvature > 1e-20F) history.push_back(std::move(correction));
        if (history.size() > history_size) history.pop_front();
        std::ranges::copy(next_point, point.begin());
        gradient.swap(next_gradient);
    }
}

}  // namespace nearsim::dense
