#include "nearsim/algorithms/distrihd/search.h"

#include <algorithm>

#include "nearsim/algorithms/distrihd/packing.h"

namespace nearsim {
namespace {

struct DesignCandidate {
    DistriDesign design;
    double accuracy = -1;  ///< Negative if the design is infeasible.
};

/// Increments from `start` while the accuracy improves or no feasible design is known. If that gives no
/// improvement, decrements instead.
template <class Evaluate>
DesignCandidate hill_climb_search(int start, int min_value, int max_value, Evaluate evaluate) {
    DesignCandidate best = evaluate(start);
    for (const int direction : {1, -1}) {
        bool improved = false;
        for (int value = start + direction; value >= min_value && value <= max_value; value += direction) {
            DesignCandidate next = evaluate(value);
            if (next.accuracy <= best.accuracy && best.accuracy >= 0) break;
            best = std::move(next);
            improved = best.accuracy >= 0;
        }
        if (improved) break;
    }
    return best;
}

/// Returns the maximum number of patterns that fit in `budget` without dimension-wise sparsification.
size_t get_max_patterns(DistriDesign design, size_t budget) {
    design.tables.patterns = 0;
    const size_t fixed_bits = get_dense_model_bits(design.features, design.tables);
    design.tables.patterns = 1;
    const size_t bits_per_pattern = get_dense_model_bits(design.features, design.tables) - fixed_bits;
    return budget < fixed_bits
               ? 0
               : std::min(design.features.get_pattern_count(), (budget - fixed_bits) / bits_per_pattern);
}

class DesignSearch {
public:
    DesignSearch(const DistriRequest& request, const LabelledImages& training)
        : requested_(request.design),
          budget_(request.budget),
          full_set_(training),
          training_set_(training),
          validation_set_(training) {
        const size_t count = training.labels.size(), validation_count = std::min<size_t>(10000, count / 6);
        if (validation_count == 0) return;
        training_set_ = training.get_slice(0, count - validation_count);
        validation_set_ = training.get_slice(count - validation_count, validation_count);
    }

    std::optional<DistriSearchResult> select_design() {
        const auto designs = enumerate_feature_designs(requested_);
        has_alternatives_ =
            designs.size() > 1 || requested_.tables.address_bits == 0 ||
            (requested_.has_counting_pass() &&
             (requested_.count_rule.min_count == 0 || requested_.count_rule.min_frequency_ratio < 0));
        DesignCandidate best;
        for (const DistriDesign& design : designs) {
            if (DesignCandidate next = search_address_bits(design); next.accuracy > best.accuracy)
                best = std::move(next);
        }
        if (best.accuracy < 0) return {};
        if (requested_.count_rule.min_count == 0) {
            best.design.count_rule.min_count = (best.design.count_rule.min_count * full_set_.labels.size() +
                                                training_set_.labels.size() / 2) /
                                               training_set_.labels.size();
        }
        if (requested_.sparse && budget_ != 0 && !train_within_budget(best.design, full_set_)) return {};
        return DistriSearchResult{best.design, evaluation_count_,
                                  has_alternatives_ ? std::optional(best.accuracy) : std::nullopt};
    }

private:
    DesignCandidate search_address_bits(DistriDesign design) {
        if (requested_.tables.address_bits != 0) return search_count_rule(design);
        const auto max_bits =
            static_cast<int>(std::min(max_address_bits, design.features.get_pattern_bits()));
        return hill_climb_search(std::min(6, max_bits), 1, max_bits, [&](int bits) {
            design.tables.address_bits = bits;
            return search_count_rule(design);
        });
    }

    DesignCandidate search_count_rule(DistriDesign design) {
        if (!design.has_counting_pass()) return evaluate_design(design);
        if (design.count_rule.min_frequency_ratio < 0) {
            return hill_climb_search(1, 0, 4, [&](int step) {
                design.count_rule.min_frequency_ratio = (10 + 20 * step) / 100.0;
                return search_count_rule(design);
            });
        }
        if (design.count_rule.min_count != 0) return evaluate_design(design);
        // Tables saturate unless `min_count` grows with the number of samples.
        const int start = 2 * static_cast<int>(ceil_log2(training_set_.labels.size() / 2000));
        return hill_climb_search(start, 0, 58, [&](int step) {
            // 1, 2, 3, 5, 7, 11, 15, 23, ...
            design.count_rule.min_count = ((2U + step % 2) << step / 2) - 1;
            return evaluate_design(design);
        });
    }

    DesignCandidate evaluate_design(DistriDesign design) {
        TableShape& tables = design.tables;
        if (tables.address_bits > design.features.get_pattern_bits()) return {};
        if (requested_.tables.patterns == 0) tables.patterns = get_max_patterns(design, budget_);
        if (tables.patterns == 0 || tables.patterns > design.features.get_pattern_count() ||
            !is_within_size_limit(design))
            return {};
        if (!design.sparse && budget_ != 0 && get_dense_model_bits(design.features, tables) > budget_)
            return {};
        if (!has_alternatives_) return {design, 0};

        ++evaluation_count_;
        const auto model = design.sparse && budget_ != 0 ? train_within_budget(design, training_set_)
                                                         : train_distrihd(design, training_set_);
        if (!model) return {};
        const auto predictions = predict_distrihd(design, *model, validation_set_.pixels);
        double correct_count = 0;
        for (size_t i = 0; i < predictions.size(); ++i)
            correct_count += predictions[i] == validation_set_.labels[i] ? 1 : 0;
        return {design, correct_count / predictions.size()};
    }

    /// A sparse model's size is known only after training. Increases the pattern count once if the first
    /// model is under budget, then reduces it until the model fits.
    std::optional<DistriModel> train_within_budget(DistriDesign& design,
                                                   const LabelledImages& training) const {
        size_t& patterns = design.tables.patterns;
        for (bool is_first_iteration = true; patterns > 0 && is_within_size_limit(design);
             is_first_iteration = false) {
            DistriModel model = train_distrihd(design, training);
            const size_t bits = get_total_bits(pack_model(design, model));
            const size_t max_patterns =
                std::min(design.features.get_pattern_count(), patterns * budget_ / bits);
            const bool can_increase =
                is_first_iteration && requested_.tables.patterns == 0 && max_patterns > patterns;
            if (bits <= budget_ && !can_increase) return model;
            if (requested_.tables.patterns != 0) break;
            patterns = max_patterns;
        }
        return {};
    }

    static bool is_within_size_limit(const DistriDesign& design) {
        const TableShape tables = design.get_initial_table_shape();
        return fits_host_memory(tables) &&
               design.features.get_pattern_count() * tables.rows * tables.address_bits <= max_table_cells;
    }

    DistriDesign requested_;
    size_t budget_;
    LabelledImages full_set_, training_set_, validation_set_;
    bool has_alternatives_ = false;
    size_t evaluation_count_ = 0;
};

}  // namespace

/// Combines two resolutions (fine with large fields, coarse with small fields) with two threshold sets (for
/// low-intensity and for high-intensity images).
std::vector<DistriDesign> enumerate_feature_designs(const DistriDesign& requested) {
    const ImageShape& image = requested.features.image;
    const size_t side = std::min(image.height, image.width), scale = std::max<size_t>(1, side / 28);
    const auto value_or_default = [](size_t value, size_t default_value) {
        return value != 0 ? value : default_value;
    };
    std::vector<DistriDesign> designs;
    for (const size_t downsampling : {1, 2}) {
        for (const auto& thresholds : {std::vector<uint8_t>{4, 16, 64, 144}, std::vector<uint8_t>{85, 170}}) {
            DistriDesign design = requested;
            PatternShape& shape = design.features;
            shape.pool = value_or_default(shape.pool, std::min(side, scale * downsampling));
            const size_t pooled_side = side / shape.pool;
            shape.field = value_or_default(
                shape.field, std::max<size_t>(1, std::min(8 / downsampling, (pooled_side + 1) / 2)));
            shape.stride = value_or_default(shape.stride, std::max<size_t>(1, shape.field / 4));
            if (design.thresholds.empty()) design.thresholds = thresholds;
            shape.levels = design.thresholds.size();
            const auto has_same_features = [&](const DistriDesign& other) { return other.features == shape; };
            if (shape.is_field_in_bounds() && std::ranges::none_of(designs, has_same_features))
                designs.push_back(design);
        }
    }
    return designs;
}

std::optional<DistriSearchResult> search_design(const DistriRequest& request,
                                                const LabelledImages& training) {
    return DesignSearch(request, training).select_design();
}

}  // namespace nearsim
