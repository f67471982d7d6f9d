#include "nearsim/testbench/knn/nvm/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "nearsim/algorithms/rows.h"
#include "nearsim/testbench/classify/predictions.h"

namespace nearsim {
namespace {

void declare_sizes(Parameters& parameters, const std::string& name, std::vector<double>& sizes,
                   const char* unit, const char* help) {
    parameters.add_number_list(name, sizes, {1, 1 << 30}, unit, help);
    parameters.rule(
        name,
        [&sizes] { return std::ranges::all_of(sizes, [](double size) { return size == std::floor(size); }); },
        "must be integers");
}

/// Stores the list node unparsed, because labels can be resolved only after the data is loaded.
Parameter make_deferred_list(const std::string& name, Node& list, const std::string& help) {
    const auto read = [&list, name](const Node& node) {
        if (node.kind != Node::Kind::list) node.fail("'" + name + "' must be a list");
        list = node;
    };
    return {name, help, "list", read, [&list] { return list; }};
}

std::vector<uint32_t> find_classes(const Node& list, const ClassLabels& labels) {
    std::vector<uint32_t> class_indices;
    for (const Node& item : list.items) {
        const uint32_t class_index = labels.get_class_indices(std::span(&item.text, 1)).front();
        if (class_index == ClassLabels::unknown_class)
            item.fail(format_unknown_name("class", item.text, labels.get_names()));
        if (std::ranges::contains(class_indices, class_index))
            item.fail(fmt::format("class '{:.60}' is given twice", item.text));
        class_indices.push_back(class_index);
    }
    if (class_indices.size() < 2)
        list.fail(fmt::format("an experiment requires at least 2 classes; got {}", class_indices.size()));
    return class_indices;
}

NvmPlan::Sequence read_order(const Node& order, std::vector<uint32_t> sorted, const ClassLabels& labels) {
    if (order.kind == Node::Kind::list) {
        std::string names;
        for (const Node& item : order.items) names += (names.empty() ? "" : " ") + item.text;
        return {escape_csv_cell(names), find_classes(order, labels)};
    }
    const std::vector<std::string> known_orders{"sorted", "reversed", "shuffled"};
    if (!std::ranges::contains(known_orders, order.text))
        order.fail(format_unknown_name("class order", order.text, known_orders));
    if (order.text == "reversed") std::ranges::reverse(sorted);
    return {order.text, sorted, order.text == "shuffled"};
}

}  // namespace

void NvmPlan::Policy::declare(Parameters& parameters) {
    parameters.choice("storage", storage, {"random", "prototypes"},
                      "Storage policy: random examples or k-means prototypes");
    parameters.number("bits", bits, {1, 8}, "", "Bits per stored feature");
    parameters.number("k", k, {0, 65536}, "",
                      "Number of neighbours for this policy; 0 uses the top-level `k`");
    declare_sizes(parameters, "capacities", capacities, "B",
                  "Overrides the top-level `capacities` for this policy (experiment=incremental)");
}

void NvmPlan::declare(Parameters& parameters) {
    parameters.choice("experiment", experiment, {"pairs", "incremental"},
                      "Evaluate every pair of classes, or add the classes one at a time");
    parameters.number("repeats", repeats, {1, 1e4}, "",
                      "Number of repeats of each trial, with different random seeds");
    parameters.number("k", k, {1, 65536}, "", "Number of neighbours that vote");
    parameters.choice("weights", weights, {"uniform", "inverse_distance"},
                      "Weighting of the neighbours' votes");
    declare_sizes(parameters, "sample_sizes", sample_sizes, "",
                  "Examples stored per class (experiment=pairs)");
    declare_sizes(parameters, "capacities", capacities, "B",
                  "Storage capacities for the examples (experiment=incremental)");
    parameters.add(
        make_deferred_list("classes", classes, "Class labels to include; an empty list includes all"));
    parameters.add(make_deferred_list("class_orders", class_orders,
                                      "Class orders (experiment=incremental): sorted, reversed, shuffled "
                                      "(per repeat), or a list of labels"));
    parameters.add_section_list("policies", policies, "Storage policies; each is evaluated at every size");
    parameters.rule("sample_sizes", [this] { return !sample_sizes.empty(); }, "must not be empty");
    parameters.rule("capacities", [this] { return !capacities.empty(); }, "must not be empty");
    parameters.rule("class_orders", [this] { return !class_orders.items.empty(); }, "must not be empty");
    parameters.rule("policies", [this] { return !policies.empty(); }, "must not be empty");
    const auto has_capacities = [](const Policy& policy) { return !policy.capacities.empty(); };
    parameters.rule(
        "policies",
        [this, has_capacities] {
            return !is_pairs_experiment() || std::ranges::none_of(policies, has_capacities);
        },
        "can have 'capacities' only in 'experiment: incremental'; pairs are sized by 'sample_sizes'");
}

std::vector<NvmPlan::Design> NvmPlan::make_designs(size_t dimensions) const {
    std::vector<Design> all_designs;
    for (const Policy& policy : policies) {
        const SlotFormat format{dimensions, policy.bits, policy.storage};
        for (const double size : is_pairs_experiment()       ? sample_sizes
                                 : policy.capacities.empty() ? capacities
                                                             : policy.capacities) {
            const auto integer_size = static_cast<uint64_t>(size);
            all_designs.push_back(
                {format, policy.k != 0 ? policy.k : k, integer_size,
                 is_pairs_experiment() ? 2 * integer_size * format.get_slot_bytes() : integer_size});
        }
    }
    return all_designs;
}

std::vector<NvmPlan::Sequence> NvmPlan::make_sequences(const ClassLabels& labels, const Node& keys) const {
    if (labels.size() < 2 || labels.size() > SlotFormat::vacant_label) {
        keys.nearest("data.reference")
            .fail(fmt::format("data.reference has {} classes; the class count must be in [2, {}]",
                              labels.size(), SlotFormat::vacant_label));
    }
    std::vector<uint32_t> selected_classes =
        classes.items.empty() ? make_indices(labels.size()) : find_classes(classes, labels);
    std::ranges::sort(selected_classes);
    std::vector<Sequence> all_sequences;
    if (!is_pairs_experiment()) {
        for (const Node& order : class_orders.items)
            all_sequences.push_back(read_order(order, selected_classes, labels));
        return all_sequences;
    }
    for (const uint32_t first : selected_classes) {
        for (const uint32_t second : selected_classes) {
            if (first >= second) continue;
            all_sequences.push_back({escape_csv_cell(labels.get_names()[first]) + "," +
                                         escape_csv_cell(labels.get_names()[second]),
                                     {first, second}});
        }
    }
    return all_sequences;
}

}  // namespace nearsim
