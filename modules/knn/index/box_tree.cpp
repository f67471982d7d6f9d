#include "nearsim/modules/knn/index/box_tree.h"

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto box_tree_type =
    register_block<BoxTree>("box_tree", "knn", "Prunes batches by traversing a tree of their bounding boxes");

/// Returns the box count of each tree level for `shape.references` references.
std::vector<uint64_t> compute_level_sizes(const BoxTree::Config& config) {
    std::vector<uint64_t> sizes{ceil_div(config.shape.references, config.shape.lanes)};
    while (sizes.back() > config.fanout) sizes.push_back(ceil_div(sizes.back(), config.fanout));
    return sizes;
}

uint64_t compute_tree_bytes(const BoxTree::Config& config) {
    uint64_t box_count = 0;
    for (const uint64_t size : compute_level_sizes(config)) box_count += size;
    return box_count * config.shape.get_box_bytes();
}

}  // namespace

void BoxTree::Config::declare(Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("fanout", fanout, {2, 256}, "", "Children per node");
    parameters.number("testers", testers, {1, 256}, "", "Bit-parallel box testers per column");
}

BoxTree::BoxTree(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : BatchPruner(name, context, config.shape, compute_tree_bytes(config),
                  ceil_div(std::min(config.testers, config.fanout) * config.shape.get_box_bytes(),
                           config.shape.dimensions)),
      config_(config) {}

uint64_t BoxTree::load_boxes(BoundingBoxes boxes) {
    levels_.assign(1, {std::move(boxes), {}, {}});
    while (levels_.back().boxes.rows() > config_.fanout)
        levels_.push_back({levels_.back().boxes.merge_groups(config_.fanout), {}, {}});
    uint64_t cycles = 0;
    for (const Level& level : levels_) {
        store.record_accesses(shape_.get_box_bytes(), true, level.boxes.rows());
        box_steps += level.boxes.rows() * shape_.dimensions;
        cycles += level.boxes.rows() * shape_.dimensions;
    }
    return cycles;
}

void BoxTree::scan_batches(std::span<const uint32_t> queries) {
    queries_ = queries;
    kth_entries_.resize(queries.size() / shape_.dimensions);
    now_ = topk.read(CandidateLink::kth_entry, kth_entries_, now_);
    visit_node(levels_.size() - 1, 0);
}

void BoxTree::visit_node(size_t level, size_t first_child) {
    auto& [boxes, children, bounds] = levels_[level];
    const size_t child_count = std::min<size_t>(config_.fanout, boxes.rows() - first_child);
    const size_t columns = kth_entries_.size();
    const auto may_contain_neighbor = [&](size_t child) {
        for (size_t c = 0; c < columns; ++c) {
            if (bounds[child * columns + c] < kth_entries_[c]) return true;
        }
        return false;
    };
    bounds.resize(child_count * columns);
    children.clear();
    for (size_t child = 0; child < child_count; ++child) {
        const auto child_bounds = std::span(bounds).subspan(child * columns, columns);
        for (size_t c = 0; c < columns; ++c) {
            child_bounds[c] = boxes.compute_lower_bound(
                first_child + child, queries_.subspan(c * shape_.dimensions, shape_.dimensions));
        }
        if (may_contain_neighbor(child))
            children.push_back({*std::min_element(child_bounds.begin(), child_bounds.end()), child});
    }
    std::sort(children.begin(), children.end(),
              [](const Child& a, const Child& b) { return a.min_bound < b.min_bound; });
    store.record_accesses(child_count * shape_.get_box_bytes(), false);
    box_steps += child_count * columns * shape_.dimensions;
    advance_selection_cycles(1 + shape_.dimensions * ceil_div(child_count, config_.testers));

    for (const Child& child : children) {
        if (!may_contain_neighbor(child.index)) continue;
        advance_selection_cycles(1);
        selections += columns;
        if (level > 0) {
            visit_node(level - 1, (first_child + child.index) * config_.fanout);
        } else {
            run_batch(first_child + child.index);
            now_ = topk.read(CandidateLink::kth_entry, kth_entries_, now_);
        }
    }
    advance_selection_cycles(1);
    selections += columns;
}

Bill BoxTree::make_tester_bill(double instance_count) const {
    return {{"adder", 2 * instance_count, widths_.coordinate + 1},
            {"mux_bit", 2 * instance_count * widths_.coordinate},
            {"multiplier", instance_count, widths_.coordinate},
            {"adder", instance_count, widths_.distance},
            {"register_bit", instance_count * widths_.distance}};
}

Bill BoxTree::inventory() const {
    // The traversal stack stores every child's bound at each level.
    const double children = widths_.columns * config_.fanout;
    const double stack_bits =
        static_cast<double>(compute_level_sizes(config_).size()) * children * widths_.entry;
    Bill bill = make_tester_bill(widths_.columns * std::min(config_.testers, config_.fanout));
    bill.insert(bill.end(),
                {store.macro,
                 {"register_bit", stack_bits + widths_.columns * widths_.dimensions * widths_.coordinate},
                 {"mux_bit", stack_bits + children * widths_.entry},
                 {"comparator", 2 * children, widths_.entry}});
    return bill;
}

Bill BoxTree::critical_path() const {
    const Bill box_test_path{{"register_bit"},
                             {"adder", 1, widths_.coordinate + 1},
                             {"mux_bit"},
                             {"multiplier", 1, widths_.coordinate},
                             {"adder", 1, widths_.distance}};
    const double comparator_depth = std::log2(config_.fanout) + 1;
    const Bill selection_path{
        {"register_bit"}, {"comparator", comparator_depth, widths_.entry}, {"mux_bit", comparator_depth}};
    return find_slowest_path(*this, {box_test_path, selection_path, {{"sram", 1, store.macro.size}}});
}

}  // namespace nearsim
