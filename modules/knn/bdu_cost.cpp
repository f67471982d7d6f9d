#include "nearsim/modules/knn/bdu_cost.h"

#include <cmath>

#include "nearsim/modules/gates.h"

namespace nearsim {

BduCost::BduCost(const KnnShape& shape, Bound bound, LevelMode level_mode) {
    const KnnWidths widths(shape);
    const double select_depth = std::log2(2 * widths.lanes);
    // Each lane stores one word per dimension in a ring buffer, and accumulates over the dimensions.
    const double word_bits = widths.coordinate + (bound == Bound::truncated ? 1 : 2);
    double sum_bits = widths.distance;
    column_step = {{"register_bit", 1}, {"gate", widths.lanes}};
    // Per-lane and per-column logic that is not part of any action.
    Bill lane_overhead{{"mux_bit", widths.distance}};
    Bill column_overhead{{"mux_bit", widths.dimensions * widths.coordinate},
                         {"comparator", 1, widths.distance}};
    critical_path = {{"register_bit"},
                     {"adder", 1, widths.distance},
                     {"comparator", 1, widths.distance},
                     {"gate", select_depth + std::log2(widths.columns)}};

    if (bound == Bound::truncated) {
        // f = 2f + e; dist += e^2 + 4ef. The correction h has a separate accumulator.
        const double correction_bits = word_bits + ceil_log2(shape.dimensions);
        sum_bits += correction_bits;
        bit_step = {{"adder", 1, word_bits},
                    {"adder", 1, widths.distance},
                    {"adder", 1, correction_bits},
                    {"mux_bit", 2 * word_bits}};
        // The threshold is shifted once for the whole column.
        level_check = {{"adder", 1, widths.distance}, {"comparator", 1, widths.distance}};
        column_step.push_back({"mux_bit", widths.distance * std::log2(2 * widths.coordinate)});
        // The corrected bound is stored at full width, with its level. The limit and the candidate's distance
        // also need shifters.
        lane_overhead.insert(lane_overhead.end(),
                             {{"register_bit", widths.distance - correction_bits + ceil_log2(shape.bits)},
                              {"mux_bit", widths.dimensions * word_bits}});
        column_overhead.push_back({"mux_bit", 2 * widths.distance * std::log2(widths.coordinate)});
        critical_path.insert(critical_path.end(), {{"mux_bit", 2}, {"adder", 2, word_bits}});
    } else {
        // Each step appends a bit to the gap and adds a shifted copy of the gap to its square. The initial
        // square of a gap that becomes non-zero is shared by the column.
        bit_step = {{"adder", 1, word_bits},
                    {"adder", 2, widths.distance},
                    {"mux_bit", word_bits * std::log2(2 * widths.coordinate) + widths.distance}};
        level_check = {{"comparator", 1, widths.distance}};
        // A square has half the partial products.
        column_step.push_back({"multiplier", 0.5, widths.coordinate});
        column_overhead.push_back({"mux_bit", widths.distance});
        critical_path.insert(critical_path.end(),
                             {{"mux_bit", 2 + std::log2(widths.dimensions)},
                              level_mode == LevelMode::shared ? Item{"multiplier", 1, widths.coordinate}
                                                              : Item{"adder", 1, widths.distance}});
    }

    if (level_mode == LevelMode::per_lane) {
        // Each lane selects its own query bit and shifts its own threshold. The initial square of a gap comes
        // from a per-query lookup table.
        const double mux_depth = bound == Bound::truncated
                                     ? std::log2(2 * widths.coordinate)
                                     : std::log2(2 * widths.coordinate * widths.dimensions);
        bit_step.push_back({"mux_bit", widths.coordinate + widths.distance * mux_depth});
    }

    append_items(inventory, bit_step, widths.lanes * widths.columns);
    append_items(inventory, level_check, widths.lanes * widths.columns);
    append_items(inventory, {{"register_bit", widths.dimensions * word_bits + sum_bits + 2}},
                 widths.lanes * widths.columns);
    append_items(inventory, lane_overhead, widths.lanes * widths.columns);
    append_items(inventory, column_overhead, widths.columns);
    append_items(inventory, column_step, widths.columns);
    append_items(inventory, {{"register_bit", widths.dimensions * widths.coordinate + 2 * widths.distance}},
                 widths.columns);
    if (shape.drain == Drain::filtered)
        append_items(inventory, {{"comparator", 1, widths.distance}}, widths.lanes * widths.columns);
    bit_step.push_back({"register_bit", word_bits + sum_bits});
}

}  // namespace nearsim
