#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/index/batch_pruner.h"

namespace nearsim {

/// Traverses a bounding box tree depth first, nearest child first. A box is pruned unless its (minimum
/// distance, minimum index) pair sorts before the TopK's k-th entry. The traversal stalls while the array
/// runs.
///
/// Cycles per node = 2 + dimensions * ceil(children / testers) + children visited. The 2 are for reading the
/// node and returning from it.
class BoxTree : public BatchPruner {
public:
    static constexpr std::array capabilities{capability::batch_pruning, capability::topk_access};

    struct Config {
        KnnShape shape;
        unsigned fanout = 8;
        unsigned testers = 8;

        void declare(Parameters& parameters);
    };

    BoxTree(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    Config config_;
    KnnWidths widths_{config_.shape};

public:
    Initiator topk{*this, {"topk", CandidateLink::protocol, "Reads the k-th entry"}};
    Action box_steps{*this, "box_step", "One tester processes one dimension of one box", make_tester_bill(1)};
    Action selections{
        *this,
        "choice",
        "Select a node's nearest child and compare it with the k-th entry",
        {{"comparator", 1.0 * config_.fanout, widths_.entry}, {"mux_bit", config_.fanout * widths_.entry}}};

private:
    struct Child {
        Neighbor min_bound;  ///< over all columns
        size_t index;        ///< within its node
    };
    /// One tree level (level 0 holds the batches), and the traversal state at that level.
    struct Level {
        BoundingBoxes boxes;
        std::vector<Child> children;
        std::vector<Neighbor> bounds;  ///< [child][column]
    };

    uint64_t load_boxes(BoundingBoxes boxes) override;
    void scan_batches(std::span<const uint32_t> queries) override;
    void visit_node(size_t level, size_t first_child);
    Bill make_tester_bill(double instance_count) const;

    std::vector<Level> levels_;
    std::span<const uint32_t> queries_;
    std::vector<Neighbor> kth_entries_;
};

}  // namespace nearsim
